"""Reading a request's parameters, and writing JSON replies."""

from collections.abc import Collection
from http import HTTPStatus
from urllib.parse import urlencode

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from trio_arena.net.origins import origin_allowed
from trio_arena.text import whole_number

_USUAL_PAGE = 20
_LONGEST_PAGE = 100
_POSITIONS = ("before", "after", "offset")
#: The header that keeps a reply out of the browser's cache.
NOT_STORED = {"cache-control": "no-store"}


class Json(Response):
    """Bytes are taken to be JSON already."""

    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return content if isinstance(content, bytes) else msgspec.json.encode(content)


class PrivateJson(Json):
    """What depends on who is signed in. A browser's Back button would show a stored copy."""

    def __init__(self, content: object, status: int = HTTPStatus.OK) -> None:
        super().__init__(content, status, NOT_STORED)


def bad_request(cause: object) -> HTTPException:
    return HTTPException(HTTPStatus.BAD_REQUEST, str(cause))


def not_found(cause: object) -> HTTPException:
    return HTTPException(HTTPStatus.NOT_FOUND, str(cause))


def check_origin(request: Request, allowed: Collection[str]) -> None:
    """Refuse an action that another site's page asks for."""
    if not origin_allowed(request.headers.get("origin"), request.headers.get("host", ""), allowed):
        raise HTTPException(HTTPStatus.FORBIDDEN, "this page's origin is not allowed")


def set_cookie(request: Request, response: Response, name: str, secret: str, seconds: int) -> None:
    """Keep a secret in the browser, where no script and no other site can use it. 0 s ends it."""
    # Behind a proxy, only the page's origin tells that it came over HTTPS.
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, secret, seconds, secure=secure, httponly=True, samesite="strict")


def text(request: Request, name: str) -> str | None:
    """An empty parameter counts as absent, since that is what a form's empty field sends."""
    return request.query_params.get(name) or None


def number(request: Request, name: str, least: int = 0, most: int | None = None) -> int | None:
    if (given := text(request, name)) is None:
        return None
    value = whole_number(given)
    if value is None or value < least or (most is not None and value > most):
        upper = "" if most is None else f" to {most}"
        raise bad_request(f"{name} must be a whole number from {least}{upper}")
    return value


def page_size(request: Request) -> int:
    return number(request, "limit", 1, _LONGEST_PAGE) or _USUAL_PAGE


def choice(request: Request, name: str, *choices: str) -> str | None:
    if (given := text(request, name)) not in (None, *choices):
        raise bad_request(f"{name} must be {', '.join(choices[:-1])} or {choices[-1]}")
    return given


def next_page(request: Request, **position: int) -> str:
    """The address of the same list from another `position`."""
    kept = {name: value for name, value in request.query_params.items() if name not in _POSITIONS}
    return f"{request.scope['path']}?{urlencode({**kept, **position})}"
