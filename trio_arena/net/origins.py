"""Which web pages may open a WebSocket. A browser lets any page try, and tells us which it is."""

from collections.abc import Collection


def origin_allowed(origin: str | None, host: str, allowed: Collection[str]) -> bool:
    """Allow programs, which send no Origin, pages from `host` itself, and those in `allowed`."""
    if origin is None:
        return True
    origin, host = origin.lower().rstrip("/"), host.lower()
    named = {entry.lower().rstrip("/") for entry in allowed}
    return "*" in named or origin in named or origin in (f"http://{host}", f"https://{host}")
