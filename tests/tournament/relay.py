"""The real relay over memory streams, and players who write and read its bytes."""

import json
from contextlib import asynccontextmanager

import trio

from tests.memory import memory_context, serve_in_memory
from trio_arena.net.tasks import background
from trio_arena.tournament import EndFile, GameFile, TournamentFile, parse_file
from trio_arena.tournament.framing import Dotted
from trio_arena.tournament.plan import Plan
from trio_arena.tournament.server import TournamentServer

INSTANT = 0.001


def game_file(sender, receiver, colours="WB", *, done=0, score=0, data="BOARD: x\n"):
    return (
        f"GAMEFILE\nFPLAYER: {sender}\nFPCOLOUR: {colours[0]}\nTPLAYER: {receiver}\n"
        f"TPCOLOUR: {colours[1]}\nGAMEDONE: {done}\nGAMESCORE: {score}\n{data}"
    ).encode()


class Player:
    """A dotted client."""

    def __init__(self, stream, name):
        self.stream = stream
        self.name = name
        self._framer = Dotted(2**24)

    @classmethod
    async def join(cls, stream, name, **more):
        hello = json.dumps({"name": name, "framing": "dotted", **more})
        await stream.send_all(hello.encode() + b"\n")
        return cls(stream, name)

    async def send(self, *files):
        await self.stream.send_all(b"".join(map(self._framer.frame, files)))

    async def raw(self):
        """The next file's bytes, or None once the server has closed."""
        while (file := self._framer.next_message()) is None:
            if not (data := await self.stream.receive_some()):
                return None
            self._framer.feed(data)
        return file

    async def file(self):
        return parse_file(await self.raw())

    async def news(self):
        """The files that have come by now. For virtual time only."""
        files = []
        with trio.move_on_after(INSTANT):
            while (data := await self.raw()) is not None:
                files.append(parse_file(data))
        return files

    async def rest(self):
        files = []
        while (data := await self.raw()) is not None:
            files.append(parse_file(data))
        return files

    async def final_scores(self):
        return (await self.rest())[-1].scores

    async def play(self):
        """Play to the end file, and return all that came. The later name wins each game."""
        files = []
        while not isinstance(file := await self.file(), EndFile):
            files.append(file)
            if isinstance(file, TournamentFile) and file.white == self.name:
                await self.send(bytes(file.opening("MOVE: 1")))
            elif isinstance(file, GameFile) and not file.done:
                lead = 1 if self.name > file.sender else -1
                await self.send(bytes(file.reply("MOVE: 2", done=True, score=lead)))
        return [*files, file]

    async def drop(self):
        await self.stream.aclose()
        await trio.sleep(INSTANT)


async def play_all(players):
    """What each player received, by name."""
    received = {}

    async def play(player):
        received[player.name] = await player.play()

    async with trio.open_nursery() as nursery:
        for player in players:
            nursery.start_soon(play, player)
    return received


class Relay:
    def __init__(self, server, listener):
        self.server = server
        self.connect = listener.connect
        self.stopped = trio.Event()

    @property
    def tournament(self):
        return self.server.tournament

    async def join(self, name, **more):
        player = await Player.join(self.connect(), name, **more)
        await trio.sleep(INSTANT)
        return player

    async def start(self, *names):
        """Start with these players, whose first tournament file has been read."""
        players = [await self.join(name) for name in names]
        self.tournament.start()
        for player in players:
            await player.news()
        return players


@asynccontextmanager
async def open_relay(*, referee=None, once=True, settings=None, **plan):
    async with memory_context(**settings or {}) as context, background() as nursery:
        server = TournamentServer(context, Plan(**plan), referee=referee, once=once)
        relay = Relay(server, serve_in_memory(nursery, context, server, server.transport()))

        async def host():
            await server.run()
            relay.stopped.set()

        nursery.start_soon(host)
        with trio.fail_after(1_000_000):
            yield relay
