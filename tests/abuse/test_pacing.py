"""Input that costs much and makes few messages is paced by its bytes."""

import pytest
import trio

from tests.abuse.abuses import FLOODS
from tests.memory import memory_context, serve_in_memory
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.limits import KIB, Limits
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.net.websocket import over_websocket
from trio_arena.rooms.server import RoomsServer
from trio_arena.tictactoe.server import TicTacToeServer

RATE = 16 * KIB


@pytest.mark.parametrize(
    ("kind", "server", "transport", "answer"),
    [
        ("junk", TicTacToeServer, over_tcp(JsonObjects), b"INVALID_FORMAT"),
        ("pings", RoomsServer, over_websocket("/ws"), b"\x8a\x00"),
    ],
    ids=["junk", "pings"],
)
async def test_a_flood_is_read_at_the_set_rate(autojump_clock, kind, server, transport, answer):
    _, opening, message = FLOODS[kind]
    async with (
        memory_context(limits=Limits(bytes_per_second=RATE)) as context,
        background() as nursery,
    ):
        stream = serve_in_memory(nursery, context, server(context), transport).connect()
        await stream.send_all(opening)
        await stream.receive_some()
        await stream.send_all(message * (10 * RATE // len(message)))
        await trio.sleep(2)
        answered = (await stream.receive_some()).count(answer)
    assert answered * len(message) == pytest.approx(2 * RATE, rel=0.15)
