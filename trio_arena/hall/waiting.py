"""Matchmaking: the rooms that wait for a stranger, in a queue for each system and match key."""

from collections import OrderedDict

from trio_arena.hall.room import Room


class WaitingRooms:
    def __init__(self) -> None:
        self._queues: dict[tuple[str, str | None], OrderedDict[str, Room]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def add(self, room: Room) -> None:
        """Queue `room`, unless it is queued already or is matched with nobody."""
        if room.options.match_key is not None and room.game.seats is not None:
            key = (room.options.system, room.options.match_key)
            self._queues.setdefault(key, OrderedDict())[room.code] = room

    def discard(self, room: Room) -> None:
        key = (room.options.system, room.options.match_key)
        if (queue := self._queues.get(key)) is not None:
            queue.pop(room.code, None)
            if not queue:
                del self._queues[key]

    def oldest(self, system: str, match_key: str | None) -> Room | None:
        """The first in its queue from which nobody is away."""
        while queue := self._queues.get((system, match_key)):
            room = next(iter(queue.values()))
            if not room.clock.away:
                return room
            self.discard(room)  # until its player is back, so that it is passed over once
        return None
