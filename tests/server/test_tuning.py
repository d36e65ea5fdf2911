import gc
import subprocess
import sys

import trio

from tests.net.test_websocket import FINAL, TEXT, frame, serving, upgraded
from trio_arena.net.websocket.server import ServerWebSocket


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
