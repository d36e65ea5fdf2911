"""What a protocol's server is, and the one way to serve it on a port."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Self

import trio

from trio_arena.net.addresses import listen, port_of
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.supervisor import Transport
from trio_arena.net.tasks import background
from trio_arena.server.context import ServerContext
from trio_arena.server.settings import Lineup


class ProtocolServer(ABC):
    """A `Service` with a port. Its class attributes are all that commands and pages know of it."""

    #: Its package, and the `system` of its stored games.
    name: str
    #: What the flags of `trio-arena serve` call it, if not by its name.
    flag_name: ClassVar[str | None] = None
    usual_port: ClassVar[int]
    #: How the address that it listens on is written.
    url: ClassVar[str] = "{address}"
    #: Whether pages play it, over `/ws/NAME`.
    in_browser: ClassVar[bool] = False
    #: Whether its waiting rooms are listed for visitors, and whether with their codes.
    lists_waiting: ClassVar[bool] = False
    lists_codes: ClassVar[bool] = False

    def __init__(self, context: ServerContext) -> None:
        self.context = context
        self.limits = context.settings.limits
        #: The port in use, once `serve` listens.
        self.port: int | None = None

    @classmethod
    def for_lineup(cls, context: ServerContext, lineup: Lineup) -> Self:
        """Make the server as `trio-arena serve` runs it."""
        return cls(context)

    @classmethod
    def join_flags(cls, lineup: Lineup) -> str:
        """What its console client needs, beside the server's address."""
        return ""

    @abstractmethod
    def transport(self) -> Transport:
        """How its messages travel on its own port."""

    @abstractmethod
    async def talk(self, connection: Connection) -> None:
        """See `Service.talk`."""

    @abstractmethod
    def farewell(self, ending: Ending) -> Sequence[bytes]:
        """See `Service.farewell`."""

    async def recover(self, port: int) -> None:  # noqa: B027 - most keep nothing in play
        """Take up what a stopped server left for the players who will come to `port`."""

    async def run(self, ready: Callable[[], None]) -> None:
        """Call `ready` to let clients in, and return when there is nothing more to serve."""
        ready()
        await trio.sleep_forever()


async def serve(
    server: ProtocolServer,
    port: int,
    flag: str = "--port",
    *,
    task_status: trio.TaskStatus[int] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Serve until cancelled or until the server is done. Reports the port once clients can connect.

    A port that cannot be had is a `NetError` that names `flag`.
    """
    context = server.context
    listeners = await listen(context.settings.host, port, port_flag=flag)
    server.port = in_use = port_of(listeners)
    async with background() as nursery:

        def ready() -> None:
            nursery.start_soon(context.supervisor.serve, listeners, server, server.transport())
            task_status.started(in_use)

        await server.recover(port)
        await server.run(ready)
