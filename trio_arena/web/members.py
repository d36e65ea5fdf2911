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
from trio_arena.store.members import Member, Members
from trio_arena.web.throttle import Busy

#: An address has its wrong tokens answered one at a time, each after this long.
WRONG_TOKEN_SECONDS = 0.5
_MOST_WRONG_WAITING = 10
_COOKIE_SECONDS = 365 * 24 * 3600


class SignIn:
    def __init__(self, context: ServerContext) -> None:
        self._context = context
        self._turns = WeakValueDictionary[str | None, trio.Lock]()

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
        cause = "sign in with your personal link, or send your token"
        if token_in(headers) is not None:
            cause = "that token is wrong, or has been reset; ask the host for a new link"
        await self.slow_if_wrong(headers, request.state.address_key)
        raise HTTPException(HTTPStatus.UNAUTHORIZED, cause, {"www-authenticate": "Bearer"})

    async def slow_if_wrong(self, headers: Mapping[str, str], address_key: str | None) -> None:
        """If `headers` have a token or a cookie that is nobody's, wait in line or raise `Busy`."""
        given = token_in(headers) is not None or session_in(headers) is not None
        if given and signed_in(self._context.members, headers) is None:
            turn = self._turns.setdefault(address_key, trio.Lock())
            if turn.statistics().tasks_waiting >= _MOST_WRONG_WAITING:
                raise Busy("too many wrong tokens have come from your address; try again later")
            async with turn:
                await trio.sleep(WRONG_TOKEN_SECONDS)

    async def begin_session(self, request: Request, response: Response) -> None:
        """Give the browser a cookie for the token that it has sent."""
        token, store = token_in(request.headers), self._context.store
        if token is not None and store is not None:
            secret = Ids().token()
            await Members(store).begin_session(hash_token(token), hash_token(secret))
            _set_cookie(request, response, secret, _COOKIE_SECONDS)

    async def end_session(self, request: Request, response: Response) -> None:
        secret, store = session_in(request.headers), self._context.store
        if secret is not None and store is not None and self.member_by_cookie(request):
            await Members(store).end_session(hash_token(secret))
        _set_cookie(request, response, "", 0)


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


def _set_cookie(request: Request, response: Response, secret: str, seconds: int) -> None:
    # Behind a proxy, only the page's origin tells that it came over HTTPS.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, secret, seconds, secure=secure, httponly=True, samesite="strict")
