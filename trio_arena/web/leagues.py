"""The API's leagues and tournaments: the stored ones, and those that only the relay knows of."""

from typing import Any

import msgspec
from starlette.requests import Request
from starlette.routing import Route

from trio_arena.store import contests
from trio_arena.store.history import History
from trio_arena.tournament.server import TournamentServer
from trio_arena.tournament.tournament import Tournament
from trio_arena.web.exchange import Json, next_page, not_found, number, page_size
from trio_arena.web.throttle import Throttle

Document = dict[str, Any]

_TABLES = ("standings", "cross_table")


class LeaguesApi:
    def __init__(self, history: History, relay: TournamentServer | None) -> None:
        self._history = history
        self._relay = relay
        self._throttle = Throttle()  # a report grows with the square of the field
        self.routes = [Route("/api/leagues", self._list), Route("/api/leagues/{id}", self._show)]

    async def _list(self, request: Request) -> Json:
        size, before = page_size(request), number(request, "before")
        async with self._throttle.turn():
            stored = await self._history.latest_contests(limit=size + 1, before=before)
            unstored = self._unstored() if before is None else []
            documents = [*map(_from_relay, unstored), *map(_from_store, stored[:size])]
        more = next_page(request, before=stored[size - 1].number) if len(stored) > size else None
        return Json({"leagues": list(map(_without_tables, documents)), "next": more})

    async def _show(self, request: Request) -> Json:
        wanted = request.path_params["id"]
        async with self._throttle.turn():
            if stored := await self._history.load_contest(wanted):
                return Json(_from_store(stored))
            for tournament in self._tournaments():
                if tournament.id == wanted:
                    return Json(_from_relay(tournament))
        raise not_found("there is no such league or tournament")

    def _tournaments(self) -> list[Tournament]:
        return [] if self._relay is None else list(self._relay.tournaments)

    def _unstored(self) -> list[Tournament]:
        """A tournament reaches the store when it starts, if there is a store."""
        no_store = self._relay is not None and self._relay.context.store is None
        return [t for t in self._tournaments() if t.players and (no_store or not t.started)]


def _from_store(contest: contests.Contest) -> Document:
    return _document(contest.id, contest.kind, contest.title, contest.finished, contest.report)


def _from_relay(tournament: Tournament) -> Document:
    report = msgspec.to_builtins(tournament.report())
    return _document(tournament.id, "tournament", tournament.title, tournament.finished, report)


def _document(
    contest_id: str, kind: str, title: str, finished: bool, report: Document | None
) -> Document:
    leader = report["standings"][0]["name"] if report and report["games_played"] else None
    return {
        "id": contest_id,
        "kind": kind,
        "title": title,
        "finished": finished,
        "leader": leader,
        "report": report,
    }


def _without_tables(document: Document) -> Document:
    report = document["report"]
    brief = report and {key: value for key, value in report.items() if key not in _TABLES}
    return {**document, "report": brief}
