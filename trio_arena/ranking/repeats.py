"""Noticing that many games are really a few, played over and over."""

#: Counting stops here, so that a match's memory does not grow without bound.
MOST_DISTINCT = 50_000

_MOVES_PER_VARIANT = 3
_MOST_VARIANTS = 16


class Repeats:
    """The games of one table."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._seen: set[int] = set()
        self._games = self._moves = 0

    def add(self, fingerprint: int, move_count: int) -> None:
        self._games += 1
        self._moves += move_count
        if len(self._seen) < MOST_DISTINCT:
            self._seen.add(fingerprint)

    @property
    def distinct(self) -> int:
        return len(self._seen)

    @property
    def too_few(self) -> bool:
        """Whether the games repeat, and are fewer than bots with dice would have made.

        Bots with no dice play one game for each seating, or a handful if they search by the clock.
        With dice, even a game of one move has more than one, and a longer game has far more.
        """
        if not 0 < 2 * self.distinct <= self._games:
            return False
        variants = min(max(self._moves // self._games // _MOVES_PER_VARIANT, 1), _MOST_VARIANTS)
        return self.distinct <= self._seats * variants
