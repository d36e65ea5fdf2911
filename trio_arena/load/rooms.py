"""Two players who play random Battleships, on new connections for each game."""

from collections.abc import Sequence

import attrs
import trio

from trio_arena.games.battleships.game import Battleships, Place, Shoot
from trio_arena.games.battleships.grid import CELLS
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import ROOMS
from trio_arena.load.meter import REPLY_SECONDS, expect
from trio_arena.load.run import LoadGroup
from trio_arena.net.connection import Connection
from trio_arena.net.limits import CLIENT_LIMITS
from trio_arena.net.websocket import wrap_websocket
from trio_arena.rooms import wire

#: Whether everybody joins one game or tournament.
ONE_GROUP = False

_LIMITS = attrs.evolve(CLIENT_LIMITS, hello_seconds=REPLY_SECONDS)


async def drive(table: LoadGroup) -> None:
    while True:
        async with (
            wrap_websocket(await table.dial(), table.host, wire.PATH, _LIMITS) as first,
            wrap_websocket(await table.dial(), table.host, wire.PATH, _LIMITS) as second,
        ):
            try:
                await _meet(first, second)
                table.seated()
                game = Battleships(ROOMS)
                await _place(table, (first, second), game)
                await _shoot(table, (first, second), game)
                table.meter.games += 1
            finally:
                first.send(wire.encode_request(wire.Exit()))  # or the room would wait for us


async def _meet(first: Connection, second: Connection) -> None:
    with trio.fail_after(REPLY_SECONDS):
        for player in (first, second):
            await _hear(player, "register")
        first.send(wire.encode_request(wire.CreateRoom("load", private=True)))
        code = (await _hear(first, "wait")).get("id")
        second.send(wire.encode_request(wire.JoinRoom(str(code), "load")))
        await _hear(second, "wait")
        await _hear(first, "place")


async def _place(table: LoadGroup, players: Sequence[Connection], game: Battleships) -> None:
    for ships in zip(*(random_fleet(ROOMS, table.rng) for _ in players), strict=True):
        for seat, ship in enumerate(ships):
            game.apply(seat, Place(ship))
            async with table.meter.move():
                players[seat].send(wire.encode_request(wire.PlaceShip.of(ship)))
                expect(await _hear(players[seat], "placed"), wire.ship_args(ship), "the ship")
                prompt = await _hear(players[1 - seat], "place" if game.placing else "shoot")
                expect(prompt.get("length"), game.boards[1 - seat].next_length, "the length")


async def _shoot(table: LoadGroup, players: Sequence[Connection], game: Battleships) -> None:
    for cells in zip(*(table.rng.sample(CELLS, len(CELLS)) for _ in players), strict=True):
        for seat, cell in enumerate(cells):
            game.apply(seat, Shoot(*cell))
            shot = wire.shot_args(game.boards[1 - seat].shots[-1])
            async with table.meter.move():
                players[seat].send(wire.encode_request(Shoot(*cell)))
                expect(await _hear(players[seat], "shoot-outcome"), shot, "the outcome")
                told = await _hear(players[1 - seat], "lose" if game.result else "shoot")
                expect(told, shot, "the opponent's shot")
                if game.result is not None:
                    await _hear(players[seat], "win")
            if game.result is not None:
                return


async def _hear(player: Connection, action: str) -> wire.Args:
    reply = wire.decode_reply(await player.receive())
    expect(reply.message if reply.action == "retry" else reply.action, action, "the reply")
    return reply.args or {}
