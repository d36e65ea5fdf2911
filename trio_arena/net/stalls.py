"""Keeping time in which the server did not run out of every deadline.

A process stalls when it is stopped, swapped out, suspended, or held up by one long call. Meanwhile
its clients' messages wait in their sockets, and nobody can be blamed for being late.
"""

import sys
import time
from collections.abc import Callable

import trio

# The clock is read at least this often, so that a stall can be told from a sleep.
_TICK_SECONDS = 0.1
# A reading that comes this much later than planned follows a stall.
_LATE_SECONDS = 0.1
# One turn of the event loop finds the sockets that are ready, and the next has surely read them.
_TURNS_TO_READ = 2


class StallFreeClock(trio.abc.Clock):
    """A clock for `trio.run` that stands still during a stall, and so postpones every deadline.

    It leaves out the whole gap between two readings, so it errs on the players' side by up to a
    tick, and no deadline passes before the sockets have been polled again.
    """

    def __init__(self, source: Callable[[], float] = time.perf_counter) -> None:
        self._source = source
        self._last_reading = source()
        self._longest_gap = _LATE_SECONDS
        self._left_out = 0.0

    def start_clock(self) -> None:
        pass

    def current_time(self) -> float:
        reading = self._source()
        if reading - self._last_reading > self._longest_gap:
            self._left_out += reading - self._last_reading
        self._last_reading, self._longest_gap = reading, _LATE_SECONDS
        return reading - self._left_out

    def deadline_to_sleep_time(self, deadline: float) -> float:
        seconds = deadline - self.current_time()
        if seconds > _TICK_SECONDS:
            seconds = _TICK_SECONDS
        if seconds > 0:
            self._longest_gap += seconds
        return seconds


class StallMeter:
    """Measures what trio's clock leaves out, for times that are stored as times of day."""

    def __init__(self) -> None:
        self._lead = time.time() - trio.current_time()

    def read(self) -> float:
        """The seconds of stalls since the last reading."""
        before, self._lead = self._lead, time.time() - trio.current_time()
        return self._lead - before if self._lead - before > _LATE_SECONDS else 0


async def report_stalls(postpone: Callable[[float], None]) -> None:
    """Call `postpone` with the length of each stall that the clock of this `trio.run` counts.

    This is for a server inside somebody else's program, whose clock we cannot choose.
    """
    # Importing `trio.testing` imports pytest too, if it is there, which doubles a command's start.
    mock_clock = getattr(sys.modules.get("trio.testing"), "MockClock", StallFreeClock)
    if isinstance(trio.lowlevel.current_clock(), (StallFreeClock, mock_clock)):
        return
    last = trio.current_time()
    while True:
        await trio.sleep_until(last + _TICK_SECONDS)
        gap = trio.current_time() - last
        last += gap
        if gap > _TICK_SECONDS + _LATE_SECONDS:
            postpone(gap)


async def let_input_in() -> None:
    """Call before judging a deadline, so that what is already in a socket counts as in time."""
    for _ in range(_TURNS_TO_READ):
        await trio.lowlevel.checkpoint()
