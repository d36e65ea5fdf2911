"""Keeping the number of rooms bounded, since one can outlast the connection that opened it."""

from collections import Counter
from collections.abc import Iterable

from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED
from trio_arena.hall.hall import Hall
from trio_arena.hall.room import NoSeat, Room
from trio_arena.net.limits import Limits

_MOST_DESERTED = 1000
# The address that recovered rooms count under, since theirs is not stored.
_RECOVERED = "recovered"


class Occupancy:
    """Counts the rooms whose players can resume, in all and by the address that opened each.

    A room is deserted while nobody is in it and nothing has been played. Closing one takes no game
    from anyone, so they give way before a newcomer is refused: first those of the address that has
    left the most behind, oldest first.
    """

    def __init__(self, hall: Hall, limits: Limits) -> None:
        self._hall = hall
        self._most = min(limits.rooms, limits.connections)
        self._most_per_address = limits.rooms_per_address
        self._addresses: dict[Room, str | None] = {}
        self._counts = Counter[str | None]()
        self._invitations = _Deserted(_MOST_DESERTED)
        self._bot_games = _Deserted(max(limits.bot_seats // 2, 1))
        self._pairs = _Deserted(_MOST_DESERTED)
        #: In the order in which they give way.
        self._deserted = (self._invitations, self._bot_games, self._pairs)

    def make_space(self, address: str | None) -> None:
        """Let `address` open one more room, or raise `NoSeat`. None has no limit of its own."""
        while address is not None and self._counts[address] >= self._most_per_address:
            if not self._close(kind.oldest(address) for kind in self._deserted):
                raise NoSeat("too many rooms are open from your address; try again later")
        if not self._shrink_to(self._most - 1):
            raise NoSeat("the server has no space for another room; try again later")

    def add(self, room: Room, address: str | None) -> None:
        """Count `room` until it ends, unless it is counted already."""
        if self._is_uncounted(room):
            self._addresses[room] = address
            self._counts[address] += 1
            room.watchers.append(self._watch)
            self._note_who_is_in(room)
            self._shrink_to(self._most)  # a recovered room did not ask for space

    def add_recovered(self, found: Room | None = None) -> None:
        """Count the rooms taken over from a stopped server: at a start, or along with `found`."""
        if found is None or self._is_uncounted(found):
            rooms = [room for room in self._hall.rooms.values() if room.options.durable]
            for room in sorted(rooms, key=lambda room: room.full):  # invitations give way first
                self.add(room, _RECOVERED)

    def _is_uncounted(self, room: Room) -> bool:
        return self._hall.rooms.get(room.code) is room and room not in self._addresses

    def _watch(self, room: Room, event: events.Event) -> None:
        if type(event) is events.Moved or room not in self._addresses:
            return
        if room.result is None:
            self._note_who_is_in(room)
        else:
            self._forget(room)

    def _note_who_is_in(self, room: Room) -> None:
        address = self._addresses[room]
        people = [seat for seat in room.seats if seat.occupant.bot is None]
        self._unmark(room, address)
        if not room.moves and all(seat.player is None for seat in people):
            kind = self._bot_games if len(people) < len(room.seats) else self._pairs
            kind = kind if room.full else self._invitations
            kind.add(room, address)
            if kind.count > kind.most:
                self._close([kind.first_to_go()])

    def _shrink_to(self, most: int) -> bool:
        while len(self._addresses) > most:
            if not self._close(kind.first_to_go() for kind in self._deserted):
                return False
        return True

    def _close(self, choices: Iterable[Room | None]) -> bool:
        """Close the first of `choices` that is a room, and return whether there was one."""
        room = next(filter(None, choices), None)
        if room is not None:
            self._forget(room)
            self._hall.unlist(room)  # at once, so that nobody joins it meanwhile
            room.end(CANCELLED)
        return room is not None

    def _forget(self, room: Room) -> None:
        address = self._addresses.pop(room)
        self._counts[address] -= 1
        if not self._counts[address]:
            del self._counts[address]
        self._unmark(room, address)

    def _unmark(self, room: Room, address: str | None) -> None:
        for kind in self._deserted:
            kind.discard(room, address)


class _Deserted:
    """Deserted rooms of one kind, by address, each in the order they were left."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.count = 0
        self._rooms: dict[str | None, dict[Room, None]] = {}

    def add(self, room: Room, address: str | None) -> None:
        self._rooms.setdefault(address, {})[room] = None
        self.count += 1

    def discard(self, room: Room, address: str | None) -> None:
        if room in (rooms := self._rooms.get(address, {})):
            self.count -= 1
            del rooms[room]
            if not rooms:
                del self._rooms[address]

    def oldest(self, address: str | None) -> Room | None:
        return next(iter(self._rooms.get(address, ())), None)

    def first_to_go(self) -> Room | None:
        return next(iter(max(self._rooms.values(), key=len, default=())), None)
