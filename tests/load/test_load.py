import json
from random import Random

import pytest
import trio

from tests.memory import memory_venue, serve_in_memory
from trio_arena.games.battleships.board import Board, Shot
from trio_arena.load import rooms, tictactoe
from trio_arena.load.meter import Meter
from trio_arena.load.run import generate
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.net.websocket import over_websocket
from trio_arena.rooms import server as rooms_server
from trio_arena.tictactoe.server import TicTacToeServer


async def load(driver, server, transport):
    async with memory_venue() as venue, background() as nursery:
        listener = serve_in_memory(nursery, venue, server(venue), transport)

        async def dial():
            return listener.connect()

        return await generate(
            driver, dial, "arena", tables=3, players=2, seconds=2, rate=100, rng=Random(1)
        )


async def test_moves_are_paced_over_all_the_tables(autojump_clock):
    summary = await load(tictactoe.drive, TicTacToeServer, over_tcp(JsonObjects))
    assert (summary.errors, summary.moves) == (0, pytest.approx(200, abs=1))
    assert summary.games_finished >= 200 // 9 - 3


async def test_a_server_that_lies_about_a_hit_is_caught(autojump_clock, monkeypatch):
    class Lying(Board):
        def shoot(self, cell):
            super().shoot(cell)
            return Shot(*cell, "miss")

    def new_game(honest=rooms_server.new_game):
        game = honest()
        game.boards = [Lying(game.rules), Lying(game.rules)]
        return game

    monkeypatch.setattr(rooms_server, "new_game", new_game)
    summary = await load(rooms.drive, rooms_server.RoomsServer, over_websocket("/ws"))
    assert summary.errors
    assert all(cause.startswith("the outcome: expected") for cause in summary.causes)


async def test_percentiles_are_within_one_percent(mock_clock):
    meter = Meter(None)
    for milliseconds in range(1, 101):
        meter.moved(trio.current_time() - milliseconds / 1000)
    due = {"p50": 50, "p90": 90, "p99": 99, "max": 100}
    assert meter.summary().latency_ms == pytest.approx(due, rel=0.01)


@pytest.mark.parametrize("protocol", ["rooms", "tictactoe", "warfare", "tournament"])
def test_each_real_server_takes_a_load_with_no_error(processes, protocol):
    server = processes.start("trio_arena", "serve", "--only", protocol, f"--{protocol}-port", 0)
    flags = ["--port", server.port, "--games", 2, "--seconds", 2, "--json"]
    result = processes.run("trio_arena", "load", protocol, *flags)
    summary = json.loads(result.stdout)
    assert (result.code, summary["causes"]) == (0, {})
    assert summary["moves"] > 0
