"""The two things that a page can ask for outside the game protocols. Both start bots."""

from http import HTTPStatus

import trio
from starlette.requests import Request
from starlette.routing import Route

from trio_arena.engine.records import RoomOptions
from trio_arena.games.catalog import UnknownBot
from trio_arena.server.context import ServerContext
from trio_arena.warfare.server import WarfareServer
from trio_arena.web.exchange import Json, bad_request, check_origin, not_found, number, text
from trio_arena.web.site import Site

_SYSTEM = "exhibition"
_BOT_PAUSE_SECONDS = 0.6
_USUAL_BOTS = 3
_MOST_BOTS = 10


class Actions:
    def __init__(
        self,
        context: ServerContext,
        site: Site,
        warfare: WarfareServer | None,
        nursery: trio.Nursery,
    ) -> None:
        self._context = context
        self._warfare = warfare
        # The host's own game takes the place of a built-in one of the same name.
        self._games = {g.name: g.factory for g in reversed(site.games) if g.entry.for_bots}
        self._nursery = nursery
        self.routes = [
            Route("/actions/bot-game", self._start_bot_game, methods=["POST"]),
            Route("/actions/warfare-bots", self._add_warfare_bots, methods=["POST"]),
        ]

    async def _start_bot_game(self, request: Request) -> Json:
        check_origin(request, self._context.settings.allowed_origins)
        new_game = self._games.get(text(request, "game") or "")
        if new_game is None:
            raise bad_request(f"game must be one of {', '.join(sorted(self._games))}")
        bots = text(request, "first") or "", text(request, "second") or ""
        options = RoomOptions(system=_SYSTEM, match_key=None, bot_pause=_BOT_PAUSE_SECONDS)
        try:
            room = self._context.hall.between_bots(new_game, options, bots)
        except UnknownBot as error:
            raise bad_request(error) from None
        await room.settle()  # so that the game can be watched as soon as its id is known
        return Json({"id": room.id}, HTTPStatus.CREATED)

    async def _add_warfare_bots(self, request: Request) -> Json:
        check_origin(request, self._context.settings.allowed_origins)
        if self._warfare is None:
            raise not_found("this server does not host Warfare")
        count = number(request, "count", 1, _MOST_BOTS) or _USUAL_BOTS
        self._warfare.add_bots(self._nursery, count)
        return Json({"added": count}, HTTPStatus.CREATED)
