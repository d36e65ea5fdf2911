"""What anyone may know of the contests: their rules, ratings and members."""

import inspect
import sys
from collections.abc import Sequence
from random import Random

import attrs
import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from trio_arena import templates
from trio_arena.contest.running import RunningContest
from trio_arena.contest.stages import latest_stage
from trio_arena.engine.options import GameMaker, options_of
from trio_arena.engine.session import Session
from trio_arena.games.catalog import entry_of
from trio_arena.ranking.report import BY_MEAN_SCORE, BY_RATING, Standing
from trio_arena.referee import wire
from trio_arena.web.entries import Document, Wanted, contest_named, describe_entry, rating_points
from trio_arena.web.exchange import (
    Json,
    PrivateJson,
    bad_request,
    choice,
    not_found,
    number,
    page_size,
    text,
)
from trio_arena.web.members import SignIn
from trio_arena.web.site import title_of
from trio_arena.web.throttle import Throttle


class ContestsApi:
    def __init__(self, contests: Sequence[RunningContest], sign_in: SignIn) -> None:
        self._contests, self._sign_in = contests, sign_in
        self._throttle = Throttle()
        self._about = {each: _about(each) for each in contests}
        self.routes = [
            Route("/api/contests", self._list),
            Route("/api/contests/{id}", self._show),
            Route("/api/contests/{id}/standings", self._standings),
            Route("/api/contests/{id}/ratings", self._ratings),
            Route("/api/contests/{id}/member", self._member),
            Route("/api/starters/{file}", self._starter),
        ]

    async def _list(self, request: Request) -> Json:
        return Json({"contests": [await self._describe(each) for each in self._contests]})

    async def _show(self, request: Request) -> Json:
        return Json(await self._describe(contest_of(request, self._contests)))

    async def _describe(self, running: RunningContest) -> Document:
        contest = running.contest
        finals = await latest_stage(contest)
        if finals is not None and finals.finished:
            status = "finished"
        else:
            closed = contest.file.is_overdue or await contest.state.is_closed()
            status = "closed" if closed else "open"
        return {
            **self._about[running],
            "status": status,
            "ladder": running.ladder_state,
            "blocked": await running.hold_up(),
            "finals": finals and finals.id,
            "entrants": len(running.entrants),
        }

    async def _standings(self, request: Request) -> Json:
        """One page of a table, and the line of the entry `name` wherever that stands."""
        running, start = contest_of(request, self._contests), number(request, "offset") or 0
        if choice(request, "of", "ladder", "finals") == "finals":
            head = await latest_stage(running.contest)
            report = await running.contest.state.table(head) if head else None
        else:
            report = await running.table()
        lines, name = report.standings if report else (), text(request, "name")
        return Json(
            {
                "ranked_by": report and report.ranked_by,
                "games_played": report.games_played if report else 0,
                "games_planned": report.games_planned if report else 0,
                "total": len(lines),
                "standings": list(map(_brief, lines[start : start + page_size(request)])),
                "named": next((_brief(each) for each in lines if each.name == name), None),
            }
        )

    async def _ratings(self, request: Request) -> Json:
        running, most = contest_of(request, self._contests), number(request, "points", 1)
        names = request.query_params.getlist("name")
        chosen = [each for each in running.entrants if each.name in names or not names]
        async with self._throttle.turn():
            ratings = {e.name: await rating_points(running, e.key, e, most) for e in chosen}
            ranked_by = BY_MEAN_SCORE if running.ladder.by_score else BY_RATING
            return Json({"ranked_by": ranked_by, "ratings": ratings})

    async def _member(self, request: Request) -> Json:
        running, asker = contest_of(request, self._contests), await self._sign_in.asker(request)
        if (name := text(request, "name")) is None:
            raise bad_request("the parameter name is missing")
        most = number(request, "points", 1), number(request, "opponents")
        async with self._throttle.turn():
            wanted = Wanted(text(request, "version"), *most)
            return PrivateJson(await describe_entry(running, name, asker, wanted))

    async def _starter(self, request: Request) -> Response:
        for language, file in templates.BOT_FILES.items():
            if file == request.path_params["file"]:
                source = templates.bot_source(language)
                return Response(source, headers=download(file), media_type="text/plain")
        raise not_found("there is no such starter")


def contest_of(request: Request, contests: Sequence[RunningContest]) -> RunningContest:
    """The contest that the address names."""
    return contest_named(request.path_params["id"], contests)


def _brief(standing: Standing) -> Document:
    return attrs.asdict(standing, filter=lambda _, value: value is not None)


def download(filename: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{filename}"'}


def _about(running: RunningContest) -> Document:
    file = running.contest.file
    config, game = file.settings.config, running.new_game()
    entry, allowed = entry_of(game), config.bot_limits
    module = sys.modules.get(type(game).__module__)
    told = entry.blurb, type(game).__doc__ or (module and module.__doc__)
    return {
        "id": running.contest.id,
        "name": file.name,
        "title": file.title,
        "description": file.description,
        "game": game.name,
        "game_title": title_of(game.name, entry),
        "rules": "\n\n".join(dict.fromkeys(inspect.cleandoc(each) for each in told if each)),
        "options": options_of(game),
        "seats": game.seats,
        "opening_moves": config.opening_moves,
        "example": _example(running.new_game, allowed.move_seconds),
        "closes": file.closes,
        "baselines": [each.name for each in file.baselines],
        "marks": {
            "points": file.marks.points,
            "out_of": file.marks.out_of,
            "pass_score": file.marks.passing.score,
            "games": file.marks.games,
        },
        "round_robin": file.round_robin,
        "limits": {
            "move_seconds": allowed.move_seconds,
            "start_seconds": allowed.start_seconds,
            "memory_mb": allowed.memory_mb,
            **msgspec.structs.asdict(file.limits),
        },
        "starters": [
            {"language": language, "file": name, "url": f"/api/starters/{name}"}
            for language, name in templates.BOT_FILES.items()
        ],
    }


def _example(rules: GameMaker, seconds: float) -> Document:
    session = Session(rules(1))
    game, seat = session.game, session.due()[0]
    turn = msgspec.json.decode(wire.prompt(game, game.view(seat), seconds, Random(1)))
    answer = turn["legal"][0] if turn.get("legal") else session.random_action(seat)
    return {"start": msgspec.Raw(wire.start(game, seat, 1)), "turn": turn, "answer": answer}
