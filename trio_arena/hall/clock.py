"""A room's deadlines, and the result that each one gives when it passes."""

import math
from typing import NamedTuple

from trio_arena.engine.game import Result

#: The result of a room in which nothing was played. It is not stored.
CANCELLED = Result(None, "cancelled", aborted=True)
ABANDONED = Result(None, "abandoned", aborted=True)
FAILED = Result(None, "failed", aborted=True)
IDLE = Result(None, "idle", aborted=True)


class Loss(NamedTuple):
    """A deadline that one seat has missed. The session says what that does to the game."""

    seat: int
    reason: str


class Clock:
    """Pure bookkeeping: the room gives it the times, and sleeps until `deadline()`."""

    __slots__ = ("away", "expires", "turn_ends")

    def __init__(self) -> None:
        self.turn_ends = math.inf
        #: When the room is given up, whoever is to move.
        self.expires = math.inf
        #: For each seat whose player is away, when their grace runs out.
        self.away: dict[int, float] = {}

    def deadline(self) -> float:
        soonest = self.turn_ends if self.turn_ends < self.expires else self.expires
        return min(soonest, self._grace_ends()) if self.away else soonest

    def verdict(self, turn: int | None) -> Result | Loss:
        """The result once `deadline()` has passed."""
        deadline = self.deadline()
        if len(self.away) > 1 or deadline == self._grace_ends():
            return self.absence()
        if deadline == self.turn_ends and turn is not None:
            return Loss(turn, "timeout")
        return IDLE

    def absence(self) -> Result | Loss:
        """The result of a game that ends while someone is away."""
        return ABANDONED if len(self.away) > 1 else Loss(next(iter(self.away)), "absent")

    def postpone(self, seconds: float) -> None:
        self.turn_ends += seconds
        self.expires += seconds
        self.away = {seat: until + seconds for seat, until in self.away.items()}

    def _grace_ends(self) -> float:
        # While both are away nobody can win, so the game waits for the later of the two.
        return max(self.away.values()) if self.away else math.inf
