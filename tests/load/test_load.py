import json
import math
from random import Random

import pytest
import trio

from tests.memory import memory_context, serve_in_memory
from tests.tournament.relay import open_relay
from trio_arena.games.battleships.board import Board, Shot
from trio_arena.load import rooms, tictactoe, tournament
from trio_arena.load.meter import Meter
from trio_arena.load.run import generate
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.limits import CLIENT_LIMITS
from trio_arena.net.stream import DirectStream
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.net.websocket import over_websocket
from trio_arena.rooms import server as rooms_server
from trio_arena.tictactoe.server import TicTacToeServer


def freeze(monkeypatch, begins, ends):
    """Have the servers handle no input for a time."""

    async def read(self, *most, real=DirectStream.read):
        data = await real(self, *most)
        if self.cap < CLIENT_LIMITS.backlog_bytes and begins <= trio.current_time() < ends:
            await trio.sleep_until(ends)
        return data

    monkeypatch.setattr(DirectStream, "read", read)


async def measure(driver, listener, *, tables=3, players=2, seed=1):
    async def dial():
        return listener.connect()

    return await generate(
        driver, dial, "arena", tables=tables, players=players, seconds=2, rate=100, rng=Random(seed)
    )


async def load(driver, server, transport):
    async with memory_context() as context, background() as nursery:
        return await measure(driver, serve_in_memory(nursery, context, server(context), transport))


async def test_moves_are_paced_over_all_the_tables(autojump_clock):
    summary = await load(tictactoe.drive, TicTacToeServer, over_tcp(JsonObjects))
    assert (summary.errors, summary.moves) == (0, pytest.approx(200, abs=1))
    assert summary.games_finished >= 200 // 9 - 3


async def test_a_stall_counts_against_every_move_that_it_held_up(autojump_clock, monkeypatch):
    freeze(monkeypatch, 0.5, 1.5)
    summary = await load(tictactoe.drive, TicTacToeServer, over_tcp(JsonObjects))
    assert (summary.errors, summary.moves) == (0, pytest.approx(200, abs=1))
    assert summary.latency_ms["p90"] == pytest.approx(800, rel=0.05)


async def test_a_server_that_hangs_near_the_end_is_caught(autojump_clock, monkeypatch):
    freeze(monkeypatch, 1.9, math.inf)
    summary = await load(tictactoe.drive, TicTacToeServer, over_tcp(JsonObjects))
    assert summary.causes == {"no reply in time": 3}


async def test_a_relay_that_hangs_is_caught(autojump_clock, monkeypatch):
    freeze(monkeypatch, 1.9, math.inf)
    async with open_relay(players=4, once=False) as relay:
        summary = await measure(tournament.drive, relay, tables=1, players=4)
    assert summary.causes == {"no reply in time": 1}


async def test_a_relay_is_left_ready_for_the_next_run(autojump_clock):
    async with open_relay(players=4, once=False) as relay:
        for seed in range(3):
            summary = await measure(tournament.drive, relay, tables=1, players=4, seed=seed)
            assert (summary.causes, summary.moves) == ({}, pytest.approx(200, abs=1))


async def test_a_relay_that_waits_for_more_players_is_named(autojump_clock):
    async with open_relay(players=4, once=False) as relay:
        summary = await measure(tournament.drive, relay, tables=1)
    assert list(summary.causes) == ["no game began; the server must start with 2 players"]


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
    meter = Meter(1, None)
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
