"""Test clients that speak raw bytes to a tic-tac-toe server in memory."""

import json
from contextlib import asynccontextmanager

import trio

from tests.memory import memory_context, serve_in_memory
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.tictactoe.server import TicTacToeServer

X_WINS = [(1, 1), (2, 1), (1, 2), (2, 2), (1, 3)]
O_WINS = [(1, 1), (2, 1), (1, 2), (2, 2), (3, 3), (2, 3)]
DRAW = [(1, 1), (1, 2), (1, 3), (2, 2), (2, 1), (2, 3), (3, 2), (3, 1), (3, 3)]


class Player:
    def __init__(self, stream, ending):
        self.stream, self.ending = stream, ending
        self.closed = False
        self.raw = b""

    async def say(self, message):
        """Send a dict with this player's line ending, or bytes as they are."""
        if not isinstance(message, bytes):
            message = json.dumps(message).encode() + self.ending
        await self.stream.send_all(message)

    async def hear(self, seconds=0.2):
        """Return every message that comes within `seconds` of virtual time."""
        self.raw = b""
        with trio.move_on_after(seconds):
            async for data in self.stream:
                self.raw += data
            self.closed = True
        return [json.loads(line) for line in self.raw.splitlines()]

    async def gist(self, message=None, seconds=0.2):
        """Say `message`, and return the statuses and error types that follow."""
        if message is not None:
            await self.say(message)
        return [reply.get("error_type", reply["status"]) for reply in await self.hear(seconds)]


def move(line, column):
    return {"line": line, "column": column}


class Arena:
    def __init__(self, context, nursery):
        self.context, self.nursery, self.server = context, nursery, TicTacToeServer(context)
        self.listener = serve_in_memory(nursery, context, self.server, over_tcp(JsonObjects))

    def connect(self, *, old=False):
        return Player(self.listener.connect(), b"" if old else b"\n")

    async def join(self, name="ann", *, old=False, **more):
        player = self.connect(old=old)
        await player.say({"my_name": name, **more})
        await trio.sleep(0.2)
        return player

    async def pair(self, *, old=False):
        """Return X and O with a game begun, and nothing left to read."""
        x, o = await self.join("ann", old=old), await self.join("bob", old=old)
        assert await x.gist() == ["waiting", "matched", "play"]
        assert await o.gist() == ["waiting", "matched", "opponent"]
        return x, o


async def play_out(x, o, cells):
    """Make the moves, and return what each player heard after the last."""
    for number, cell in enumerate(cells):
        await (x, o)[number % 2].say(move(*cell))
        heard = await x.hear(), await o.hear()
    return heard


@asynccontextmanager
async def open_arena(**settings):
    async with memory_context(**settings) as context, background() as nursery:
        yield Arena(context, nursery)
