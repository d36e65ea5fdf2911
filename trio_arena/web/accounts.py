"""The routes of a member's account: signing in and out, a new token, and a new nickname."""

from collections.abc import Sequence
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.routing import Route

from trio_arena.contest.nicknames import change_nickname
from trio_arena.contest.running import RunningContest
from trio_arena.store.members import BadMember, Member
from trio_arena.text import BadText
from trio_arena.web.entries import contest_named, describe_version
from trio_arena.web.exchange import Json, PrivateJson, bad_request, text
from trio_arena.web.members import SignIn
from trio_arena.web.throttle import Throttle


class AccountsApi:
    def __init__(self, contests: Sequence[RunningContest], sign_in: SignIn) -> None:
        self._contests, self._sign_in = contests, sign_in
        self._renaming = Throttle()  # it rewrites all of an entry's games
        self.routes = [
            Route("/api/link", self._whose_link),
            Route("/actions/use-link", self._use_link, methods=["POST"]),
            Route("/actions/sign-in", self._use_token, methods=["POST"]),
            Route("/actions/sign-out", self._sign_out, methods=["POST"]),
            Route("/actions/new-token", self._draw_token, methods=["POST"]),
            Route("/actions/nickname", self._rename, methods=["POST"]),
            Route("/api/session", self._session),
            Route("/api/me", self._me),
        ]

    async def _whose_link(self, request: Request) -> Json:
        return PrivateJson({"name": (await self._sign_in.owner_of_link(request)).nickname})

    async def _use_link(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        response = await self._describe(await self._sign_in.owner_of_link(request))
        await self._sign_in.begin_session(request, response, by_link=True)
        return response

    async def _use_token(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        response = await self._me(request)
        await self._sign_in.begin_session(request, response, by_link=False)
        return response

    async def _sign_out(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        await self._sign_in.end_session(request, response := PrivateJson({}))
        return response

    async def _draw_token(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        return PrivateJson({"token": await self._sign_in.draw_token(request)})

    async def _rename(self, request: Request) -> Json:
        self._sign_in.check_origin(request)
        member, wanted = await self._sign_in.member(request), text(request, "name") or ""
        number = member.number
        try:
            if contest := text(request, "contest"):
                submissions = contest_named(contest, self._contests).contest.submissions
                number = (await submissions.entry_of(member)).number
            async with self._renaming.turn():
                nickname = await change_nickname(self._sign_in.store, number, wanted)
        except BadText as error:
            raise bad_request(error) from None
        except BadMember as error:
            raise HTTPException(HTTPStatus.CONFLICT, str(error)) from None
        for running in self._contests:
            await running.refresh()
        return PrivateJson({"name": nickname})

    async def _session(self, request: Request) -> Json:
        if (member := self._sign_in.member_by_cookie(request)) is None:
            return PrivateJson({"name": None})
        contests = [running.contest for running in self._contests]
        entries = {c.id: (await c.submissions.entry_of(member)).nickname for c in contests}
        return PrivateJson({"name": member.nickname, "staff": member.staff, "entries": entries})

    async def _me(self, request: Request) -> Json:
        return await self._describe(await self._sign_in.member(request))

    async def _describe(self, member: Member) -> Json:
        versions, takes = [], []
        for running in self._contests:
            submissions = running.contest.submissions
            entry = await submissions.entry_of(member)
            versions += [describe_version(running, each) for each in await submissions.of(entry)]
            takes += [running.contest.id] if await running.hand_ins.is_open_to(entry) else []
        versions.sort(key=lambda each: -each["submitted"])
        return PrivateJson({"name": member.nickname, "versions": versions, "open": takes})
