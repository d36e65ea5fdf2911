"""What the console, the window and the bot share: hearing the server out, and talking to it."""

from collections.abc import AsyncIterable, Callable

from trio_arena.net.addresses import NetError
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.tasks import background
from trio_arena.text import printable
from trio_arena.warfare import wire


async def listen(connection: Connection, hear: Callable[[str], None]) -> None:
    """Pass on each line, safe to show, up to `quit`. Raises `NetError` if that never comes."""
    async for data in connection:
        line = printable(data.decode(errors="replace"))
        hear(line)
        if line == wire.QUIT:
            return
    raise NetError(Ending.GONE.value)


async def converse(
    connection: Connection, typed: AsyncIterable[str], show: Callable[[str], None]
) -> None:
    """Send what is typed while `listen` runs. The end of the typing does not end the game."""

    async def send_typed() -> None:
        async for line in typed:
            connection.send(line.encode(errors="replace"))

    async with background() as nursery:
        nursery.start_soon(send_typed)
        await listen(connection, show)
