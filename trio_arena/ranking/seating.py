"""Balanced tables for a game of more than two seats."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import comb

# Each pair shares about this many tables at the least, so that no one table settles their order.
_LEAST_MEETINGS = 2


def balanced_tables(players: Sequence[str], seats: int) -> list[tuple[str, ...]]:
    """Tables at which everyone sits equally often, and every pair meets about equally often.

    A small field plays every possible table. With fewer players than seats, some sit twice.
    """
    size = len(players)
    if size >= seats and comb(size, seats) <= size * (size - 1):
        return list(combinations(players, seats))
    patterns = [tuple(range(seats))] if size < seats else _patterns(size, seats)
    # Turning a pattern round the circle of players gives each of them each of its places once.
    return [
        tuple(players[(place + turn) % size] for place in pattern)
        for pattern in patterns
        for turn in range(size)
    ]


def _patterns(size: int, seats: int) -> list[tuple[int, ...]]:
    """Sets of places on a circle, in which each distance occurs about equally often."""
    used = Counter[int]()
    patterns: list[tuple[int, ...]] = []

    def cost(place: int, pattern: list[int]) -> int:
        distances = Counter(d % size for p in pattern for d in (place - p, p - place))
        return sum((used[d] + more) ** 3 - used[d] ** 3 for d, more in distances.items())

    while min(used[distance] for distance in range(1, size)) < _LEAST_MEETINGS:
        pattern = [0]
        while len(pattern) < seats:
            free = (place for place in range(size) if place not in pattern)
            place = min(free, key=lambda place: cost(place, pattern))
            used.update(d % size for p in pattern for d in (place - p, p - place))
            pattern.append(place)
        patterns.append(tuple(pattern))
    return patterns
