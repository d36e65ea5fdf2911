"""Finding the way back to a seat by its token, and into a room by its code."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from trio_arena.hall.hall import Hall
from trio_arena.hall.ids import hash_token
from trio_arena.hall.room import WAITING
from trio_arena.warfare.server import WarfareServer
from trio_arena.web import live
from trio_arena.web.exchange import Json, text


class SeatsApi:
    def __init__(self, hall: Hall, warfare: WarfareServer | None) -> None:
        self._hall = hall
        self._warfare = warfare
        self.routes = [Route("/api/seat", self._describe), Route("/join", self._join)]

    async def _describe(self, request: Request) -> Json:
        """The token is in a header, since addresses end up in logs."""
        token_hash = hash_token(request.headers.get("x-seat-token", ""))
        seat = self._hall.seat_with(token_hash)
        if self._warfare is not None and token_hash in self._warfare.staying:
            seat = self._warfare.staying[token_hash].seat
        if seat is None or seat.room.result is not None:
            return Json({"status": "over"})
        room = seat.room
        return Json(
            {
                "status": "waiting" if room.phase is WAITING else "live",
                "players": live.players_in(room),
                "due": seat.index in room.due,
            }
        )

    async def _join(self, request: Request) -> Response:
        code = "".join((text(request, "room") or "").split()).upper()
        room = self._hall.rooms.get(code)
        if room is not None and (address := live.way_in(room, by_code=True)):
            return RedirectResponse(address)
        return RedirectResponse(f"/?{urlencode({'no-room': code})}")
