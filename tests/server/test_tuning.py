import subprocess
import sys

from trio_arena.server.tuning import next_threshold


def test_futile_collections_grow_rare():
    thresholds = [10_000]
    for _ in range(3):
        thresholds.append(next_threshold(thresholds[-1], freed=0, kept=500_000))
    assert thresholds == [10_000, 40_000, 160_000, 640_000]


def test_collections_on_request_cannot_turn_the_collector_off():
    assert next_threshold(1_000_000, freed=0, kept=500_000) == 1_000_000


def test_a_collection_that_finds_garbage_brings_the_next_one_near():
    assert next_threshold(500_000, freed=100_000, kept=500_000) == 25_000
    assert next_threshold(10_000, freed=5_000, kept=100) == 10_000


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
