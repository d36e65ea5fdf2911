"""`trio-arena demo rooms`."""

from functools import partial
from random import Random

import click
import trio

from trio_arena.console import boards, options
from trio_arena.console.hosting import Settings, open_venue
from trio_arena.console.running import run
from trio_arena.contest.entrants import open_entrant
from trio_arena.hall import events
from trio_arena.hall.room import Room
from trio_arena.net.tasks import background
from trio_arena.net.websocket import open_websocket
from trio_arena.rooms import wire
from trio_arena.rooms.bot import enter, play
from trio_arena.rooms.link import open_link
from trio_arena.rooms.server import RoomsServer, new_game


@click.command("rooms")
@options.pace_option
@options.seed_option
def command(pace: float | None, seed: int | None) -> None:
    """Two bots meet in a room of a Battleships server."""
    screen = boards.Screen()
    run(partial(_demo, screen, screen.pace(pace, 0.08), Random(seed)))


async def _demo(screen: boards.Screen, pace: float, dice: Random) -> None:
    def draw(room: Room, event: events.Event) -> None:
        names = [seat.name for seat in room.seats]
        if isinstance(event, events.Moved):
            screen.show(f"{boards.whole_game(room.game, names)}\n{boards.LEGEND}")
        elif isinstance(event, events.Ended):
            screen.show(f"{boards.whole_game(room.game, names)}\n{boards.LEGEND}", last=True)
            click.echo(f"{event.result.describe(names)} after {len(room.moves)} moves")

    async with open_venue(Settings()) as venue, background() as nursery:
        venue.hall.watchers.append(draw)
        port = await nursery.start(RoomsServer(venue).serve, 0)
        click.echo(f"Two bots play on ws://{venue.settings.host}:{port}{wire.PATH}")
        dial = partial(open_websocket, venue.settings.host, port)
        async with (
            open_entrant(None, new_game()) as first,
            open_entrant("hunter", new_game()) as second,
            open_link(dial) as creator,
            open_link(dial) as joiner,
            trio.open_nursery() as players,
        ):
            await enter(creator, wire.CreateRoom(first.name))
            await enter(joiner, wire.JoinRoom(name=second.name))
            for seat, (link, entrant) in enumerate([(creator, first), (joiner, second)]):
                seed = dice.getrandbits(31)
                players.start_soon(
                    partial(play, link, link.game, entrant, seat=seat, seed=seed, pace=pace)
                )
