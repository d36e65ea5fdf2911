"""Players of a tournament server, who speak as the plainest client does."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

from trio_arena.check.breaches import Breach, on_the_way, require
from trio_arena.check.peer import LIMITS, Peer, quote
from trio_arena.check.servers import LaunchedServer, open_server
from trio_arena.check.tournament.wire import File, Files, game_file
from trio_arena.check.trial import Trial, stretch
from trio_arena.net.tcp import wrap_stream

NAMES = ("p1", "p2", "p3")

# Weakest first. It is neither the order of joining nor its reverse, which a server that does not
# sort could get right by luck.
_STRENGTH = ("p3", "p1", "p2")
_JOIN_SECONDS = 0.4
_QUIET_SECONDS = 0.1
# Enough for every pair to meet with both colours, twice over.
_MOST_GAMES = 12


class Relay:
    """Between steps, every player has read the file that announces the next game, or the end."""

    def __init__(self, server: LaunchedServer) -> None:
        self.trial = server.trial
        self.server = server
        self.players: dict[str, Peer] = {}
        #: The latest announcement.
        self.notice = File(b"")
        #: What each player has received.
        self.files: dict[str, list[File]] = {}
        self.games: list[set[str]] = []
        # Nothing marks the end of a file, so a slow server may be misread the first time.
        if self.trial.slack == 1:
            self.trial.doubt()

    @property
    def over(self) -> bool:
        return self.notice.keyword == "ENDFILE"

    @property
    def pair(self) -> tuple[str, str]:
        """White and Black."""
        seats = self.notice.seats
        require(
            len(set(seats.values()) & self.players.keys()) == 2,
            "`NEXTPLAYERS` with two of the players, as in `p1:W p2:B`",
            quote(self.notice.raw),
        )
        return seats["W"], seats["B"]

    async def connect(self, name: str, label: str) -> Peer:
        framer = partial(Files, quiet=_QUIET_SECONDS * self.trial.slack)
        peer = await self.server.connect(label, partial(wrap_stream, framer=framer, limits=LIMITS))
        peer.send(json.dumps({"name": name}).encode())
        return peer

    async def join(self, names: Sequence[str] = NAMES) -> None:
        with on_the_way():
            for name in names:
                self.players[name] = await self.connect(name, name)
                self.files[name] = []

    async def start(self) -> None:
        """Type `start`, and read the first tournament file."""
        assert self.server.running is not None
        await self.trial.pause(_JOIN_SECONDS * stretch())
        await self.server.running.type("start")
        try:
            for name in self.players:
                self.notice = await self.receive(name, "TOURNAMENTFILE", why="after `start`")
            listed = " ".join(self.notice.values("PLAYERSCORE")).split()
            expected = f"a `PLAYERSCORE` line for each of {', '.join(self.players)}"
            require(self.players.keys() <= set(listed), expected, quote(self.notice.raw))
        except Breach:
            self.trial.doubt()  # nothing acknowledges a name, so `start` may have overtaken one
            raise

    async def begin(self) -> tuple[str, str]:
        """Get as far as the first game, and return its players."""
        await self.join()
        with on_the_way():
            await self.start()
            return self.pair

    async def receive(self, name: str, *keywords: str, why: str) -> File:
        expected = f"{' or '.join(map(quote, keywords))} for {name} {why}"
        file = File(await self.players[name].receive(expected))
        self.files[name].append(file)
        require(file.keyword in keywords, expected, quote(file.raw))
        return file

    async def relay(self, sender: str, lead: int | None = None) -> tuple[File, File]:
        """Send a game file. Returns it, and what the opponent received."""
        receiver, sent = self.send(sender, lead)
        return sent, await self.receive(receiver, "GAMEFILE", why=f"after {sender} sent one")

    def send(self, sender: str, lead: int | None) -> tuple[str, File]:
        white, black = self.pair
        colour, receiver = ("W", black) if sender == white else ("B", white)
        file = game_file(sender, colour, receiver, lead)
        self.players[sender].send(file.raw)
        return receiver, file

    async def play(self, lead: int) -> None:
        """White moves, Black ends the game with this `lead`, and all read what comes next."""
        with on_the_way():
            white, black = self.pair
            await self.relay(white)
        self.send(black, lead)
        self.games.append({white, black})
        ended = self.notice.seats
        for name in self.players:
            while True:
                keywords = ("TOURNAMENTFILE", "ENDFILE", "GAMEFILE")
                file = await self.receive(name, *keywords, why="after the end of a game")
                if file.keyword == "ENDFILE" or file.seats not in ({}, ended):
                    break
        self.notice = file

    async def play_all(self) -> None:
        while not self.over:
            require(len(self.games) < _MOST_GAMES, "an `ENDFILE`", f"{_MOST_GAMES} games and more")
            with on_the_way():
                white, black = self.pair
            await self.play(1 if _STRENGTH.index(black) > _STRENGTH.index(white) else -1)


@asynccontextmanager
async def open_relay(trial: Trial) -> AsyncIterator[Relay]:
    async with open_server(trial) as server:
        yield Relay(server)
