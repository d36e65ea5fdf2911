"""A rooms client that speaks raw JSON, as the existing Go one does."""

import json
import socket
from contextlib import AsyncExitStack, asynccontextmanager

import trio

from tests.memory import memory_context, serve_in_memory
from trio_arena.net.connection import Closed
from trio_arena.net.tasks import background
from trio_arena.net.websocket import over_websocket, wrap_websocket
from trio_arena.rooms.server import RoomsServer

LENGTHS = (5, 4, 4, 3, 3, 3, 2, 2, 2, 2)
#: Both players lay ship number x along row x, from the left edge.
SHIP_CELLS = [(x, y) for x, length in enumerate(LENGTHS) for y in range(length)]
WATER = [(x, y) for x in range(10) for y in range(5, 10)]


class Client:
    def __init__(self, connection, stream=None):
        self.connection = connection
        self.stream = stream
        self.id = None
        self.last = None

    def send(self, action, **args):
        request = {"playerId": "ignored", "action": action, "args": args or None}
        self.connection.send(json.dumps(request).encode())

    async def next(self):
        """The next reply's action and args, or "closed"."""
        try:
            self.last = json.loads(await self.connection.receive())
        except Closed:
            return "closed", None
        return self.last["action"], self.last["args"]

    async def expect(self, *actions):
        """Take one reply for each action, and return the last one's args."""
        for action in actions:
            came, args = await self.next()
            assert came == action, self.last
        return args

    async def ask(self, action, **args):
        self.send(action, **args)
        return await self.next()

    async def refusal(self, action, **args):
        assert await self.ask(action, **args) == ("retry", None)
        return self.last["message"]

    async def hears_nothing(self):
        """Replies keep their order, so nothing is pending if the next one is for this request."""
        return (await self.ask("ls-rooms"))[0] == "info"

    async def drop(self):
        if isinstance(self.stream, trio.SocketStream):
            self.stream.socket.shutdown(socket.SHUT_RDWR)  # its descriptor is still in use
        else:
            await trio.aclose_forcefully(self.stream)


class Lobby:
    def __init__(self, open_stream, nursery, context=None):
        self.open_stream = open_stream
        self.context = context
        self._nursery = nursery

    @asynccontextmanager
    async def dial(self, resource):
        async with wrap_websocket(await self.open_stream(), "arena", resource) as connection:
            yield connection

    async def connect(self, query=""):
        client = await self._nursery.start(self._hold, query)
        client.id = (await client.expect("register"))["id"]
        return client

    async def _hold(self, query, task_status):
        stream = await self.open_stream()
        async with wrap_websocket(stream, "arena", "/ws" + query) as connection:
            task_status.started(Client(connection, stream))
            await trio.sleep_forever()

    async def resume(self, client):
        return await self.connect(f"?resume={client.id}")

    async def seated(self):
        """Two players in a new room. First has been asked for a ship."""
        first, second = await self.connect(), await self.connect()
        _, room = await first.ask("create-room")
        assert await second.ask("join-room", roomId=room["id"]) == ("wait", room)
        assert await first.next() == ("place", {"length": 5})
        return first, second

    async def at_war(self):
        """Two players whose fleets are placed. First has been asked to shoot."""
        first, second = await self.seated()
        for x, length in enumerate(LENGTHS):
            for mover, other in ((first, second), (second, first)):
                placed = {"x": x, "y": 0, "length": length, "direction": "right"}
                assert await mover.ask("place", x=str(x), y="0", direction="right") == (
                    "placed",
                    placed,
                )
                prompt = await other.next()
        assert prompt == ("shoot", None)
        return first, second


async def shoot(shooter, target, cell):
    """Fire, and return the outcome and what the target was told."""
    action, outcome = await shooter.ask("shoot", x=cell[0], y=cell[1])
    assert action == "shoot-outcome", shooter.last
    told, args = await target.next()
    assert args == outcome
    return outcome, told


async def first_wins(first, second, already=0):
    for hit, miss in zip(SHIP_CELLS[already:-1], WATER[already:], strict=False):
        await shoot(first, second, hit)
        await shoot(second, first, miss)
    assert (await shoot(first, second, SHIP_CELLS[-1]))[1] == "lose"
    await first.expect("win", "closed")
    await second.expect("closed")


@asynccontextmanager
async def lobby_in_memory(**settings):
    async with AsyncExitStack() as stack:
        context = await stack.enter_async_context(memory_context(**settings))
        nursery = await stack.enter_async_context(background())
        listener = serve_in_memory(nursery, context, RoomsServer(context), over_websocket("/ws"))

        async def open_stream():
            return listener.connect()

        yield Lobby(open_stream, nursery, context)
