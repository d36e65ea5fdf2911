"""The API's games: `/api/live`, `/api/games` and each game's own address."""

from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Route

from trio_arena.engine.game import RuleError
from trio_arena.engine.session import Move
from trio_arena.hall.hall import Hall
from trio_arena.store.archive import StoredGame
from trio_arena.store.history import History
from trio_arena.web import live, replays
from trio_arena.web.exchange import Json, bad_request, next_page, not_found, number, page_size, text
from trio_arena.web.throttle import Throttle


class GamesApi:
    def __init__(self, hall: Hall, history: History) -> None:
        self._hall = hall
        self._history = history
        self._throttle = Throttle()
        self.routes = [
            Route("/api/live", self._list_live),
            Route("/api/games", self._list_finished),
            Route("/api/games/{id}", self._show),
            Route("/api/games/{id}/heat", self._heat),
        ]

    async def _list_live(self, request: Request) -> Json:
        status, system = text(request, "status"), text(request, "system")
        if status not in (None, "waiting", "live"):
            raise bad_request("status must be waiting or live")
        wanted = (status,) if status else ("waiting", "live")
        rooms = [
            room
            for room in reversed(self._hall.rooms.values())
            if live.status_of(room) in wanted and system in (None, room.options.system)
        ]
        start = number(request, "offset") or 0
        end = start + page_size(request)
        return Json(
            {
                "games": [live.summary(room) for room in rooms[start:end]],
                "total": len(rooms),
                "next": next_page(request, offset=end) if end < len(rooms) else None,
            }
        )

    async def _list_finished(self, request: Request) -> Json:
        size = page_size(request)
        games = await self._history.latest_games(
            limit=size + 1,
            before=number(request, "before"),
            system=text(request, "system"),
            game=text(request, "game"),
            player=text(request, "player"),
        )
        more = next_page(request, before=games[size - 1].number) if len(games) > size else None
        return Json({"games": [replays.summary(game) for game in games[:size]], "next": more})

    async def _show(self, request: Request) -> Json:
        if (room := live.find(self._hall, request.path_params["id"])) is not None:
            return Json(live.snapshot(room))
        return await self._replay(request, replays.whole)

    async def _heat(self, request: Request) -> Json:
        if (move := number(request, "move")) is None:
            raise bad_request("the parameter move is missing")
        try:
            return await self._replay(request, partial(replays.heat, number=move))
        except replays.NoHeatMap as error:
            raise bad_request(error) from None

    async def _replay(
        self, request: Request, encode: Callable[[StoredGame, Sequence[Move]], bytes]
    ) -> Json:
        async with self._throttle.turn():
            if (found := await self._history.load_game(request.path_params["id"])) is None:
                raise not_found("there is no such game, or it is private and still being played")
            try:
                return Json(await trio.to_thread.run_sync(encode, *found))
            except RuleError as error:
                cause = f"this game cannot be replayed under today's rules: {error}"
                raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, cause) from None
