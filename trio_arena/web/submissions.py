"""What only a member may do: hand in, and read their entry's source and logs.

Each address is about the entry of whoever asks. Only staff can name another, with `for`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import NoReturn

import trio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from trio_arena.contest import uploads
from trio_arena.contest.game_logs import load_logs, seats_of
from trio_arena.contest.hand_in import Closed, Refused, TooLarge, TooOften
from trio_arena.contest.overview import overview
from trio_arena.contest.people import find_entry
from trio_arena.contest.running import RunningContest
from trio_arena.failures import HostFault
from trio_arena.store.members import BadMember, Entry, Member
from trio_arena.store.submissions import Submission
from trio_arena.text import whole_number
from trio_arena.web.accounts import AccountsApi
from trio_arena.web.contests import contest_of, download
from trio_arena.web.entries import describe_version
from trio_arena.web.exchange import NOT_STORED, Json, PrivateJson, bad_request, not_found, text
from trio_arena.web.logs import describe_log
from trio_arena.web.members import SignIn
from trio_arena.web.throttle import Busy, Throttle

_UPLOADS_AT_ONCE = 3
_STATUSES = {
    Closed: HTTPStatus.FORBIDDEN,
    BadMember: HTTPStatus.FORBIDDEN,
    TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    TooOften: HTTPStatus.TOO_MANY_REQUESTS,
}


class SubmissionsApi:
    def __init__(self, contests: Sequence[RunningContest], sign_in: SignIn) -> None:
        self._contests, self._sign_in = contests, sign_in
        self._uploading = Counter[Member]()
        self._throttle, self._overviews = Throttle(), Throttle()
        versions = "/contests/{id}/versions"
        self.routes = [
            *AccountsApi(contests, sign_in).routes,
            Route(f"/actions{versions}", self._hand_in, methods=["POST"]),
            Route(f"/actions{versions}/{{number}}/play", self._put_in_play, methods=["POST"]),
            Route(f"/api{versions}/{{number}}", self._show),
            Route(f"/api{versions}/{{number}}/source", self._source),
            Route("/api/games/{id}/log", self._game_log),
            Route("/api/contests/{id}/staff", self._overview),
        ]

    async def _hand_in(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        member, running = await self._sign_in.member(request), contest_of(request, self._contests)
        if self._uploading[member] >= _UPLOADS_AT_ONCE:
            raise Busy(f"{_UPLOADS_AT_ONCE} of your uploads are under way; wait for one to end")
        self._uploading[member] += 1
        try:
            with _refusals():
                # A student's request awaits nothing else first: its last byte is its time.
                other = await _named_by_staff(request, running, member)
                running.hand_ins.check_size(
                    whole_number(request.headers.get("content-length")) or 0
                )
                data = bytearray()
                async for piece in request.stream():
                    running.hand_ins.check_size(len(data) + len(piece))
                    data += piece
                filename = text(request, "filename") or ""
                new = await running.hand_in(member, bytes(data), filename, other)
        except ClientDisconnect:
            raise bad_request("the upload was cut short") from None
        finally:
            self._uploading[member] -= 1
        return PrivateJson(describe_version(running, new), HTTPStatus.CREATED)

    async def _put_in_play(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        running, submission = await self._version(request)
        if not submission.accepted:
            raise bad_request("only a version that was accepted can be put in play")
        with _refusals():
            await running.hand_ins.put_in_play(submission, by_staff=bool(text(request, "for")))
        await running.refresh()
        return PrivateJson({**describe_version(running, submission), "in_play": True})

    async def _show(self, request: Request) -> Json:
        running, submission = await self._version(request)
        submissions = running.contest.submissions
        async with self._throttle.turn():
            files = uploads.files_in(await submissions.archive(submission) or _gone())
        log = await submissions.log(submission)
        return PrivateJson({**describe_version(running, submission), "log": log, "files": files})

    async def _source(self, request: Request) -> Response:
        running, submission = await self._version(request)
        async with self._throttle.turn():
            archive = await running.contest.submissions.archive(submission) or _gone()
            if (name := text(request, "file")) is None:
                headers = download(f"version-{submission.number}.zip") | NOT_STORED
                return Response(archive, headers=headers, media_type="application/zip")
            if (data := await trio.to_thread.run_sync(uploads.file_from, archive, name)) is None:
                raise not_found("this version has no such file")
        return Response(data, headers=NOT_STORED, media_type="text/plain")

    async def _game_log(self, request: Request) -> Json:
        member, logs = await self._sign_in.member(request), []
        async with self._throttle.turn():
            if (found := await self._sign_in.store.load_game(request.path_params["id"])) is None:
                raise not_found("there is no such game, or it has been pruned")
            for contest in (running.contest for running in self._contests):
                entry = None if member.staff else await contest.submissions.entry_of(member)
                logs += await load_logs(contest, found[0], await seats_of(contest, entry, found[0]))
        if not (logs or member.staff):
            raise HTTPException(HTTPStatus.FORBIDDEN, "no bot of yours played in that game")
        return PrivateJson({"logs": [describe_log(*each) for each in logs]})

    async def _overview(self, request: Request) -> Json:
        member, running = await self._sign_in.member(request), contest_of(request, self._contests)
        _require_staff(member)
        async with self._overviews.turn():
            entries = await overview(running.contest, running.ladder.record)
        waiting = await running.contest.submissions.waiting()
        blocked = {
            v.entry.nickname: running.blocked[v.id] for v in waiting if v.id in running.blocked
        }
        return PrivateJson({"entries": entries, "blocked": blocked})

    async def _version(self, request: Request) -> tuple[RunningContest, Submission]:
        member, running = await self._sign_in.member(request), contest_of(request, self._contests)
        submissions, number = (
            running.contest.submissions,
            whole_number(request.path_params["number"]),
        )
        with _refusals():
            other = await _named_by_staff(request, running, member)
            entry = other or await submissions.entry_of(member)
        return running, await submissions.find(entry, number or 0) or _gone()


async def _named_by_staff(request: Request, running: RunningContest, asker: Member) -> Entry | None:
    """The entry that the parameter `for` names, if it is given."""
    if (name := text(request, "for")) is None:
        return None
    _require_staff(asker)
    try:
        return find_entry(await running.contest.submissions.roll(), name)
    except BadMember as error:
        raise not_found(error) from None


def _require_staff(member: Member) -> None:
    if not member.staff:
        raise HTTPException(HTTPStatus.FORBIDDEN, "that is only for the contest's staff")


def _gone() -> NoReturn:
    raise not_found("you have no such version")


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except (Refused, BadMember) as error:
        raise HTTPException(
            _STATUSES.get(type(error), HTTPStatus.BAD_REQUEST), str(error)
        ) from None
    except (HostFault, OSError):
        cause = "the server cannot store that just now, through no fault of yours; try again"
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, cause) from None
