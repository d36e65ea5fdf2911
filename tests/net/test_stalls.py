import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.net.stalls import StallFreeClock


class Machine:
    """A clock on a machine whose time the test moves, driven as trio's loop drives it."""

    def __init__(self):
        self.now = 0.0
        self.clock = StallFreeClock(lambda: self.now)

    def sleep_toward(self, deadline, late=0.0):
        self.now += max(0, self.clock.deadline_to_sleep_time(deadline)) + late
        return self.clock.current_time()


def test_time_asleep_and_small_delays_count_in_full():
    machine = Machine()
    while machine.sleep_toward(300, late=0.01) < 300:
        pass
    assert machine.clock.current_time() == machine.now == pytest.approx(300, abs=0.02)


@given(deadline=st.floats(0.001, 10), stall=st.floats(0.11, 1e6))
def test_no_deadline_passes_in_a_stall(deadline, stall):
    machine = Machine()
    assert machine.sleep_toward(deadline, late=stall) < deadline


def test_a_stall_in_a_task_is_left_out_and_time_goes_on_after_it():
    machine = Machine()
    before = machine.sleep_toward(math.inf)
    machine.now += 0.15
    assert machine.clock.current_time() == pytest.approx(before)
    machine.now += 0.05
    assert machine.clock.current_time() == pytest.approx(before + 0.05)
