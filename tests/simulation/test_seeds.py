"""The seeds that CI runs."""

import os

import pytest

from tests.processes import ROOT
from tests.simulation import duel
from tests.simulation.client import FAULTS, MISHAPS
from tests.simulation.seeds import SYSTEMS, complaint, simulate

#: More are run only if these leave something below unreached.
SEEDS = 60
_MOST_SEEDS = 4800

_ANY_SERVER = (*FAULTS, *MISHAPS, "ends played", "closes too_long")
#: What each system's seeds must reach, or else they prove less than they seem to.
REACHED = {
    "rooms": (*_ANY_SERVER, "resume", "recovery", "ends absent", "ends timeout", "ends failed"),
    "tictactoe": (*_ANY_SERVER, "ends left", "closes backlog", "closes full", "closes idle"),
    "warfare": (*_ANY_SERVER, "ends idle", "closes stopping"),
    "tournament": (*_ANY_SERVER, "ends absent", "ends timeout", "ends move limit"),
    "custom": (
        *_ANY_SERVER,
        "ends spoke out of turn",
        "ends no answer",
        "resume",
        "recovery",
        "rematch",
        "forfeited",
        "unseated",
    ),
    "p2p": (*duel.FAULTS, "stall", "ends played", "ends given up"),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_no_fault_breaks_a_rule(system):
    unseen = {f"{system}: {kind}" for kind in REACHED[system]}
    for seed in range(SYSTEMS.index(system), _MOST_SEEDS, len(SYSTEMS)):
        if seed >= SEEDS and not unseen:
            break
        trace = simulate(seed)
        assert not trace.breaches, complaint(seed, trace)
        unseen.difference_update(+trace.tally)
    assert not unseen


def test_one_seed_gives_one_trace_in_any_process(processes):
    here = [f"{seed} {simulate(seed).digest()}" for seed in reversed(range(6))][::-1]
    assert len({line.split()[1] for line in here}) == len(here)
    for hash_seed in ("1", "2"):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        flags = ("--seeds", "0:6", "--digests")
        there = processes.run("tests.simulation", *flags, cwd=ROOT, env=environment)
        assert there.stdout.splitlines() == here
