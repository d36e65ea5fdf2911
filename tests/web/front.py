"""The web server and the game servers in this process, for tests that need no browser."""

import http.client
import json
from contextlib import asynccontextmanager
from functools import partial

import attrs
import trio

from tests.memory import memory_context
from tests.processes import PATIENCE
from trio_arena.engine.records import Occupant, RoomOptions
from trio_arena.games.tictactoe.rules import Move, TicTacToe
from trio_arena.net.tasks import background
from trio_arena.net.websocket import open_websocket
from trio_arena.rooms.server import RoomsServer
from trio_arena.server.protocol import serve
from trio_arena.tictactoe.server import TicTacToeServer
from trio_arena.warfare.server import WarfareServer
from trio_arena.web.server import WebServer

HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    "Sec-WebSocket-Version": "13",
}


class Front:
    def __init__(self, context, port):
        self.context = context
        self.hall = context.hall
        self.port = port
        self.socket = partial(open_websocket, "127.0.0.1", port)

    async def request(self, path, method="GET", **headers):
        """Return the reply, with its `body`."""

        def ask():
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
            try:
                connection.request(method, path, headers=headers)
                reply = connection.getresponse()
                reply.body = reply.read()
                return reply
            finally:
                connection.close()

        return await trio.to_thread.run_sync(ask)

    async def json(self, path, status=200, method="GET", **headers):
        reply = await self.request(path, method, **headers)
        assert (reply.status, reply.headers["content-type"]) == (status, "application/json")
        return json.loads(reply.body)


@asynccontextmanager
async def open_front(store=None, **settings):
    async with memory_context(store, **settings) as context, background() as nursery:
        context = attrs.evolve(context, store=store)
        servers = [
            RoomsServer(context),
            TicTacToeServer(context),
            WarfareServer(context, forever=True),
        ]
        web = WebServer(context, {server.name: server for server in servers})
        yield Front(context, await nursery.start(serve, web, 0))


class Silent:
    def tell(self, seat, event):
        pass


async def seat(hall, game, *names, system="tictactoe", **terms):
    room = hall.open_room(game, RoomOptions(system=system, **terms))
    for name in names:
        room.sit(Occupant(name), Silent())
    await room.settle()
    return room


async def play(room, *actions):
    for action in actions:
        await room.seats[room.game.turn].act(action)
        await room.settle()


async def won_game(hall, winner="ann", **terms):
    room = await seat(hall, TicTacToe(), winner, "bob", **terms)
    await play(room, Move(1, 1), Move(2, 1), Move(1, 2), Move(2, 2), Move(1, 3))
    return room
