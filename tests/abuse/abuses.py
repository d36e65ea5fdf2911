"""Three ways to mistreat a server, and the games that must go on meanwhile.

An abuse is an async context manager. It is in full swing for the length of its block.
"""

import resource
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import cycle, islice

import attrs
import trio

from tests.abuse import games
from tests.abuse.arena import SERVERS
from tests.processes import PATIENCE
from tests.simulation.carriers import WebSocket
from trio_arena.net.limits import KIB, MIB, make_room_for
from trio_arena.net.tasks import background

_HANDSHAKE = WebSocket().request
_MASK = b"\0\0\0\0"
_LIST_ROOMS = b'{"action":"ls-rooms"}'

#: For each kind of flood: the server, what is said first, and what is then said over and over.
FLOODS = {
    "room lists": (
        "rooms",
        _HANDSHAKE,
        bytes([0x81, 0x80 | len(_LIST_ROOMS)]) + _MASK + _LIST_ROOMS,
    ),
    "pings": ("rooms", _HANDSHAKE, b"\x89\x80" + _MASK),
    "empty fragments": ("rooms", _HANDSHAKE + b"\x01\x80" + _MASK, b"\x00\x80" + _MASK),
    "moves": ("tictactoe", b'{"my_name":"x","room":"x"}\n', b'{"line":1,"column":1}'),
    "junk": ("tictactoe", b'{"my_name":"x","room":"x"}\n', b"[]" * 2000 + b"\n"),
    "commands": ("warfare", b"", b"players\n"),
    "hellos": ("game", b"", b'{"type":"hello","room":"x"}\n'),
    "requests": ("web", b"", b"GET /api/live HTTP/1.1\r\nHost: arena\r\n\r\n"),
}
_LARGEST_FLOOD = 2000 * MIB


@asynccontextmanager
async def calm(arena):
    yield


@asynccontextmanager
async def flood(arena, kind):
    """One client writes as fast as it can and reads every reply. It comes back if it is closed."""
    server, opening, message = FLOODS[kind]
    block, sent, heard = message * (64 * KIB // len(message)), 0, trio.Event()

    async def read(stream):
        with suppress(trio.BrokenResourceError):
            async for _ in stream:
                heard.set()

    async def pour():
        nonlocal sent
        while sent < _LARGEST_FLOOD:
            async with await arena.dial(server) as stream, background() as nursery:
                nursery.start_soon(read, stream)
                with suppress(trio.BrokenResourceError):
                    await stream.send_all(opening)
                    if opening.startswith(_HANDSHAKE):
                        await heard.wait()
                    while sent < _LARGEST_FLOOD:
                        await stream.send_all(block)
                        sent += len(block)

    async with background() as nursery:
        nursery.start_soon(pour)
        await until(lambda: sent)
        yield


@asynccontextmanager
async def silence(arena, connections=1000):
    """Connections to every port, which never say a word."""
    before = arena.descriptors
    async with _held_open(arena, connections):
        await until(lambda: arena.descriptors >= before + connections)
        yield


@asynccontextmanager
async def exhaustion(arena):
    """The server's file limit is cut behind its back, so that `accept` really fails."""
    limits = resource.prlimit(arena.pid, resource.RLIMIT_NOFILE)
    cut = arena.descriptors + 20
    resource.prlimit(arena.pid, resource.RLIMIT_NOFILE, (cut, limits[1]))
    try:
        # Enough wait in line to take the place of every player who leaves.
        async with _held_open(arena, 2 * cut):
            await until(lambda: "cannot accept connections" in arena.process.stderr)
            yield
    finally:
        resource.prlimit(arena.pid, resource.RLIMIT_NOFILE, limits)


@asynccontextmanager
async def _held_open(arena, count):
    make_room_for(count + 1000)
    async with AsyncExitStack() as stack:
        for server in islice(cycle(SERVERS), count):
            await stack.enter_async_context(await arena.dial(server))
        yield


async def until(condition):
    with trio.fail_after(PATIENCE):
        while not condition():  # noqa: ASYNC110 - another process's state has no event
            await trio.sleep(0.02)


@attrs.frozen
class Ordeal:
    games: int
    #: How long each move took to reach the other player, quickest first.
    seconds: list[float]
    #: The share of one core that the server used.
    cpu: float


async def play_through(arena, abuse, *, copies=1, pace=0):
    """Seat a game on every server, then start `abuse`, and play each game to its end under it."""
    lineup = [*games.SIDE_BY_SIDE * copies, *games.ONE_AT_A_TIME]
    seconds, begun, playing = [], trio.Event(), len(lineup)

    async def play(game, task_status):
        nonlocal playing
        seated = task_status.started

        @asynccontextmanager
        async def move():
            nonlocal seated
            seated()
            seated = lambda: None  # noqa: E731
            await begun.wait()
            await trio.sleep(pace)
            began = trio.current_time()
            yield
            seconds.append(trio.current_time() - began)

        await game(arena, move)
        playing -= 1

    with trio.fail_after(2 * PATIENCE):
        async with background() as tables:
            for game in lineup:
                await tables.start(play, game)
            async with abuse(arena):
                began, cpu = trio.current_time(), arena.cpu_seconds
                begun.set()
                await until(lambda: not playing)
                cpu = (arena.cpu_seconds - cpu) / (trio.current_time() - began)
    return Ordeal(len(lineup), sorted(seconds), cpu)


ABUSES = {
    "nothing": calm,
    **{f"a flood of {kind}": partial(flood, kind=kind) for kind in FLOODS},
    "1,000 silent connections": silence,
    "no descriptors left": exhaustion,
}
