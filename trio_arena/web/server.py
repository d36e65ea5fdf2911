"""The web server: it puts the pages, the API and the game servers' WebSockets on one port."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import trio
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from trio_arena.console.hosting import Venue
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.web.actions import Actions
from trio_arena.web.app import create_app
from trio_arena.web.exchange import Json
from trio_arena.web.games import GamesApi
from trio_arena.web.history import open_history
from trio_arena.web.leagues import LeaguesApi
from trio_arena.web.metrics import Metrics
from trio_arena.web.port import HandOver, WebPort
from trio_arena.web.site import describe_site
from trio_arena.web.spectators import Spectators

_PLAYED_IN_BROWSERS = ("rooms", "tictactoe", "warfare")


class WebServer:
    """`servers` are the game servers that are running, by name. Any may be absent."""

    name = WebPort.name

    def __init__(self, venue: Venue, servers: Mapping[str, Any]) -> None:
        self.venue = venue
        self._servers = dict(servers)
        self._metrics = Metrics(venue, [*servers, self.name, Spectators.name])
        self._site = describe_site(servers, stored=venue.store is not None)

    async def serve(
        self,
        port: int,
        flag: str = "--port",
        *,
        task_status: trio.TaskStatus[int] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Report the port, and serve until cancelled."""
        venue, servers = self.venue, self._servers
        with open_history(venue) as history:
            async with background() as nursery:
                nursery.start_soon(self._metrics.measure)
                app = create_app(
                    [
                        Route("/api/site", self._describe),
                        Route("/healthz", self._health),
                        Route("/metrics", self._scrape),
                        *GamesApi(venue.hall, history).routes,
                        *LeaguesApi(history, servers.get("tournament")).routes,
                        *Actions(venue, servers.get("warfare"), nursery).routes,
                        *self._sockets(),
                    ]
                )
                service = WebPort(app, venue)
                task_status.started(
                    await nursery.start(venue.serve, port, service, over_tcp(Lines), flag)
                )
                await trio.sleep_forever()

    def _sockets(self) -> list[WebSocketRoute]:
        services = {name: self._servers.get(name) for name in _PLAYED_IN_BROWSERS}
        services["watch"] = Spectators(self.venue.hall, self.venue.settings.limits)
        return [
            WebSocketRoute(f"/ws/{name}", HandOver(service))
            for name, service in services.items()
            if service is not None
        ]

    async def _describe(self, request: Request) -> Response:
        return Json(self._site)

    async def _health(self, request: Request) -> Response:
        store = self.venue.store
        if store is not None and store.writer.trouble is not None:
            return Json({"status": "games cannot be stored"}, HTTPStatus.SERVICE_UNAVAILABLE)
        return Json({"status": "ok"})

    async def _scrape(self, request: Request) -> Response:
        return Response(self._metrics.render(), media_type=CONTENT_TYPE_LATEST)
