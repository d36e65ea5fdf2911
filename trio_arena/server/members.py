"""Which member a request or a WebSocket comes from, by its token or its cookie."""

from collections.abc import Mapping

from trio_arena.hall.ids import hash_token
from trio_arena.store.members import Member, MemberLookup

COOKIE = "trio_arena_session"


def token_in(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def session_in(headers: Mapping[str, str]) -> str | None:
    cookies = (each.strip().partition("=") for each in headers.get("cookie", "").split(";"))
    return next((value for name, _, value in cookies if name == COOKIE), None)


def signed_in(members: MemberLookup | None, headers: Mapping[str, str]) -> Member | None:
    """A token goes before a cookie, even a wrong one. Raises `StoreError`."""
    if members is None:
        return None
    if (token := token_in(headers)) is not None:
        return members.with_token(hash_token(token))
    if (session := session_in(headers)) is not None:
        return members.with_session(hash_token(session))
    return None
