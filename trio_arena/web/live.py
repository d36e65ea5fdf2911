"""What anyone may know of the games in play. A private room never gets past this module."""

from typing import Any

from trio_arena.games.warfare import Warfare
from trio_arena.hall.hall import Hall
from trio_arena.hall.room import Room
from trio_arena.rooms.server import RoomsServer
from trio_arena.tictactoe.server import TicTacToeServer

_JOINED_FROM_A_PAGE = (RoomsServer.name, TicTacToeServer.name)
_LATEST_MOVES = 30


def status_of(room: Room) -> str | None:
    """Return "live", or "waiting" for a stranger, or None for a room that is not to be listed."""
    if room.terms.private:
        return None
    if room.started is not None:
        return "live"
    is_open = room.terms.system in _JOINED_FROM_A_PAGE and not room.clock.away
    return "waiting" if is_open else None


def find(hall: Hall, game_id: str) -> Room | None:
    room = next((room for room in hall.rooms.values() if room.id == game_id), None)
    return room if room is not None and status_of(room) == "live" else None


def summary(room: Room) -> dict[str, Any]:
    game, status = room.game, status_of(room)
    # Warfare's seats include those who came and went before the first shot.
    players = game.scoreboard() if isinstance(game, Warfare) else room.seats
    joinable = status == "waiting" and room.terms.system == RoomsServer.name
    return {
        "id": room.id,
        "status": status,
        "system": room.terms.system,
        "game": game.name,
        "players": [player.name for player in players],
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
    if isinstance(room.game, Warfare):  # the one game whose every move is known to be public
        seen["latest"] = [
            {"player": room.seats[seat].name, "action": action}
            for seat, action in room.moves[-_LATEST_MOVES:]
        ]
    return seen
