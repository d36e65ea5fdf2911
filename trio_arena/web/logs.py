"""The bots' logs, for a browser that has opened a link from `trio-arena logs`."""

from collections.abc import Iterable
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Route

from trio_arena.server.context import ServerContext
from trio_arena.store.log_readers import LogReaders
from trio_arena.web.exchange import Json, check_origin, not_found, set_cookie

_COOKIE = "trio_arena_logs"
_COOKIE_SECONDS = 30 * 24 * 3600


def describe_log(
    seat: int, log: Iterable[tuple[int, str]], charged: Iterable[tuple[int, float]]
) -> dict[str, object]:
    """One seat's log as JSON, with the seconds that its bot was charged for each move."""
    return {
        "seat": seat,
        "parts": [{"move": move, "text": text} for move, text in log],
        "charged": [{"move": move, "seconds": seconds} for move, seconds in charged],
    }


class LogsApi:
    def __init__(self, context: ServerContext) -> None:
        self._context = context
        self.routes = [
            Route("/actions/show-logs", self._show, methods=["POST"]),
            Route("/actions/hide-logs", self._hide, methods=["POST"]),
            Route("/api/games/{id}/logs", self._read),
        ]

    async def _show(self, request: Request) -> Json:
        check_origin(request, self._context.settings.allowed_origins)
        store, link = self._context.store, request.headers.get("x-logs-link", "")
        if not (secret := store and LogReaders(store.path.parent).admit(link)):
            cause = (
                "that link has been used, or is for another data folder; "
                "run `trio-arena logs` with this server's --data for a new one"
            )
            raise HTTPException(HTTPStatus.FORBIDDEN, cause)
        response = Json({})
        set_cookie(request, response, _COOKIE, secret, _COOKIE_SECONDS)
        return response

    async def _hide(self, request: Request) -> Json:
        check_origin(request, self._context.settings.allowed_origins)
        if (store := self._context.store) is not None:
            LogReaders(store.path.parent).dismiss(request.cookies.get(_COOKIE, ""))
        response = Json({})
        set_cookie(request, response, _COOKIE, "", 0)
        return response

    async def _read(self, request: Request) -> Json:
        """Any other visitor gets null and no error, since every replay of bots asks."""
        store, secret = self._context.store, request.cookies.get(_COOKIE, "")
        if store is None or not LogReaders(store.path.parent).may_read(secret):
            return Json({"logs": None})
        if (found := await store.load_game(request.path_params["id"])) is None:
            raise not_found("there is no such game, or it has been pruned")
        game, logs = found[0], []
        for seat in range(len(game.players)):
            log = await store.load_log(game.id, seat)
            logs.append(describe_log(seat, log, await store.load_charged(game.id, seat)))
        return Json({"logs": logs}, headers={"cache-control": "no-store"})
