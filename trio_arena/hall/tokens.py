"""Which seat each resume token takes back, during its game and for a short while after."""

from collections import OrderedDict

import trio

from trio_arena.engine.records import RESULT_SECONDS
from trio_arena.hall.room import Room, Seat

# The most results that are kept in memory for players who were away.
_RESULTS_KEPT = 1000


class TokenIndex:
    """Seats by the hash of their token. A seat that has no token is left out."""

    def __init__(self) -> None:
        self._seats: dict[str, Seat] = {}
        #: For each seat whose game is over, when it is forgotten. The soonest comes first.
        self._kept_until: OrderedDict[str, float] = OrderedDict()

    def get(self, token_hash: str) -> Seat | None:
        return self._seats.get(token_hash)

    def add(self, seat: Seat) -> None:
        """It replaces any earlier seat with the same token, as in a rematch."""
        if (token_hash := seat.occupant.token_hash) is not None:
            self._seats[token_hash] = seat
            self._kept_until.pop(token_hash, None)

    def discard(self, seat: Seat) -> None:
        if (token_hash := seat.occupant.token_hash) is not None:
            self._seats.pop(token_hash, None)

    def keep_result(self, room: Room) -> None:
        """`room` has ended. If it never filled, there is no result to come back for."""
        for seat in room.seats:
            if (token_hash := seat.occupant.token_hash) is None:
                continue
            if room.full:
                self._kept_until[token_hash] = trio.current_time() + RESULT_SECONDS
            else:
                self.discard(seat)
        self.forget_old_results()

    def forget_old_results(self) -> None:
        while self._kept_until:
            token_hash, until = next(iter(self._kept_until.items()))
            if until > trio.current_time() and len(self._kept_until) <= _RESULTS_KEPT:
                break
            del self._kept_until[token_hash], self._seats[token_hash]
