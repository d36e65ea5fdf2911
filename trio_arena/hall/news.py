"""Events that have been decided, held back until they are stored."""

import logging
from typing import TYPE_CHECKING, NamedTuple

from trio_arena.failures import report_failure
from trio_arena.hall.events import Event

if TYPE_CHECKING:
    from trio_arena.hall.room import Player, Room, Seat

logger = logging.getLogger(__name__)


class Whisper(NamedTuple):
    """An event for one player, who may no longer be the one in the seat."""

    seat: "Seat"
    player: "Player | None"
    event: Event


#: A bare event is for every seat and watcher.
News = list[Event | Whisper]


def deliver(room: "Room", news: News) -> None:
    for item in news:
        if isinstance(item, Whisper):
            _tell(room, *item)
        else:
            for seat in room.seats:
                _tell(room, seat, seat.player, item)
            room.hall.publish(room, item)


def _tell(room: "Room", seat: "Seat", player: "Player | None", event: Event) -> None:
    try:
        if player is not None:
            player.tell(seat, event)
    except Exception as error:
        if room.result is None:
            raise
        # The game has its result, and the other players must still hear it.
        report_failure(logger, f"{room.terms.system}: telling a player in {room.code}", error)
