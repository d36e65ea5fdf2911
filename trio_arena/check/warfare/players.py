"""Players of a Warfare server.

Its wording is free, and nothing marks the end of an answer. So the state of the game is learned
by asking for the scoreboard until that stands still, and never by waiting for quiet.
"""

import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from trio_arena.check.breaches import Blocked, Breach, breach_of, on_the_way
from trio_arena.check.peer import LIMITS, Peer, quote
from trio_arena.check.servers import LaunchedServer, open_server
from trio_arena.check.trial import Trial
from trio_arena.check.warfare.wire import Row, read_rows, strangers
from trio_arena.net.framing import Lines
from trio_arena.net.tcp import wrap_stream

Scoreboard = dict[str, Row]
_NAMES = ("ahmed", "fatma", "zeinab", "omar")

# A scoreboard that the server sent unasked puts the answers one behind the questions.
_READINGS_THAT_AGREE = 3
_MOST_READINGS = 12
_PAUSE_SECONDS = 0.05
_LONGEST_ROW = 120


def is_quit(line: bytes) -> bool:
    return line == b"quit"


class Battlefield:
    def __init__(self, server: LaunchedServer) -> None:
        self.trial = server.trial
        self.players: list[Peer] = []
        #: Every line of every scoreboard so far, and whatever came among them.
        self.seen: set[bytes] = set()
        self._server = server
        # A server that was already running may still hold the names of an earlier case.
        self._suffix = "" if server.running else "".join(random.choices("abcdefgh", k=6))

    async def connect(self, name: str) -> Peer:
        return await self._server.connect(name, partial(wrap_stream, framer=Lines, limits=LIMITS))

    async def log_in(self) -> Peer:
        player = await self.connect(_NAMES[len(self.players)] + self._suffix)
        # A greeting must not pass for the answer, or the next step could overtake this login.
        await self.trial.pause(_PAUSE_SECONDS)
        if greeting := player.take_unread():
            self.seen.update(greeting)
            self.trial.doubt()  # more of it may be on the way
        player.send(f"login {player.name}".encode())
        answer = await player.find(f"an answer to the `login` of {player.name}", bytes.strip)
        self.seen.add(answer)
        self.players.append(player)
        return player

    async def gather(self, count: int) -> list[Peer]:
        """Log players in, and see that each of them knows of all."""
        with on_the_way():
            for _ in range(count):
                # Only the newcomer's own `players` is sure to be handled after its `login`.
                await self._read_scoreboard(await self.log_in())
            for player in self.players:
                await self.scoreboard(player)
        return self.players

    async def shoot(self, shooter: Peer, name: str) -> None:
        shooter.send(f"shoot {name}".encode())
        await self.trial.pause(_PAUSE_SECONDS)

    async def kill(self, shooter: Peer, victim: Peer) -> Scoreboard:
        """Shoot, on the way to something else, and wait until the scoreboard shows it."""
        with on_the_way():
            before = await self.scoreboard(shooter)
            await self.shoot(shooter, victim.name)
            return await self.scoreboard(
                shooter, "the kill on the scoreboard", lambda after: after != before
            )

    async def expect_scores(self, asker: Peer, why: str, **scores: int) -> None:
        await self.scoreboard(
            asker,
            ", ".join(f"{name} at {score}" for name, score in scores.items()) + f" {why}",
            lambda board: all(board[name].score == score for name, score in scores.items()),
        )

    async def scoreboard(
        self,
        asker: Peer,
        expected: str = "the same scoreboard each time",
        holds: Callable[[Scoreboard], bool] = lambda _board: True,
    ) -> Scoreboard:
        """The scoreboard, once it stands still and is as `expected`."""
        readings: list[Scoreboard] = []
        for _ in range(_MOST_READINGS):
            readings.append(board := await self._read_scoreboard(asker))
            if not holds(board):
                await self.trial.pause(_PAUSE_SECONDS)
            elif readings[-_READINGS_THAT_AGREE:] == [board] * _READINGS_THAT_AGREE:
                return board
        self.trial.doubt()  # the server may yet catch up
        rows = (" ".join((name, *row.status, str(row.score))) for name, row in board.items())
        raise Breach(expected, ", ".join(rows))

    def name_strangers(self, breach: Breach) -> None:
        """A server that enters a player of its own keeps a game from ending when it should."""
        lines = [line.decode(errors="replace") for line in self.seen if len(line) < _LONGEST_ROW]
        if self.players and (others := strangers(lines, [each.name for each in self.players])):
            breach.amend(
                hint=f"The scoreboard also lists {', '.join(map(quote, others[:3]))}, whom the "
                "checker did not log in. A player of the server's own counts among the living."
            )

    async def _read_scoreboard(self, asker: Peer) -> Scoreboard:
        names = [player.name for player in self.players]
        board: Scoreboard = {}

        def completes(line: bytes) -> bool:
            self.seen.add(line)
            board.update(read_rows(line.decode(errors="replace"), names))
            return len(board) == len(names)

        self.seen.update(asker.take_unread())
        asker.send(b"players")
        await asker.find(f"a scoreboard with a score for each of {', '.join(names)}", completes)
        return board


@asynccontextmanager
async def open_battlefield(trial: Trial) -> AsyncIterator[Battlefield]:
    async with open_server(trial) as server:
        field = Battlefield(server)
        try:
            yield field
        except (Breach, Blocked) as ending:
            field.name_strangers(breach_of(ending))
            raise
