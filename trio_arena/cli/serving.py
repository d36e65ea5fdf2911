"""Every server under one nursery, and the table of what listens where."""

import logging
import shlex
from typing import Any

import attrs
import click
import trio

from trio_arena.console.hosting import Server, Settings, Venue, announce, open_venue
from trio_arena.console.running import Failure
from trio_arena.contest.loading import load_game
from trio_arena.custom.server import CustomServer
from trio_arena.failures import report_failure
from trio_arena.hall.journal import JournalError
from trio_arena.net.addresses import LOOPBACK, NetError, address, reachable
from trio_arena.rooms import wire
from trio_arena.rooms.server import RoomsServer
from trio_arena.text import printable
from trio_arena.tictactoe.server import TicTacToeServer
from trio_arena.tournament.plan import Plan
from trio_arena.tournament.server import TournamentServer
from trio_arena.warfare.server import WarfareServer

logger = logging.getLogger(__name__)

_IN_THE_BROWSER = ("rooms", "tictactoe", "warfare")


@attrs.frozen
class Lineup:
    #: The servers to start, each with its port.
    ports: dict[str, int]
    game: str | None
    tournament_players: int
    fresh: bool


async def serve(settings: Settings, lineup: Lineup) -> None:
    """Serve until cancelled. A server that cannot start, or fails, leaves the others running."""
    new_game = None if lineup.game is None else load_game(lineup.game)
    async with open_venue(settings) as venue, trio.open_nursery() as nursery:
        servers = _built_in(venue, lineup)
        if new_game is not None:
            servers["game"] = CustomServer(venue, new_game)
        ports = {
            name: await nursery.start(_contain, name, servers[name], port)
            for name, port in lineup.ports.items()
            if name != "web"
        }
        if "web" in lineup.ports:
            web = await _web_front(venue, servers, ports, lineup.ports["web"])
            ports["web"] = await nursery.start(_contain, "web", web, lineup.ports["web"])
        if listening := {name: port for name, port in ports.items() if port is not None}:
            click.echo(_table(settings.host, listening, lineup))
            announce(settings.host, *listening.values())
    raise Failure("no server is running")


def _built_in(venue: Venue, lineup: Lineup) -> dict[str, Any]:
    plan = Plan(players=lineup.tournament_players)
    return {
        "rooms": RoomsServer(venue),
        "tictactoe": TicTacToeServer(venue),
        "warfare": WarfareServer(venue, forever=True),
        "tournament": TournamentServer(venue, plan, fresh=lineup.fresh),
    }


async def _web_front(
    venue: Venue, servers: dict[str, Any], ports: dict[str, int | None], port: int
) -> Server:
    """The browser needs no port but its own, so a game whose port is taken is still offered."""
    from trio_arena.web.server import WebServer

    playable = [name for name in _IN_THE_BROWSER if name in ports] or _IN_THE_BROWSER
    if "rooms" in playable and ports.get("rooms") is None:
        await servers["rooms"].recover(port)
    running = [name for name, port in ports.items() if port is not None]
    return WebServer(venue, {servers[name].name: servers[name] for name in (*playable, *running)})


async def _contain(
    name: str, server: Server, port: int, *, task_status: trio.TaskStatus[int | None]
) -> None:
    """Run one server, and report its port, or None if it could not start."""
    bound = None
    try:
        async with trio.open_nursery() as nursery:
            try:
                bound = await nursery.start(server.serve, port, f"--{name}-port")
            except (NetError, JournalError) as error:
                click.echo(f"{name} is not started: {error}", err=True)
            task_status.started(bound)
    except Exception as error:
        if bound is None:
            raise
        report_failure(logger, f"the {name} server", error)


def _table(host: str, ports: dict[str, int], lineup: Lineup) -> str:
    near = reachable(host)
    rows = [("Server", "Listens on", "Join with")]
    for name, port in ports.items():
        where = address(host, port)
        flags = ("" if near == LOOPBACK else f" --host {near}") + f" --port {port}"
        join = f"python -m trio_arena.{name} client{flags}"
        if name == "rooms":
            where = f"ws://{where}{wire.PATH}"
        elif name == "tournament":
            join += " --name NAME"
        elif name == "game":
            join = (
                f"python -m trio_arena.custom client{flags} --game {shlex.quote(lineup.game or '')}"
            )
        elif name == "web":
            where, join = f"http://{where}", "a browser"
        rows.append((name, where, printable(join)))
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    lines = [f"{name:{widths[0]}}  {where:{widths[1]}}  {join}" for name, where, join in rows]
    if "web" in ports:
        lines += ["", f"Play in a browser: http://{address(near, ports['web'])}/"]
    return "\n".join(lines)
