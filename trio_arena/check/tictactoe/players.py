"""Players of a tic-tac-toe server."""

import json
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count, cycle, product

from trio_arena.check.breaches import Breach, on_the_way, require
from trio_arena.check.peer import LIMITS, Peer, quote
from trio_arena.check.servers import LaunchedServer, open_server
from trio_arena.check.tictactoe.wire import Grid, Notice, Objects
from trio_arena.check.trial import Trial
from trio_arena.net.tcp import wrap_stream

Square = tuple[int, int]
PROMPTS = ("play", "opponent")
RESULTS = ("victory", "defeat", "draw")
#: The moves of a game that the first player wins with the top line.
QUICK_WIN: tuple[Square, ...] = ((1, 1), (2, 1), (1, 2), (2, 2), (1, 3))

_NAMES = ("ann", "bob", "cyd", "dee")


class Player:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.name = peer.name
        self.heard: list[Notice] = []

    def send(self, fields: dict[str, object]) -> None:
        self.peer.send(json.dumps(fields).encode())

    def move(self, line: int, column: int) -> None:
        self.send({"line": line, "column": column})

    async def expect(self, *kinds: str, why: str, past: Collection[str] = ()) -> Notice:
        """The next message of a kind that is not in `past`. It must be one of `kinds`."""
        expected = f"{' or '.join(map(quote, kinds))} for {self.name} {why}"
        notice = Notice.read(
            await self.peer.find(expected, lambda raw: self._counts(Notice.read(raw), past))
        )
        self.heard.append(notice)
        require(notice.kind in kinds, expected, quote(notice.raw))
        return notice

    async def expect_match(self, why: str) -> Notice:
        return await self.expect("matched", why=why, past=["waiting"])

    def _counts(self, notice: Notice, past: Collection[str]) -> bool:
        # Some servers prompt again after an error.
        erred = bool(self.heard) and self.heard[-1].kind.startswith("INVALID")
        prompts = [old for old in self.heard if old.kind in PROMPTS]
        return notice.kind not in past and not (erred and notice in prompts[-1:])


class Game:
    """Each step begins and ends with both players' prompts read."""

    def __init__(self, mover: Player, waiter: Player) -> None:
        self.mover, self.waiter = mover, waiter
        #: The moves so far, with X for whoever moved first.
        self.board: Grid = [[""] * 3 for _ in range(3)]
        self._marks = cycle("XO")
        self.over = False

    @classmethod
    async def begin(cls, one: Player, other: Player) -> "Game":
        """Read the first prompts of two players who have been matched."""
        if (await one.expect(*PROMPTS, why="after `matched`")).kind == "play":
            await other.expect("opponent", why=f"while {one.name} has `play`")
            return cls(one, other)
        await other.expect("play", why=f"while {one.name} has `opponent`")
        return cls(other, one)

    def move(self, square: Square) -> None:
        line, column = square
        self.mover.move(line, column)
        self.board[line - 1][column - 1] = next(self._marks)
        self.mover, self.waiter = self.waiter, self.mover

    async def play(self, *squares: Square) -> None:
        """Make moves that do not end the game."""
        for square in squares:
            self.move(square)
            await self.waiter.expect("opponent", why="after their own move")
            await self.mover.expect("play", why="after the opponent's move")

    async def win(self, squares: Sequence[Square] = QUICK_WIN) -> tuple[Notice, Notice]:
        """Play a game that its last move wins. Returns the two results, the winner's first."""
        with on_the_way():
            await self.play(*squares[:-1])
        self.move(squares[-1])
        line = ", ".join(f"{line} {column}" for line, column in sorted(squares[::-2]))
        victory = await self.waiter.expect("victory", why=f"with three in a row among {line}")
        defeat = await self.mover.expect("defeat", why="after the opponent's three in a row")
        self.over = True
        return victory, defeat

    async def leave(self) -> None:
        """Finish the game somehow and decline another, so that nobody returns to the matcher."""
        free = [(r + 1, c + 1) for r, c in product(range(3), repeat=2) if not self.board[r][c]]
        while free and not self.over:
            self.move(free.pop(0))
            for player in (self.waiter, self.mover):
                notice = await player.expect(*PROMPTS, *RESULTS, why="after a move")
                self.over = notice.kind in RESULTS
        for player in (self.waiter, self.mover):
            player.send({"continue": "n"})


class Matcher:
    def __init__(self, server: LaunchedServer) -> None:
        self.trial = server.trial
        self._server = server
        self._names = (f"{name}{lap or ''}" for lap in count() for name in _NAMES)
        self._games: list[Game] = []

    async def connect(self) -> Player:
        wrap = partial(wrap_stream, framer=Objects, limits=LIMITS)
        return Player(await self._server.connect(next(self._names), wrap))

    async def arrive(self) -> Player:
        with on_the_way():
            player = await self.connect()
        player.send({"my_name": player.name})
        return player

    async def match(self, one: Player | None = None) -> tuple[Player, Player]:
        """Have a newcomer matched with `one`, or with another newcomer."""
        one = one or await self.arrive()
        other = await self.arrive()
        for player in (one, other):
            await player.expect_match(why="once two players wait")
        return one, other

    async def begin(self, one: Player, other: Player) -> Game:
        self._games.append(game := await Game.begin(one, other))
        return game

    async def game(self) -> Game:
        with on_the_way():
            return await self.begin(*await self.match())

    async def win_and_leave(self, squares: Sequence[Square]) -> None:
        """Play a game that its last move wins, and make room for the next pair."""
        game = await self.game()
        await game.win(squares)
        self.forget(game)
        await game.leave()

    def forget(self, game: Game) -> None:
        """The case has ended this game in its own way."""
        self._games.remove(game)

    async def _clear(self) -> None:
        for game in self._games:
            with suppress(Breach):
                await game.leave()


@asynccontextmanager
async def open_matcher(trial: Trial) -> AsyncIterator[Matcher]:
    async with open_server(trial) as server:
        matcher = Matcher(server)
        yield matcher
        if server.running is None:  # a player left waiting there would meet the next case's
            await matcher._clear()
