"""Which workers can run what, and whose fault it is when something does not start.

A missing compiler is plainly the machine's fault. A bot that dies before its first answer may
lack a library on that one machine, or be broken. So it is blamed only once it has been tried on
every worker, and has started on none.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from trio_arena.cluster.messages import WHOLE_JOB

W = TypeVar("W", bound=Hashable)


class Fitness(Generic[W]):
    """A need is a string that stands for a bot, a program or `WHOLE_JOB`."""

    def __init__(self) -> None:
        self._lacking = defaultdict[str, dict[W, str]](dict)
        self._doubted = defaultdict[str, dict[W, str]](dict)
        self._proven = defaultdict[str, set[W]](set)

    def note_lack(self, worker: W, need: str, reason: str) -> None:
        self._lacking[need][worker] = reason

    def note_success(self, worker: W, need: str) -> None:
        self._proven[need].add(worker)
        self._doubted[need].pop(worker, None)

    def has_started(self, worker: W, need: str) -> bool:
        return worker in self._proven[need]

    def excuses(self, worker: W, need: str, reason: str, present: Iterable[W]) -> bool:
        """Note that something did not start, and say whether the worker may be to blame."""
        if self.has_started(worker, need):
            return False
        self._doubted[need][worker] = reason
        return not self._is_broken(need, present)

    def obstacle(self, worker: W, needs: Iterable[str], present: Iterable[W]) -> str:
        """Why `worker` is not to be given a task with these needs, or "" if it may be."""
        for need in (WHOLE_JOB, *needs):
            if reason := self._lacking[need].get(worker):
                return reason
            if (reason := self._doubted[need].get(worker)) and not self._is_broken(need, present):
                return reason
        return ""

    def _is_broken(self, need: str, present: Iterable[W]) -> bool:
        if self._proven[need]:
            return False
        tried = {*self._doubted[need], *self._lacking[need], *self._lacking[WHOLE_JOB]}
        if self._proven[WHOLE_JOB]:
            tried.update(self._doubted[WHOLE_JOB])
        return tried.issuperset(present)
