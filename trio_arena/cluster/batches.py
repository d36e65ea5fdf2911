"""Cutting a schedule into batches, so that each game counts once however often it is lost."""

import math
from collections.abc import Callable, Hashable, Iterable

import attrs

from trio_arena.contest.orders import Series

# Long enough to make Dask's round trip cheap, and short enough that little is lost with a worker.
_BATCH_SECONDS = 2.0
_SHORTEST_SECONDS = 0.2
_LARGEST_BATCH = 5000
_GROWTH = 8


@attrs.define(eq=False)
class Cursor:
    """How far one series has got. A place is an index into its numbers."""

    series: Series
    #: The first place that has not been given out.
    next: int = 0
    #: How many games took `_BATCH_SECONDS` lately.
    pace: float = 1
    #: For a series that is played in order: who has it, and how many of its games have counted.
    owner: Hashable | None = None
    counted: int = 0
    #: How often its game has broken down.
    failures: int = 0

    @property
    def left(self) -> int:
        return len(self.series.numbers) - self.next


@attrs.define(eq=False)
class Batch:
    cursor: Cursor
    places: range

    @property
    def series(self) -> Series:
        return self.cursor.series

    @property
    def numbers(self) -> list[int]:
        return list(self.series.numbers[self.places.start : self.places.stop])


class Batches:
    """The games that are still to be given out. A player is whatever plays one batch at a time."""

    def __init__(self, schedule: Iterable[Series]) -> None:
        self._untouched = dict.fromkeys(Cursor(series) for series in schedule if series.numbers)
        self._begun: dict[Cursor, None] = {}
        self._returned: list[Batch] = []
        self._last: dict[Hashable, Cursor] = {}
        self._left = sum(cursor.left for cursor in self._untouched)

    def waiting(self) -> Series | None:
        """Some series that has games left to give out."""
        for cursors in ([batch.cursor for batch in self._returned], self._begun, self._untouched):
            for cursor in cursors:
                return cursor.series
        return None

    def owners(self) -> set[Hashable]:
        """The players in the middle of a series that no other can go on with."""
        return {cursor.owner for cursor in self._begun if cursor.owner is not None}

    def give(
        self, player: Hashable, can_play: Callable[[Series], bool], players: int, *, new: bool
    ) -> Batch | None:
        """The next batch for one of so many `players`. Without `new`, only one that was lost."""
        last = self._last.get(player)
        if last in self._begun and last.owner is player:
            return self._cut(last, player, 1) if new else None
        for batch in self._returned:
            if can_play(batch.series):
                self._returned.remove(batch)
                return batch
        # Helping with another player's series means starting its bots again, so it comes last.
        for cursors in ([last] if last in self._begun else [], self._untouched, self._begun):
            for cursor in cursors if new else ():
                if cursor.owner is None and can_play(cursor.series):
                    return self._cut(cursor, player, players)
        return None

    def finish(self, batch: Batch, seconds: float) -> int:
        """Note a batch as played, and return how many of its first games have counted before."""
        cursor, size = batch.cursor, len(batch.places)
        cursor.pace = min(size * _BATCH_SECONDS / max(seconds, 1e-6), _GROWTH * cursor.pace)
        cursor.pace = min(max(cursor.pace, 1), _LARGEST_BATCH)
        if not cursor.series.in_order:
            return 0
        repeated = min(cursor.counted - batch.places.start, size)
        cursor.counted = max(cursor.counted, batch.places.stop)
        return repeated

    def take_back(self, batch: Batch) -> None:
        """A bot that learns has lost its memory with the batch, so its series starts again."""
        if batch.series.in_order:
            self._restart(batch.cursor)
        else:
            self._returned.append(batch)

    def drop(self, player: Hashable) -> None:
        """One of the `owners` has gone between two batches."""
        self._restart(self._last[player])

    def _restart(self, cursor: Cursor) -> None:
        self._left += cursor.next
        cursor.next, cursor.owner = 0, None
        self._begun[cursor] = None

    def _cut(self, cursor: Cursor, player: Hashable, players: int) -> Batch:
        # Batches shrink towards the end, so that the players finish together.
        share = max(self._left / (2 * players), cursor.pace * _SHORTEST_SECONDS / _BATCH_SECONDS)
        size = min(math.ceil(share), int(cursor.pace), cursor.left)
        batch = Batch(cursor, range(cursor.next, cursor.next + size))
        cursor.next += size
        cursor.owner = player if cursor.series.in_order else None
        self._left -= size
        self._last[player] = cursor
        self._untouched.pop(cursor, None)
        self._begun[cursor] = None
        if not cursor.left:
            del self._begun[cursor]
        return batch
