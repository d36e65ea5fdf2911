"""Two players who play random tic-tac-toe, game after game."""

from collections.abc import Sequence

import trio

from trio_arena.games.tictactoe.rules import MARKS, TicTacToe
from trio_arena.load.meter import REPLY_SECONDS, expect
from trio_arena.load.run import LoadGroup
from trio_arena.net.connection import Connection
from trio_arena.net.framing import Lines
from trio_arena.net.tcp import wrap_stream
from trio_arena.tictactoe import wire

#: Whether everybody joins one game or tournament.
ONE_GROUP = False


async def drive(table: LoadGroup) -> None:
    word = f"load-{table.rng.getrandbits(64):x}"
    async with (
        wrap_stream(await table.dial(), Lines) as one,
        wrap_stream(await table.dial(), Lines) as other,
    ):
        with trio.fail_after(REPLY_SECONDS):
            for player in (one, other):
                player.send(wire.encode_request(wire.Hello("load", room=word)))
                await _hear(player, "waiting")
        while True:
            await _play(table, [one, other])
            for player in (one, other):
                player.send(wire.encode_continue(True))


async def _play(table: LoadGroup, players: list[Connection]) -> None:
    game = TicTacToe()
    with trio.fail_after(REPLY_SECONDS):
        marks = tuple([(await _hear(player, "matched")).mark for player in players])
        if marks != MARKS:
            expect(marks[::-1], MARKS, "the marks")
            players.reverse()
        await _hear_position(players, game)
    table.seated()
    seat = 0
    while game.result is None:
        move = table.rng.choice(game.legal_actions(game.view(seat)))
        game.apply(seat, move)
        async with table.meter.move():
            players[seat].send(wire.encode_request(move))
            await _hear_position(players, game)
        seat = 1 - seat
    table.meter.games += 1


async def _hear_position(players: Sequence[Connection], game: TicTacToe) -> None:
    for seat, player in enumerate(players):
        if game.result is None:
            board = (await _hear(player, "play" if seat == game.turn else "opponent")).board
        else:
            board = (await _hear(player, wire.RESULTS[game.result.verdict(seat)])).final_board
        expect(board, game.board, "the board")


async def _hear(player: Connection, status: str) -> wire.Reply:
    reply = wire.decode_reply(await player.receive())
    expect(reply.error_type or reply.status, status, "the status")
    return reply
