"""`trio-arena demo tictactoe`."""

from functools import partial
from random import Random

import click
import trio

from trio_arena.console import boards, options
from trio_arena.console.hosting import Settings, open_venue
from trio_arena.console.running import run
from trio_arena.contest.entrants import open_entrant
from trio_arena.games.tictactoe import MARKS, TicTacToe
from trio_arena.hall import events
from trio_arena.hall.room import Room
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_tcp
from trio_arena.tictactoe import wire
from trio_arena.tictactoe.bot import play_games
from trio_arena.tictactoe.link import next_reply
from trio_arena.tictactoe.server import TicTacToeServer


@click.command("tictactoe")
@options.pace_option
@options.seed_option
def command(pace: float | None, seed: int | None) -> None:
    """Two bots are matched by a tic-tac-toe server."""
    screen = boards.Screen()
    run(partial(_demo, screen, screen.pace(pace, 0.6), Random(seed)))


async def _demo(screen: boards.Screen, pace: float, dice: Random) -> None:
    def draw(room: Room, event: events.Event) -> None:
        if isinstance(event, events.Started | events.Moved | events.Ended):
            names = [f"{seat.name} ({MARKS[seat.index]})" for seat in room.seats]
            caption = room.result.describe(names) if room.result else " against ".join(names)
            picture = f"{boards.whole_game(room.game, names)}\n{caption}"
            screen.show(picture, last=isinstance(event, events.Ended))

    async def join(bot: str, dice: Random, *, task_status: trio.TaskStatus[None]) -> None:
        async with open_entrant(bot, TicTacToe()) as entrant, open_tcp(host, port, Lines) as line:
            line.send(wire.encode_request(wire.Hello(entrant.name)))
            await next_reply(line)
            task_status.started()  # it is waiting, so whoever joins next moves second
            await play_games(line, entrant, games=1, dice=dice, pace=pace)

    async with open_venue(Settings()) as venue, background() as nursery:
        venue.hall.watchers.append(draw)
        host, port = venue.settings.host, await nursery.start(TicTacToeServer(venue).serve, 0)
        click.echo(f"Two bots play on {host}:{port}")
        async with trio.open_nursery() as players:
            for bot in ("best", "greedy"):
                await players.start(join, bot, Random(dice.getrandbits(31)))
