"""The clock for a build, which charges it for its own work and sleep, and not for a busy host."""

import time
from collections.abc import Callable
from typing import Protocol

from trio_arena.failures import HostFault

# However busy the machine is, a build ends after this many times its limit.
_BACKSTOP_FACTOR = 10
# Of a longer time between two looks, the rest was a stall of ours or of the whole machine.
_LONGEST_STEP = 1


class Usage(Protocol):
    """What the clock needs of a `ProcessTree`."""

    def processor_seconds(self) -> float: ...

    def waits(self) -> dict[int, float]: ...


class BuildClock:
    """A wall clock, less the time that the build waited for a core.

    A build is many short processes, so their waits are added up at each look. Waiting is forgiven
    only down to the processor time used, or a build could earn time by crowding itself.
    """

    def __init__(self, seconds: float, usage: Usage, now: Callable[[], float] = time.monotonic):
        self._seconds, self._usage, self._now = seconds, usage, now
        self._last = now()
        self._running = self._waited = self._used = self._counted = 0.0
        self._waits: dict[int, float] = {}

    def has_run_out(self) -> bool:
        """Take a look at the build. Raises `HostFault` if it has had too little of the machine."""
        now, waits = self._now(), self._usage.waits()
        self._running += min(now - self._last, _LONGEST_STEP)
        self._waited += max(
            (t - self._waits.get(thread, 0) for thread, t in waits.items()), default=0
        )
        counted = self._usage.processor_seconds()
        self._used += max(counted - self._counted, 0)  # a process that ends may take its time along
        self._last, self._waits, self._counted = now, waits, counted
        if min(self._running, max(self._running - self._waited, self._used)) > self._seconds:
            return True
        if self._running > _BACKSTOP_FACTOR * self._seconds:
            raise HostFault("this machine is too busy to finish a build; give it less other work")
        return False
