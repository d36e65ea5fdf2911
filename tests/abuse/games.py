"""One scripted game for each server, with every reply checked.

Each is a function of the arena and of `move`, an async context manager that is entered for every
move once the players are seated. Whoever supplies it can pace the game, time it, or walk out.
"""

import json
import secrets
import socket
from contextlib import AsyncExitStack
from functools import partial

from tests.abuse.arena import HOST
from tests.rooms.players import LENGTHS, SHIP_CELLS, WATER, Lobby, shoot
from tests.tournament.relay import Player
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_tcp
from trio_arena.net.websocket import open_websocket


async def _until(connection, wanted):
    """Read up to the message that holds `wanted`. Raises `Closed` if there is none."""
    while wanted.encode() not in (message := await connection.receive()):
        assert b"error" not in message, message


def _send(connection, **fields):
    connection.send(json.dumps(fields).encode())


async def _connect(stack, arena, server):
    return await stack.enter_async_context(open_tcp(HOST, arena.ports[server], Lines))


async def rooms(arena, move):
    """Second drops once and resumes, while the fleets are placed."""
    async with background() as nursery:
        lobby = Lobby(partial(arena.dial, "rooms"), nursery)
        first, second = await lobby.seated()
        second.stream.socket.shutdown(socket.SHUT_RDWR)
        await first.expect("wait")
        second = await lobby.resume(second)
        await second.expect("state", "wait")
        for x in range(len(LENGTHS)):
            for mover, other in ((first, second), (second, first)):
                async with move():
                    assert (await mover.ask("place", x=x, y=0, direction="right"))[0] == "placed"
                    await other.next()
        for hit, miss in zip(SHIP_CELLS[:-1], WATER, strict=False):
            for shooter, target, cell in ((first, second, hit), (second, first, miss)):
                async with move():
                    outcome, _ = await shoot(shooter, target, cell)
                    assert outcome["hit"] == (cell == hit)
        assert (await shoot(first, second, SHIP_CELLS[-1]))[1] == "lose"
        await first.expect("win", "closed")


async def rooms_given_up(arena, move):
    async with background() as nursery:
        first, second = await Lobby(partial(arena.dial, "rooms"), nursery).seated()
        async with move():
            first.send("exit")
            await second.expect("win", "closed")


async def rooms_against_a_bot(arena, move):
    async with background() as nursery:
        ann = await Lobby(partial(arena.dial, "rooms"), nursery).connect()
        await ann.ask("create-room", bot="best")
        await ann.expect("place")
        for x in range(len(LENGTHS)):
            async with move():
                await ann.ask("place", x=x, y=0, direction="right")
                await ann.next()
        for x, y in WATER[:10]:
            async with move():
                await ann.ask("shoot", x=x, y=y)
                await ann.expect("shoot")
        assert await ann.ask("exit") == ("closed", None)


async def tictactoe(arena, move):
    """X is on the TCP port, and O comes through the web front."""
    word = secrets.token_hex(8)
    async with AsyncExitStack() as stack:
        mover = await _connect(stack, arena, "tictactoe")
        browser = open_websocket(HOST, arena.ports["web"], "/ws/tictactoe")
        other = await stack.enter_async_context(browser)
        for connection in (mover, other):
            _send(connection, my_name="ann", room=word)
            await _until(connection, "waiting")
        await _until(mover, '"play"')
        cells = [(1, 1), (1, 2), (1, 3), (2, 2), (2, 1), (2, 3), (3, 2), (3, 1), (3, 3)]
        for line, column in cells:
            async with move():
                _send(mover, line=line, column=column)
                await _until(other, "draw" if (line, column) == cells[-1] else '"play"')
            mover, other = other, mover


async def connect_four(arena, move):
    word = secrets.token_hex(8)
    async with AsyncExitStack() as stack:
        pair = [await _connect(stack, arena, "game") for _ in range(2)]
        for connection in pair:
            _send(connection, type="hello", room=word, games=1)
        seats = {json.loads(await each.receive())["seat"]: each for each in pair}
        await _until(seats[0], '"turn"')
        for number in range(7):
            async with move():
                _send(seats[number % 2], column=1 + number % 2)
                await _until(seats[1 - number % 2], '"loss"' if number == 6 else '"turn"')


async def warfare(arena, move):
    """There is one common game, so only one of these can run at a time."""
    names = [secrets.token_hex(4) for _ in range(8)]
    async with AsyncExitStack() as stack:
        fighters = [await _connect(stack, arena, "warfare") for _ in names]
        for name, fighter in zip(names, fighters, strict=True):
            fighter.send(f"login {name}".encode())
            await _until(fighter, "successfully")
        for name, victim in zip(names[1:], fighters[1:], strict=True):
            async with move():
                fighters[0].send(f"shoot {name}".encode())
                await _until(victim, f"{name} is dead")
        await _until(fighters[0], f"winner: {names[0]}")


async def tournament(arena, move):
    """Of two players. Only one of these can run at a time."""
    async with await arena.dial("tournament") as one, await arena.dial("tournament") as two:
        mover, other = [await Player.join(stream, secrets.token_hex(4)) for stream in (one, two)]
        pairing, _ = await mover.file(), await other.file()
        if pairing.white != mover.name:
            mover, other = other, mover
        file = pairing.opening("MOVE: 0")
        for number in range(1, 9):
            async with move():
                await mover.send(bytes(file))
                assert await other.file() == file
            file = file.reply(f"MOVE: {number}", done=number == 7, score=1)
            mover, other = other, mover
        assert await mover.final_scores() == {mover.name: 0, other.name: 3}


#: Any number of each of these can run at once.
SIDE_BY_SIDE = (rooms, tictactoe, connect_four)
ONE_AT_A_TIME = (rooms_against_a_bot, warfare, tournament)
