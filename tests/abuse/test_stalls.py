"""Real servers that are stopped for longer than their clocks, or whose output nobody reads."""

import os
import re
import signal
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import partial
from types import SimpleNamespace

import pytest
import trio

from tests.abuse import games
from tests.abuse.abuses import play_through
from tests.abuse.arena import HOST, Arena
from tests.processes import PATIENCE, require
from tests.rooms.players import Lobby
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_tcp

# Long enough that a loaded machine does not lose the test's own moves on time.
TURN_SECONDS = 4
STALL_SECONDS = 5
OWN_PROGRAM = f"""
import sys, trio
from trio_arena.tournament import Server

async def main():
    async with trio.open_nursery() as nursery:
        port = await nursery.start(Server(0, players=2, turn_seconds={TURN_SECONDS}).run)
        print(f"listening on localhost:{{port}}", file=sys.stderr)

trio.run(main)
"""


@pytest.fixture(autouse=True)
def linux():
    require(Arena.CAN_RUN, "the server is stopped and watched by Linux's means")


@asynccontextmanager
async def stopped(pid, moves):
    """Stop the process for a while. The block's moves are made "during" or "after" that."""

    async def go_on():
        try:
            await trio.sleep(STALL_SECONDS)
        finally:
            os.kill(pid, signal.SIGCONT)

    os.kill(pid, signal.SIGSTOP)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(go_on)
        if moves == "after":
            await trio.sleep(STALL_SECONDS + 0.3)
        yield


@pytest.mark.parametrize("moves", ["during", "after"])
async def test_a_stopped_server_charges_no_turn_and_no_ping(processes, data_folder, moves):
    arena = Arena(processes, data_folder, "--turn-seconds", TURN_SECONDS, "--limit=ping-seconds=2")
    ordeal = await play_through(arena, lambda arena: stopped(arena.pid, moves))
    assert len(ordeal.seconds) > 100
    assert not arena.failures


async def test_a_stopped_tournament_in_a_program_of_its_own_charges_no_turn(processes, tmp_path):
    (tmp_path / "own.py").write_text(OWN_PROGRAM)
    server, moves = processes.start("own", cwd=tmp_path), []
    port = server.port

    async def dial(_name):
        return await trio.open_tcp_stream(HOST, port)

    @asynccontextmanager
    async def move():
        moves.append(None)
        if len(moves) == 3:
            async with stopped(server.popen.pid, "after"):
                yield
        else:
            yield

    with trio.fail_after(PATIENCE):
        await games.tournament(SimpleNamespace(dial=dial), move)
    assert len(moves) == 8


async def test_a_stall_is_not_charged_after_a_crash_either(processes, data_folder):
    def start():
        server = processes.start("trio_arena.rooms", "--port=0", "--data", data_folder)
        return server, Lobby(partial(trio.open_tcp_stream, HOST, server.port), nursery)

    async with background() as nursery:
        server, lobby = start()
        first, _ = await lobby.seated()
        began = trio.current_time()
        async with stopped(server.popen.pid, "after"):
            await trio.sleep(2)  # for a heartbeat to be stored
        server.stop(signal.SIGKILL)
        ran = trio.current_time() - began - STALL_SECONDS
        first = await start()[1].resume(first)
        await first.expect("state", "place")
    assert first.last["seconds"] >= 300 - ran - 2


async def test_output_that_nobody_reads_stops_no_game_and_no_exit():
    import fcntl

    command = [sys.executable, "-m", "trio_arena.tictactoe", "--port=0", "--no-store", "-v"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:  # noqa: ASYNC220
        try:
            port = int(re.search(rb":(\d+)\n", server.stderr.readline())[1])
            room = fcntl.fcntl(server.stderr, fcntl.F_GETPIPE_SZ)
            with trio.fail_after(PATIENCE):
                async with open_tcp(HOST, port, Lines) as player:
                    player.send(b'{"my_name": "ann"}')
                    await player.receive()
                    for _ in range(room // 50):  # each is logged in over 100 bytes
                        player.send(b'{"line": 1, "column": 1}')
                        assert b"NOT_YOUR_TURN" in await player.receive()
            server.terminate()
            assert server.wait(PATIENCE) == 0
        finally:
            server.kill()
