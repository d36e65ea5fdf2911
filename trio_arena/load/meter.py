"""Pacing the moves of a run, and counting and timing them."""

import math
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import attrs
import trio

REPLY_SECONDS = 10.0

_SECONDS_TO_TAKE_A_SLOT = 0.0003

# Latencies are counted in buckets 1% wide, so a long run needs no more memory than a short one.
_BUCKET = math.log(1.01)
_PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}


class WrongReply(Exception):
    """The server said something that the rules or the protocol do not allow."""


def expect(came: object, due: object, what: str) -> None:
    if came != due:
        raise WrongReply(f"{what}: expected {due!r}, got {came!r}")


@attrs.frozen
class Summary:
    seconds: float
    moves: int
    moves_per_second: float
    games_finished: int
    #: From when a move was due until both players had their replies.
    latency_ms: dict[str, float]
    errors: int
    causes: dict[str, int]


class Meter:
    """Holds every move back until `run`, so that connecting is not part of the figures."""

    def __init__(self, tables: int, rate: float | None) -> None:
        self.games = 0
        self.errors = Counter[str]()
        self._interval = 1 / rate if rate else 0.0
        self._playing = tables
        self._seconds = self._next_slot = 0.0
        self._ends = math.inf
        self._started, self._finished = trio.Event(), trio.Event()
        self._buckets = Counter[int]()

    async def run(self, seconds: float) -> None:
        """Let moves be made for `seconds`, and wait until the last are answered or given up on."""
        lead_in = self._playing * _SECONDS_TO_TAKE_A_SLOT if self._interval else 0
        self._next_slot = trio.current_time() + lead_in
        self._seconds, self._ends = seconds, self._next_slot + seconds
        self._started.set()
        await trio.sleep_until(self._ends)
        with trio.move_on_after(2 * REPLY_SECONDS):
            await self._finished.wait()

    @property
    def over(self) -> bool:
        return max(self._next_slot, trio.current_time()) >= self._ends

    async def rest_if_over(self) -> None:
        """A table that is done keeps its connections, since closing them would delay the rest."""
        if self.over:
            self._playing -= 1
            if not self._playing:
                self._finished.set()
            await trio.sleep_forever()

    async def next_slot(self) -> float | None:
        """Wait until a move may be made, and return when it was due, or None if the run is over.

        A slot that was missed stays due, so a stall counts against every move that it held up.
        """
        if not self._started.is_set():
            await self._started.wait()
        if self.over:
            return None
        if not self._interval:
            return trio.current_time()
        due = self._next_slot
        self._next_slot += self._interval
        await trio.sleep_until(due)
        return due

    def moved(self, due: float) -> None:
        microseconds = max(1.0, (trio.current_time() - due) * 1e6)
        self._buckets[round(math.log(microseconds) / _BUCKET)] += 1

    @asynccontextmanager
    async def move(self) -> AsyncIterator[None]:
        """Time a block that makes one move and takes its replies. Raises `trio.TooSlowError`."""
        while (due := await self.next_slot()) is None:
            await self.rest_if_over()
        with trio.fail_after(REPLY_SECONDS):
            yield
        self.moved(due)

    def summary(self) -> Summary:
        seconds, moves = self._seconds, self._buckets.total()
        latency, counted = dict[str, float](), 0
        for bucket, count in sorted(self._buckets.items()):
            counted += count
            for name, share in _PERCENTILES.items():
                if counted >= share * moves:
                    latency.setdefault(name, round(math.exp(bucket * _BUCKET) / 1000, 2))
        rate = round(moves / seconds, 1) if seconds else 0.0
        causes = dict(self.errors.most_common(10))
        return Summary(seconds, moves, rate, self.games, latency, self.errors.total(), causes)
