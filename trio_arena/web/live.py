"""What anyone may know of the games in play. A private room never gets past this module."""

from typing import Any

from trio_arena import protocols
from trio_arena.games.catalog import entry_of
from trio_arena.hall.hall import Hall
from trio_arena.hall.room import WAITING, Room

_LATEST_MOVES = 30


def status_of(room: Room) -> str | None:
    """Return "live", or "waiting" for a stranger, or None for a room that is not to be listed."""
    if room.options.private:
        return None
    if room.phase is not WAITING:
        return "live"
    server = protocols.servers().get(room.options.system)
    is_open = server is not None and server.lists_waiting and not room.clock.away
    return "waiting" if is_open else None


def find(hall: Hall, game_id: str) -> Room | None:
    room = next((room for room in hall.rooms.values() if room.id == game_id), None)
    return room if room is not None and status_of(room) == "live" else None


def summary(room: Room) -> dict[str, Any]:
    game, status = room.game, status_of(room)
    list_players = entry_of(game).players
    joinable = status == "waiting" and protocols.servers()[room.options.system].lists_codes
    return {
        "id": room.id,
        "status": status,
        "system": room.options.system,
        "game": game.name,
        "players": list_players(game) if list_players else [seat.name for seat in room.seats],
        "started": room.started,
        "move_count": len(room.moves),
        "code": room.code if joinable else None,
    }


def snapshot(room: Room) -> dict[str, Any]:
    """The game as a spectator sees it."""
    seen = {
        **summary(room),
        "turn": room.game.turn,
        "seconds": room.seconds_left,
        "away": sorted(room.clock.away),
        "view": room.game.public_view(),
    }
    if entry_of(room.game).public_moves:
        seen["latest"] = [
            {"player": room.seats[seat].name, "action": action}
            for seat, action in room.moves[-_LATEST_MOVES:]
        ]
    return seen
