"""Kill a rooms server at random moments, and check that its games lose nothing.

    .venv/bin/python scripts/crash_rooms.py --kills 50 --games 50

Every client remembers each move that it was told of. After each restart it compares the server's
`state` with that memory. At the end, every game must be in the store with exactly those moves.
"""

import re
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from random import Random

import click
import trio

from trio_arena.engine.session import replay
from trio_arena.games.battleships.game import Shoot
from trio_arena.games.battleships.grid import CELLS
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import ROOMS
from trio_arena.net.websocket import open_websocket
from trio_arena.rooms import wire
from trio_arena.rooms.link import RoomsLink, open_link
from trio_arena.rooms.server import new_game
from trio_arena.rooms.tracker import Tracker
from trio_arena.store import archive
from trio_arena.store.database import FILE_NAME, connect

# A run that takes this long, and as long again for each 50 kills, has hung.
LONGEST_RUN_SECONDS = 1200


class Player:
    """Plays one game at random, and holds the server to all that it has said."""

    def __init__(self, trial: "Trial") -> None:
        self.trial = trial
        self.fleet = random_fleet(ROOMS, trial.rng)
        self.targets = trial.rng.sample(CELLS, len(CELLS))
        self.game = Tracker()
        self.game_id = ""
        self.known: tuple[tuple[object, ...], ...] = ((), (), ())

    def hear(self, game: Tracker, reply: wire.Reply) -> None:
        if game is not self.game:
            return
        self.game_id = reply.more.get("game", self.game_id)
        now = (tuple(game.ships), tuple(game.shots), tuple(game.incoming))
        if reply.action == "state":
            self.trial.resumes += 1
        for before, after in zip(self.known, now, strict=True):
            # One move may have been stored just before the kill, and not yet told.
            if after[: len(before)] != before or len(after) > len(before) + 1:
                self.trial.faults.append(f"room {game.room}: {before} became {after}")
        if reply.action == "retry" or game.result == "aborted":
            self.trial.faults.append(f"room {game.room}: {reply.message}")
        self.known = now

    async def play(self, link: RoomsLink) -> None:
        game = self.game
        while True:
            await link.until(lambda: game.due or game.result)
            if game.result:
                return
            if game.due == "place":
                await link.ask(wire.PlaceShip.of(self.fleet[len(game.ships)]))
            else:
                await link.ask(Shoot(*self.targets[len(game.shots)]))


class Trial:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.rng = Random(seed)
        self.port = 0
        self.killing = True
        self.resumes = 0
        self.faults: list[str] = []
        self.tables: list[list[Player]] = []
        # A client that has no room yet has nothing to resume, so nobody is killed in the lobby.
        self.in_the_lobby = trio.Lock()
        # Games that ran meanwhile would slow the seating of the rest, and queue for new seats.
        self.all_seated = trio.Event()

    async def start_server(self, nursery: trio.Nursery) -> trio.Process:
        command = [sys.executable, "-m", "trio_arena.rooms", "--port", str(self.port)]
        command += ["--data", str(self.folder)]
        server = await nursery.start(
            partial(trio.run_process, command, stderr=subprocess.PIPE, check=False)
        )
        said = b""
        while not (match := re.search(rb"listening on \S+:(\d+)\n", said)):
            if not (chunk := await server.stderr.receive_some()):
                raise click.ClickException(f"the server did not start: {said.decode()}")
            said += chunk
        self.port = int(match[1])
        nursery.start_soon(self.watch_log, server)
        return server

    async def watch_log(self, server: trio.Process) -> None:
        log = b"".join([chunk async for chunk in server.stderr]).decode()
        self.faults += re.findall(r".*(?:failed|cannot|Traceback).*", log)

    async def keep_a_table_busy(self, task_status: trio.TaskStatus[None]) -> None:
        started = task_status.started
        while self.killing:
            players = [Player(self), Player(self)]
            async with trio.open_nursery() as nursery, self.in_the_lobby:
                code = await nursery.start(self.sit, players[0], wire.CreateRoom())
                await nursery.start(self.sit, players[1], wire.JoinRoom(code))
                self.tables.append(players)
                started()
                started = lambda: None  # noqa: E731

    async def sit(
        self, player: Player, request: wire.Request, task_status: trio.TaskStatus[str | None]
    ) -> None:
        async with open_link(partial(open_websocket, "127.0.0.1", self.port), player.hear) as link:
            player.game = link.game
            await link.ask(request)
            task_status.started(player.game.room)
            await self.all_seated.wait()
            await player.play(link)

    async def run(self, kills: int, games: int) -> None:
        with trio.fail_after(LONGEST_RUN_SECONDS * (1 + kills / 50)):
            async with trio.open_nursery() as servers:
                server = await self.start_server(servers)
                async with trio.open_nursery() as tables:
                    for _ in range(games):
                        await tables.start(self.keep_a_table_busy)
                    self.all_seated.set()
                    for _ in range(kills):
                        await trio.sleep(self.rng.uniform(0.05, 1.5))
                        async with self.in_the_lobby:
                            server.kill()
                            await server.wait()
                            server = await self.start_server(servers)
                    self.killing = False
                server.terminate()

    def check_the_store(self) -> int:
        moves = 0
        with closing(connect(self.folder / FILE_NAME)) as db:
            if len(archive.latest(db, limit=-1)) != len(self.tables):
                self.faults.append("the number of stored games is not the number played")
            for players in self.tables:
                stored, actions = archive.load(db, players[0].game_id)
                game = replay(new_game, actions).game
                moves += len(actions)
                for seat, player in enumerate(players):
                    view = game.view(seat)
                    won = player.game.result == "win"
                    if (view.ships, view.shots, view.incoming) != player.known:
                        self.faults.append(f"game {stored.id} is not stored as it was played")
                    if game.result is None or won != (stored.result.winner == seat):
                        self.faults.append(f"game {stored.id} was not played to its result")
        return moves


@click.command(help=__doc__)
@click.option("--kills", default=50, show_default=True)
@click.option("--games", default=50, show_default=True, help="Games in play at any time.")
@click.option("--seed", default=1, show_default=True)
def main(kills: int, games: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), seed)
        trio.run(trial.run, kills, games)
        moves = trial.check_the_store()
    click.echo(
        f"{kills} kills, {len(trial.tables)} games, {moves} moves, {trial.resumes} resumes, "
        f"{len(trial.faults)} faults"
    )
    if trial.faults:
        raise click.ClickException("\n".join(trial.faults[:20]))


if __name__ == "__main__":
    main()
