"""The `client` command: it shows and saves each file that arrives, and sends those you name."""

import itertools
from collections.abc import AsyncIterable
from contextlib import suppress
from pathlib import Path

import click

from trio_arena.net.limits import CLIENT_LIMITS
from trio_arena.net.tasks import background
from trio_arena.text import printable
from trio_arena.tournament import wire
from trio_arena.tournament.client import Client

_HELP = "Type `send PATH` to send a game file, or `quit`."


class Inbox:
    """A folder in which every file gets a new name, so that none is ever overwritten."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        # Numbering goes on from an earlier run, so that names sort in the order of arrival.
        self._numbers = itertools.count(1 + sum(1 for _ in folder.glob("[0-9]*-*.txt")))

    def save(self, file: wire.File) -> Path:
        kind = type(file).__name__.removesuffix("File").lower()
        while True:
            path = self._folder / f"{next(self._numbers):05}-{kind}.txt"
            with suppress(FileExistsError), path.open("xb") as saved:
                saved.write(bytes(file))
                return path


async def converse(client: Client, lines: AsyncIterable[str], inbox: Inbox | None) -> None:
    """Return after the end file, or on `quit`. The end of input alone does not end it."""

    async def take_orders() -> None:
        async for line in lines:
            order, _, path = line.strip().partition(" ")
            if order == "quit":
                nursery.cancel_scope.cancel()
            elif order == "send" and path:
                await _send(client, path.strip())
            elif order:
                click.echo(_HELP, err=True)

    click.echo(f"Waiting for the tournament. {_HELP}", err=True)
    async with background() as nursery:
        nursery.start_soon(take_orders)
        async for file in client:
            _show(file, inbox)


def _show(file: wire.File, inbox: Inbox | None) -> None:
    # Saved first, so that a script that waits for the text finds the file.
    if inbox is not None:
        try:
            click.echo(printable(f"Saved as {inbox.save(file)}:"), err=True)
        except OSError as error:
            click.echo(printable(f"Cannot save this file: {error}"), err=True)
    text = bytes(file).decode("utf-8-sig").replace("\r\n", "\n").rstrip("\n")
    click.echo("".join(printable(line.expandtabs()) + "\n" for line in text.split("\n")))


async def _send(client: Client, path: str) -> None:
    try:
        await client.send(_read(path))
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        click.echo(printable(f"Cannot send {path}: {cause}"), err=True)
    else:
        click.echo(printable(f"Sent {path}."), err=True)


def _read(path: str) -> bytes:
    most = CLIENT_LIMITS.backlog_bytes // 2
    with Path(path.strip("\"'")).expanduser().open("rb") as file:
        data = file.read(most + 1)
    if len(data) > most:
        raise ValueError("it is too long")
    return data
