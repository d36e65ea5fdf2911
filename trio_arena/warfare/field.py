"""The field: the one common game that everybody who logs in joins, and the room it is in.

A room keeps every seat and move, and people may come and go for days before anyone fires. So until
the first kill a room is disposable. It is cancelled when it empties, and when most of its seats are
of people who have gone, the rest move to a new one without noticing.
"""

from collections import Counter
from collections.abc import Callable, Iterable

import trio

from trio_arena.engine.game import GameOver
from trio_arena.engine.records import Occupant, RoomOptions
from trio_arena.games.warfare.rules import Action, Died, Warfare
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED
from trio_arena.hall.hall import Hall
from trio_arena.hall.room import Player, Room, Seat

# A room may have this many abandoned seats, and one more for each player, before it is replaced.
_SPARE_SEATS = 32


def game_in(room: Room) -> Warfare:
    assert isinstance(room.game, Warfare)
    return room.game


class Field:
    def __init__(
        self, hall: Hall, new_game: Callable[[], Warfare], *, idle_seconds: float, forever: bool
    ) -> None:
        #: The room of the present game, or of the last one until somebody opens the next.
        self.room: Room | None = None
        #: Set when the only game has ended, and so never on a field that is open `forever`.
        self.closed = trio.Event()
        #: On the private field of a rematch, the wins in the games before it, by name.
        self.earlier_wins = Counter[str]()
        self.private = False
        self._hall = hall
        self._new_game = new_game
        self._idle_seconds = idle_seconds
        self._forever = forever
        self._seats: dict[Player, Seat] = {}
        self._shots = 0

    async def enter(self, occupant: Occupant, player: Player) -> None:
        """Log `player` in, or raise `RuleError`. Whatever happens, the caller must `leave`.

        The player may be told of more than one room, and of its own login in each.
        """
        while True:
            shots = self._shots
            if self.room is not None:
                await self.room.settle()
            room = self._room_to_join(calm=self._shots == shots)
            game_in(room).check_login(occupant.name)  # so that a refusal costs the room no seat
            seat = self._sit(room, occupant, player)
            await room.settle()
            if seat.index in game_in(room).fighters:
                return
            self.leave(player)  # someone was quicker to the name, or the game has just ended

    def rematch(self, wins: Counter[str]) -> "Field":
        """Make a private field with the same rules."""
        field = Field(self._hall, self._new_game, idle_seconds=self._idle_seconds, forever=True)
        field.earlier_wins, field.private = wins, True
        return field

    def gather(self, players: Iterable[tuple[Occupant, Player]]) -> None:
        """Open a game with `players`, whose names differ, before any of them can shoot."""
        room = self._open_room()
        for occupant, player in players:
            self._sit(room, occupant, player)

    def seat_of(self, player: Player) -> Seat:
        """The player's present seat, which may be another one after any `await`."""
        return self._seats[player]

    async def shoot(self, player: Player, name: str) -> None:
        self._shots += 1
        await self._seats[player].act(Action("shoot", name))

    def leave(self, player: Player) -> None:
        """Take `player` off the field, if it is on it."""
        seat = self._seats.pop(player, None)
        if seat is None:
            return
        seat.leave(Action("leave"))
        room = seat.room
        if room.result is None and not any(other.room is room for other in self._seats.values()):
            # After a kill, the departures that are ahead of this give the game its own result.
            room.end(CANCELLED)
            self.room = None

    def _room_to_join(self, *, calm: bool) -> Room:
        """The room for a newcomer. One with many abandoned seats and no kill yet is replaced.

        `calm` says that no shot is on its way, which could be the first kill.
        """
        old = self.room
        if old is not None and old.result is not None and not self._forever:
            raise GameOver
        if old is None or old.result is not None:
            return self._open_room()
        if not calm or game_in(old).kills or len(old.seats) < 2 * len(self._seats) + _SPARE_SEATS:
            return old
        old.end(CANCELLED)
        room = self._open_room()
        for player, seat in list(self._seats.items()):
            if seat.room is old:
                self._sit(room, seat.occupant, player)
        return room

    def _open_room(self) -> Room:
        self.room = self._hall.open_room(
            self._new_game(), RoomOptions(system=Warfare.name, match_key=None, private=self.private)
        )
        self.room.watchers.append(self._watch)
        return self.room

    def _sit(self, room: Room, occupant: Occupant, player: Player) -> Seat:
        seat = self._seats[player] = room.sit(occupant, player)
        seat.act_nowait(Action("login", occupant.name))
        return seat

    def _watch(self, room: Room, event: events.Event) -> None:
        match event:
            case events.Moved(outcome=[Died(shot=True)]):
                room.expire_in(self._idle_seconds)
            case events.Ended(result) if result is not CANCELLED and not self._forever:
                self.room = room
                self.closed.set()
