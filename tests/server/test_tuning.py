import gc
import subprocess
import sys
import weakref

import trio

from tests.net.test_websocket import FINAL, TEXT, frame, serving, upgraded
from trio_arena.net.connection import Ending
from trio_arena.net.supervisor import ConnectionSupervisor
from trio_arena.net.websocket.server import ServerWebSocket
from trio_arena.server.tuning import collect_after_closings


def test_a_tuned_interpreter_still_frees_cycles():
    program = """
import sys
from trio_arena.server.tuning import tune_for_serving

tune_for_serving()
before = most = sys.getallocatedblocks()
for number in range(500_000):
    cycle = []
    cycle.append(cycle)
    if number % 1000 == 0:
        most = max(most, sys.getallocatedblocks())
print(most - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 50_000


async def test_a_closed_websocket_is_freed_without_the_collector(autojump_clock):
    def alive():
        return sum(type(each) is ServerWebSocket for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        async with serving() as (listener, _):
            before, stream = alive(), await upgraded(listener)
            await stream.send_all(frame(FINAL | TEXT, b"hi"))
            await trio.sleep(25)
            assert alive() == before + 1
            await stream.aclose()
            await trio.sleep(1)
            assert alive() == before
    finally:
        gc.enable()


async def test_old_cycles_are_freed_once_many_connections_have_closed(autojump_clock, nursery):
    supervisor, garbage = ConnectionSupervisor(10_000), ConnectionSupervisor(0)
    garbage.itself, watched = garbage, weakref.ref(garbage)
    supervisor.connections["web"] = 2000
    nursery.start_soon(collect_after_closings, supervisor)
    gc.disable()
    try:
        del garbage
        for closed, freed in ((3999, False), (4000, True)):
            supervisor.endings["web", Ending.DONE] = closed
            await trio.sleep(60)
            assert (watched() is None) == freed
    finally:
        gc.enable()
