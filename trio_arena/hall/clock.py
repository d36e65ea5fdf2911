"""A room's deadlines, and the result that each one gives when it passes."""

import math
from collections.abc import Collection
from typing import NamedTuple

from trio_arena.engine.game import Result

#: The result of a room in which nothing was played. It is not stored.
CANCELLED = Result(None, "cancelled", aborted=True)
ABANDONED = Result(None, "abandoned", aborted=True)
FAILED = Result(None, "failed", aborted=True)
IDLE = Result(None, "idle", aborted=True)


class Loss(NamedTuple):
    """A deadline that some seats have missed. The session says what that does to the game."""

    seats: tuple[int, ...]
    reason: str


class Clock:
    """Pure bookkeeping: the room gives it the times, and sleeps until `deadline()`."""

    __slots__ = ("away", "expires", "playing", "turn_ends")

    def __init__(self) -> None:
        #: The seats whose players have neither forfeited nor gone for good.
        self.playing: tuple[int, ...] = (0, 1)
        self.turn_ends = math.inf
        #: When the room is given up, whoever is to move.
        self.expires = math.inf
        #: For each seat whose player is away, when their grace runs out.
        self.away: dict[int, float] = {}

    def deadline(self) -> float:
        soonest = self.turn_ends if self.turn_ends < self.expires else self.expires
        return min(soonest, self._grace_ends()) if self.away else soonest

    def verdict(self, due: tuple[int, ...] | None) -> Result | Loss:
        """What follows once `deadline()` has passed. `due` is None in a game without turns."""
        deadline = self.deadline()
        if self._all_away():
            return ABANDONED
        if deadline == self._grace_ends():
            return Loss(tuple(s for s, until in self.away.items() if until == deadline), "absent")
        if deadline == self.turn_ends and due is not None:
            self.turn_ends = math.inf  # until the moves that are made for them begin a new turn
            return Loss(due, "timeout")
        return IDLE

    def absence(self, seat: int) -> Result | Loss:
        """What follows when the player in `seat` comes back too late."""
        return ABANDONED if self._all_away() and len(self.playing) == 2 else Loss((seat,), "absent")

    def retire(self, seats: Collection[int]) -> None:
        """Stop waiting for these seats, in a game that goes on without their players."""
        self.playing = tuple(seat for seat in self.playing if seat not in seats)
        self.away = {seat: until for seat, until in self.away.items() if seat not in seats}

    def close_up(self, freed: int) -> None:
        """A seat of a waiting room is freed, and those after it move up."""
        self.away = {s - (s > freed): until for s, until in self.away.items() if s != freed}

    def postpone(self, seconds: float) -> None:
        self.turn_ends += seconds
        self.expires += seconds
        for seat in self.away:
            self.away[seat] += seconds

    def _all_away(self) -> bool:
        return len(self.away) >= max(len(self.playing), 2)

    def _grace_ends(self) -> float:
        # While all are away nobody can win, so the game waits for the last of them.
        return (max if self._all_away() else min)(self.away.values(), default=math.inf)
