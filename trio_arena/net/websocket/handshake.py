"""A server's side of the HTTP request that opens a WebSocket."""

import re
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

import attrs
from wsproto import ConnectionType
from wsproto.events import AcceptConnection, RejectConnection, RejectData, Request
from wsproto.handshake import H11Handshake
from wsproto.utilities import RemoteProtocolError

from trio_arena.net.addresses import client_host
from trio_arena.net.origins import Origins, origin_allowed
from trio_arena.net.stream import DirectStream

_READ_BYTES = 4096
_END_OF_HEADERS = re.compile(rb"\n\r?\n")


@attrs.frozen
class Opening:
    """What an accepted request says."""

    query: dict[str, str]
    #: The client's IP address, also behind a proxy on this machine.
    host: str
    #: The headers that may say who the client is.
    credentials: dict[str, str]


async def accept(stream: DirectStream, path: str, origins: Origins) -> Opening | None:
    """Answer a client's request. Return None if it is refused, or if the client leaves."""
    handshake = H11Handshake(ConnectionType.SERVER)

    def refuse(status: int, why: str) -> None:
        body = f"{why}\n".encode()
        headers = [(b"content-length", b"%d" % len(body))]
        head = handshake.send(RejectConnection(status, headers, has_body=True))
        stream.write(head + handshake.send(RejectData(body)))

    try:
        if (request := await _read_request(stream, handshake)) is None:
            return None
        url = urlsplit(request.target)
        host = request.host.encode("idna").decode()  # as it was sent, and as `Origin` has it
    except RemoteProtocolError as error:
        stream.write(handshake.send(error.event_hint or RejectConnection()))
        return None
    except ValueError:
        refuse(HTTPStatus.BAD_REQUEST, "The host or the path cannot be read")
        return None
    origin = dict(request.extra_headers).get(b"origin")
    if url.path.rstrip("/") != path:
        refuse(HTTPStatus.NOT_FOUND, f"The WebSocket is at {path}")
    elif origin is not None and not origins.allow_page(origin.decode("latin-1"), host):
        refuse(HTTPStatus.FORBIDDEN, "This page's origin is not allowed")
    else:
        stream.write(handshake.send(AcceptConnection()))
        headers = request.extra_headers
        trusted = origin is None or origin_allowed(origin.decode("latin-1"), host, origins.named)
        wanted = (b"authorization", b"cookie") if trusted else ()
        credentials = {k.decode(): v.decode("latin-1") for k, v in headers if k in wanted}
        return Opening(dict(parse_qsl(url.query)), client_host(stream.host, headers), credentials)
    return None


async def _read_request(stream: DirectStream, handshake: H11Handshake) -> Request | None:
    """Whatever follows the request is left in the stream. h11 bounds the request's size."""
    before = b""
    while data := await stream.read(_READ_BYTES):
        if end := _END_OF_HEADERS.search(before + data):
            cut = end.end() - len(before)
            stream.unread(data[cut:])
            data = data[:cut]
        handshake.receive_data(data)
        for event in handshake.events():
            if isinstance(event, Request):
                return event
        before = (before + data)[-2:]
    return None
