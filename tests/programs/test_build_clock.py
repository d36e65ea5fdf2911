from itertools import count

import pytest

from trio_arena.failures import HostFault
from trio_arena.programs.build_clock import BuildClock


class Build:
    """In each second it computes and waits for a core this much, in a process that is new."""

    def __init__(self, computes, waits):
        self.seconds, self._computes, self._waits = 0, computes, waits

    def processor_seconds(self):
        return self.seconds * self._computes

    def waits(self):
        return {self.seconds: self._waits}


def seconds_allowed(build, step=1):
    clock = BuildClock(10, build, lambda: build.seconds * step)
    for build.seconds in count(1):
        if clock.has_run_out():
            return build.seconds
    return None


@pytest.mark.parametrize(
    ("computes", "waits", "allowed"),
    [(0, 0, 11), (1, 0, 11), (0.25, 0.75, 41), (2, 1, 11)],
    ids=["asleep", "alone", "on a busy host", "crowding itself"],
)
def test_a_build_is_not_charged_for_the_time_that_others_hold_the_cores(computes, waits, allowed):
    assert seconds_allowed(Build(computes, waits)) == allowed


def test_a_stall_is_not_charged():
    assert seconds_allowed(Build(0, 0), step=600) == 11


def test_a_host_that_starves_a_build_is_at_fault():
    with pytest.raises(HostFault, match="too busy"):
        seconds_allowed(Build(0.01, 0.99))
