"""Which web pages may use a server. A browser lets any page try, and tells us which it is."""

import socket
from collections.abc import Collection
from urllib.parse import urlsplit

import attrs

from trio_arena.net.addresses import parse_ip

# Nobody can register a name under these, so no outside site can point one at this machine.
_PRIVATE_DOMAINS = (".localhost", ".local", ".internal")


def origin_allowed(origin: str | None, host: str, allowed: Collection[str]) -> bool:
    """Allow programs, which send no Origin, pages from `host` itself, and those in `allowed`."""
    if origin is None:
        return True
    origin, host = origin.lower().rstrip("/"), host.lower()
    named = {entry.lower().rstrip("/") for entry in allowed}
    return "*" in named or origin in named or origin in (f"http://{host}", f"https://{host}")


@attrs.frozen
class Origins:
    """The pages that a server takes for its own, and the others that its host has `allowed`.

    A site can point its own name at 127.0.0.1, which is called DNS rebinding. Its pages then send
    a `Host` and an `Origin` that agree. So a server on `loopback` checks the name as well.
    """

    allowed: tuple[str, ...] = ()
    loopback: bool = True

    @property
    def named(self) -> tuple[str, ...]:
        """Without "*", which lets any page play, but none pass for a member who has it open."""
        return tuple(each for each in self.allowed if each != "*")

    def allow_page(self, origin: str, host: str) -> bool:
        """Whether a page of `origin` may open a WebSocket, with `host` as its Host header."""
        return origin_allowed(origin, host if self.allow_host(host) else "", self.allowed)

    def allow_host(self, host: str) -> bool:
        """Whether the server answers to the name in a Host header."""
        if not self.loopback or "*" in self.allowed:
            return True
        name = _name_in(f"//{host}")
        return name is not None and (
            "." not in name
            or parse_ip(name) is not None
            or name.endswith(_PRIVATE_DOMAINS)
            or name in map(_name_in, self.allowed)
            or name == socket.gethostname().lower()
        )


def _name_in(url: str) -> str | None:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return None
