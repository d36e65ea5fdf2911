"""What every server command does: take the shared flags, open the venue, listen and say so."""

import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, Protocol

import attrs
import click
import trio

from trio_arena.console import options
from trio_arena.console.logs import log_directly, set_up_logging
from trio_arena.console.running import run
from trio_arena.console.tuning import tune_for_serving
from trio_arena.hall.hall import Hall, open_hall
from trio_arena.hall.journal import Terms
from trio_arena.net.addresses import LOOPBACK, address, listen, port_of
from trio_arena.net.limits import Limits, make_room_for
from trio_arena.net.switchboard import Service, Switchboard, Transport
from trio_arena.store.database import default_folder
from trio_arena.store.store import Store, open_store


@attrs.frozen(kw_only=True)
class Settings:
    """What the shared flags say. With no `data` nothing is stored."""

    host: str = LOOPBACK
    turn_seconds: float = 300
    grace_seconds: float = 30
    data: Path | None = None
    allowed_origins: tuple[str, ...] = ()
    limits: Limits = attrs.Factory(Limits)
    #: Takes a line for each game's start and end, in place of `logging`.
    log: Callable[[str], None] | None = None

    def terms(self, system: str, **more: Any) -> Terms:
        return Terms(
            system=system, turn_seconds=self.turn_seconds, grace_seconds=self.grace_seconds, **more
        )


@attrs.frozen
class Venue:
    """All that the servers in one process share."""

    settings: Settings
    hall: Hall
    switchboard: Switchboard
    store: Store | None = None

    async def listen(self, port: int, flag: str = "--port") -> list[trio.SocketListener]:
        """Bind `port`, or raise a `NetError` that names `flag`."""
        return await listen(self.settings.host, port, port_flag=flag)

    async def serve(
        self,
        port: int,
        service: Service,
        transport: Transport,
        flag: str = "--port",
        *,
        first: Callable[[], Awaitable[None]] | None = None,
        task_status: trio.TaskStatus[int] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Serve until cancelled. Reports the port once clients can connect.

        `first` runs once the port is ours, before any client is let in.
        """
        listeners = await self.listen(port, flag)
        if first is not None:
            await first()
        task_status.started(port_of(listeners))
        await self.switchboard.serve(listeners, service, transport)


class Server(Protocol):
    async def serve(
        self, port: int, flag: str = "--port", *, task_status: trio.TaskStatus[int]
    ) -> None:
        """Report the port, and serve. A port in use is a `NetError` that names `flag`."""


@asynccontextmanager
async def open_venue(settings: Settings) -> AsyncIterator[Venue]:
    """Open the store and the hall for the length of the block. Raises `StoreError`."""
    async with AsyncExitStack() as stack:
        store = None
        if settings.data is not None:
            store = await stack.enter_async_context(open_store(settings.data))
        hall = await stack.enter_async_context(
            open_hall(settings.limits, journal=store, log=settings.log)
        )
        yield Venue(settings, hall, Switchboard(make_room_for(settings.limits.connections)), store)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def announce(host: str, *ports: int) -> None:
    """Write the line that scripts wait for, with nothing after the port."""
    for port in ports:
        click.echo(f"listening on {address(host, port)}", err=True)
    if is_loopback(host):
        click.echo("Only this machine can connect; --host 0.0.0.0 opens it to a network.", err=True)


def run_server(settings: Settings, port: int, server: Callable[[Venue], Server]) -> None:
    """The whole of a `serve` command: serve on `port` until that ends or the process is stopped."""

    async def main() -> None:
        async with open_venue(settings) as venue, trio.open_nursery() as nursery:
            announce(settings.host, await nursery.start(server(venue).serve, port))

    run(main, until_stopped=True)


def _read_limits(_ctx: click.Context, _param: click.Parameter, pairs: tuple[str, ...]) -> Limits:
    changes: dict[str, Any] = {}
    for pair in pairs:
        name, _, text = pair.partition("=")
        field = attrs.fields_dict(Limits).get(name.replace("-", "_"))
        if field is None:
            names = ", ".join(attrs.fields_dict(Limits)).replace("_", "-")
            raise click.BadParameter(f"there is no limit {name!r}; choose from {names}")
        value = click.IntRange(min=0)(text) if field.type is int else options.SECONDS(text)
        if not value and field.name != "bot_seats":
            raise click.BadParameter(f"{name} must be above 0")
        changes[field.name] = value
    return Limits(**changes)


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that every server shares. The command gets them as `settings`."""
    defaults = Settings()

    @options.together(
        click.option("--host", default=defaults.host, help="0.0.0.0 opens it to a network."),
        click.option(
            "--turn-seconds",
            type=options.SECONDS,
            default=defaults.turn_seconds,
            help="Whoever runs out loses; 0 turns the clock off.",
        ),
        click.option(
            "--grace-seconds",
            type=options.SECONDS,
            default=defaults.grace_seconds,
            help="How long a player who dropped may take to come back, where that is possible.",
        ),
        options.data_option,
        options.no_store_option,
        click.option(
            "--allow-origin",
            "allowed_origins",
            multiple=True,
            metavar="URL",
            help="Let pages from this origin open WebSockets. May be repeated.",
        ),
        click.option(
            "--limit",
            "limits",
            multiple=True,
            metavar="NAME=VALUE",
            callback=_read_limits,
            help="Change a limit, as in bot-seats=50. May be repeated.",
        ),
        options.verbose_option,
    )
    @wraps(command)
    def with_settings(*, data: Path | None, no_store: bool, verbose: bool, **given: Any) -> None:
        set_up_logging(verbose)
        tune_for_serving()
        shared = {name: given.pop(name) for name in attrs.fields_dict(Settings) if name in given}
        data = None if no_store else data or default_folder()
        command(settings=Settings(data=data, log=log_directly, **shared), **given)

    result: Callable[..., None] = with_settings
    return result
