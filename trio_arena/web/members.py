"""Signing members in and out, and telling which member a request comes from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from weakref import WeakValueDictionary

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from trio_arena.hall.ids import Ids, hash_token
from trio_arena.net.connection import Connection, Ending
from trio_arena.net.supervisor import Service
from trio_arena.server.context import ServerContext
from trio_arena.server.members import COOKIE, session_in, signed_in, token_in
from trio_arena.store.database import StoreError
from trio_arena.store.members import Credentials, Member, Members
from trio_arena.store.store import Store
from trio_arena.web.exchange import check_origin, set_cookie
from trio_arena.web.throttle import Busy

#: An address has its wrong tokens answered one at a time, each after this long.
WRONG_TOKEN_SECONDS = 0.5
_MOST_WRONG_WAITING = 10
_COOKIE_SECONDS = 365 * 24 * 3600


class SignIn:
    def __init__(self, context: ServerContext) -> None:
        self._context = context
        self._turns = WeakValueDictionary[str | None, trio.Lock]()

    @property
    def store(self) -> Store:
        """For a request that has come from a member, since without a store there are none."""
        assert self._context.store is not None
        return self._context.store

    def check_origin(self, request: Request) -> None:
        """Refuse an action that another site asks for, even where any site may open a game."""
        check_origin(request, self._context.settings.origins.named)

    def member_by_cookie(self, request: Request) -> Member | None:
        """This answers at once, so it must not tell whether a token is good."""
        return signed_in(self._context.members, {"cookie": request.headers.get("cookie", "")})

    async def asker(self, request: Request) -> Member | None:
        """The member, or None for a visitor. A wrong token is refused."""
        if token_in(request.headers) is None:
            return self.member_by_cookie(request)
        return await self.member(request)

    async def member(self, request: Request) -> Member:
        """The member, or else a refusal. A good token is never slowed by a neighbour's bad ones."""
        headers = request.headers
        if (member := signed_in(self._context.members, headers)) is not None:
            return member
        cause = "sign in, or send your token"
        if token_in(headers) is not None:
            cause = "that token is wrong, or has been replaced; the host can give you a new one"
        await self.slow_if_wrong(headers, request.state.address_key)
        raise HTTPException(HTTPStatus.UNAUTHORIZED, cause, {"www-authenticate": "Bearer"})

    async def owner_of_link(self, request: Request) -> Member:
        """The member whose unused link has the secret that is sent in the place of a token."""
        secret, members = token_in(request.headers) or "", self._context.members
        if members is not None and (member := members.with_link(hash_token(secret))):
            return member
        await self._wait_in_line(request.state.address_key)
        raise _used_link()

    async def slow_if_wrong(self, headers: Mapping[str, str], address_key: str | None) -> None:
        """If `headers` have a token or a cookie that is nobody's, wait in line or raise `Busy`."""
        given = token_in(headers) is not None or session_in(headers) is not None
        if given and signed_in(self._context.members, headers) is None:
            await self._wait_in_line(address_key)

    async def begin_session(self, request: Request, response: Response, *, by_link: bool) -> None:
        """Give the browser a cookie for the good token, or secret of a link, that it has sent."""
        if (given := token_in(request.headers)) is None:
            return
        hashes = hash_token(given), hash_token(secret := Ids().token())
        if not await Members(self.store).begin_session(*hashes, by_link=by_link):
            raise _used_link()  # by another browser, since it was looked up
        set_cookie(request, response, COOKIE, secret, _COOKIE_SECONDS)

    async def end_session(self, request: Request, response: Response) -> None:
        if (secret := session_in(request.headers)) is not None and self.member_by_cookie(request):
            await Members(self.store).end_session(hash_token(secret))
        set_cookie(request, response, COOKIE, "", 0)

    async def draw_token(self, request: Request) -> str:
        """Replace the asker's token. Their link and their other browsers' sessions end with it."""
        member, token = await self.member(request), Ids().token()
        keep = hash_token(session_in(request.headers) or "")
        await Members(self.store).reset({member: Credentials(hash_token(token))}, keep)
        return token

    async def _wait_in_line(self, address_key: str | None) -> None:
        turn = self._turns.setdefault(address_key, trio.Lock())
        if turn.statistics().tasks_waiting >= _MOST_WRONG_WAITING:
            raise Busy("too many wrong tokens have come from your address; try again later")
        async with turn:
            await trio.sleep(WRONG_TOKEN_SECONDS)


class SlowedService:
    """A game's server, which a wrong token reaches no faster than it is answered over HTTP."""

    def __init__(self, service: Service, sign_in: SignIn) -> None:
        self._service, self._sign_in = service, sign_in
        self.name, self.limits = service.name, service.limits

    async def talk(self, connection: Connection) -> None:
        try:
            with suppress(StoreError):  # they can still play as a visitor
                await self._sign_in.slow_if_wrong(connection.credentials, connection.address_key)
        except Busy:
            connection.close(Ending.FULL)
        else:
            await self._service.talk(connection)

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        return self._service.farewell(ending)


def _used_link() -> HTTPException:
    cause = "that link has been used, or is not whole. A link works once: sign in with your token"
    return HTTPException(HTTPStatus.UNAUTHORIZED, cause, {"www-authenticate": "Bearer"})
