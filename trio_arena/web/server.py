"""The web server: it puts the pages, the API and the game servers' WebSockets on one port."""

from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

import msgspec
import trio
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from trio_arena.contest.running import RunningContest
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.framing import Lines
from trio_arena.net.supervisor import Service, Transport
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.server.context import ServerContext
from trio_arena.server.protocol import ProtocolServer
from trio_arena.web.actions import Actions
from trio_arena.web.app import create_app
from trio_arena.web.contests import ContestsApi
from trio_arena.web.exchange import Json
from trio_arena.web.games import GamesApi
from trio_arena.web.history import open_history
from trio_arena.web.leagues import LeaguesApi
from trio_arena.web.logs import LogsApi
from trio_arena.web.members import SignIn, SlowedService
from trio_arena.web.metrics import Metrics
from trio_arena.web.port import WebPort
from trio_arena.web.seats import SeatsApi
from trio_arena.web.site import Site
from trio_arena.web.spectators import Spectators
from trio_arena.web.submissions import SubmissionsApi


class WebServer(ProtocolServer):
    """`servers` are the game servers that are running, by name. Any may be absent."""

    name = WebPort.name

    def __init__(
        self,
        context: ServerContext,
        servers: Mapping[str, Any],
        contests: Sequence[RunningContest] = (),
    ) -> None:
        super().__init__(context)
        self._contests = contests
        self._servers = dict(servers)
        self._metrics = Metrics(context, [*servers, self.name, Spectators.name])
        self._site = Site(servers)
        about = self._site.describe(stored=context.store is not None)
        ids = [each.contest.id for each in contests]
        self._about = msgspec.json.encode({**about, "contests": ids})
        self._previews: bytes | None = None
        self._drawing = trio.Lock()

    def transport(self) -> Transport:
        return over_tcp(Lines)

    async def talk(self, connection: Connection) -> None:
        await self._http.talk(connection)

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        return self._http.farewell(ending)

    async def run(self, ready: Callable[[], None]) -> None:
        context, servers, sign_in = self.context, self._servers, SignIn(self.context)
        with open_history(context) as history:
            async with background() as nursery:
                nursery.start_soon(self._metrics.measure)
                app = create_app(
                    [
                        Route("/api/site", self._describe),
                        Route("/api/previews", self._preview),
                        Route("/healthz", self._health),
                        Route("/metrics", self._scrape),
                        *GamesApi(context.hall, history, self._site).routes,
                        *SeatsApi(context, servers.get("warfare")).routes,
                        *LogsApi(context).routes,
                        *LeaguesApi(history, servers.get("tournament")).routes,
                        *Actions(context, self._site, servers.get("warfare"), nursery).routes,
                        *ContestsApi(self._contests, sign_in).routes,
                        *SubmissionsApi(self._contests, sign_in).routes,
                    ]
                )
                self._http = WebPort(app, self._sockets(sign_in), context)
                ready()
                await trio.sleep_forever()

    def _sockets(self, sign_in: SignIn) -> dict[str, Service]:
        services = {name: server for name, server in self._servers.items() if server.in_browser}
        if self._contests:
            services = {name: SlowedService(each, sign_in) for name, each in services.items()}
        services["watch"] = Spectators(self.context.hall, self.context.settings.limits)
        return {f"/ws/{name}": service for name, service in services.items()}

    async def _describe(self, request: Request) -> Response:
        return Json(self._about)

    async def _preview(self, request: Request) -> Response:
        async with self._drawing:
            if self._previews is None:
                scenes = await trio.to_thread.run_sync(self._site.previews)
                self._previews = msgspec.json.encode(scenes)
        return Json(self._previews)

    async def _health(self, request: Request) -> Response:
        store = self.context.store
        if store is not None and store.writer.trouble is not None:
            return Json({"status": "games cannot be stored"}, HTTPStatus.SERVICE_UNAVAILABLE)
        return Json({"status": "ok"})

    async def _scrape(self, request: Request) -> Response:
        return Response(self._metrics.render(), media_type=CONTENT_TYPE_LATEST)
