"""`trio-arena demo warfare`."""

from contextlib import AsyncExitStack
from functools import partial
from random import Random

import click
import trio

from trio_arena.console import boards, options
from trio_arena.console.hosting import Settings, open_venue
from trio_arena.console.running import run
from trio_arena.contest.entrants import open_entrant
from trio_arena.games.warfare import Died, Warfare
from trio_arena.hall import events
from trio_arena.hall.room import Room
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_tcp
from trio_arena.warfare import wire
from trio_arena.warfare.bot import Gunner, open_gunner
from trio_arena.warfare.server import WarfareServer

_NAMES = ("red", "amber", "gold", "green", "teal", "blue", "violet", "grey")


@click.command("warfare")
@options.pace_option
@options.seed_option
def command(pace: float | None, seed: int | None) -> None:
    """Eight bots shoot each other until one is left."""
    screen = boards.Screen()
    run(partial(_demo, screen, screen.pace(pace, 0.8), Random(seed)))


async def _demo(screen: boards.Screen, pace: float, dice: Random) -> None:
    shots: list[str] = []

    def draw(room: Room, event: events.Event) -> None:
        match event:
            case events.Moved(seat, outcome=[Died(name, shot=True)]):
                shots.append(f"{room.seats[seat].name} shoots {name}")
            case events.Ended(result) if result.winner is not None:
                winner = wire.name_winner(room.seats[result.winner].name)
                screen.show("\n".join([str(room.game), *shots, winner]), last=True)
        if room.result is None:
            screen.show("\n".join([str(room.game), *shots]))

    async with open_venue(Settings()) as venue, background() as nursery, AsyncExitStack() as stack:
        venue.hall.watchers.append(draw)
        host, port = venue.settings.host, await nursery.start(WarfareServer(venue).serve, 0)
        click.echo(f"{len(_NAMES)} bots play on {host}:{port}")
        gunners: list[Gunner] = []
        for name in _NAMES:
            entrant = await stack.enter_async_context(open_entrant(None, Warfare()))
            connection = await stack.enter_async_context(open_tcp(host, port, Lines))
            gunner = open_gunner(connection, entrant, name, dice.getrandbits(31))
            gunners.append(await stack.enter_async_context(gunner))
        # The dice say who is quickest each time. A true race would differ from run to run.
        for _ in _NAMES[1:]:
            await trio.sleep(pace)
            for each in gunners:
                await each.look()
            quickest = dice.choice([each for each in gunners if each.alive])
            await quickest.fire()
            await quickest.look()
