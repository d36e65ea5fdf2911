"""WebSocket frames, to and from messages. Pure: wsproto does the parsing."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, cast

from wsproto.frame_protocol import CloseReason, FrameDecoder, FrameProtocol, Opcode, ParseFailed

from trio_arena.net.connection import Ending
from trio_arena.net.framing import TooLong

# Whole frames leave no state behind, so every connection can share these.
SERVER_FRAMES = FrameProtocol(client=False, extensions=[])
CLIENT_FRAMES = FrameProtocol(client=True, extensions=[])
#: The first byte of every close frame.
CLOSE_FRAME = b"\x88"

_CLOSE_CODES = {
    Ending.TOO_LONG: CloseReason.MESSAGE_TOO_BIG,
    Ending.FULL: CloseReason.TRY_AGAIN_LATER,
    Ending.FAILED: CloseReason.INTERNAL_ERROR,
    Ending.STOPPING: CloseReason.GOING_AWAY,
}
# Looking a member up on its enum is slow, and these are read at every message.
_TEXT, _CONTINUATION, _CLOSE, _PING = Opcode.TEXT, Opcode.CONTINUATION, Opcode.CLOSE, Opcode.PING


class Ping(NamedTuple):
    payload: bytes


class Close(NamedTuple):
    """The client has closed, or has broken the protocol. `code` is the one to answer with."""

    code: int


def close_code(ending: Ending | None) -> int:
    return _CLOSE_CODES.get(ending or Ending.DONE, CloseReason.NORMAL_CLOSURE)


def client_frames(messages: Sequence[bytes]) -> bytes:
    return b"".join(CLIENT_FRAMES.send_data(each.decode(errors="replace")) for each in messages)


def server_frames(messages: Sequence[bytes]) -> bytes:
    data = b""
    for message in messages:
        text = message if message.isascii() else message.decode(errors="replace").encode()
        data += _text_header(len(text)) + text
    return data


@lru_cache(maxsize=1024)
def _text_header(size: int) -> bytes:
    """A server's frames are not masked, so all of one size begin alike."""
    frame = SERVER_FRAMES.send_data(" " * size)
    return bytes(frame[: len(frame) - size])


class MessageReader:
    """Puts a client's frames together. It gives the same messages however its input is split.

    wsproto's `FrameProtocol` would do part of this, but it is a reference cycle, which would leave
    garbage for the collector at the end of every connection.
    """

    __slots__ = ("_decoder", "_kind", "_left", "_limit", "_parts")

    def __init__(self, limit: int) -> None:
        self._decoder = FrameDecoder(client=False)
        self._limit = self._left = limit
        #: Whether an unfinished message is text or binary, and what has come of it.
        self._kind: Opcode | None = None
        self._parts = b""

    def feed(self, data: bytes) -> None:
        self._decoder.receive_bytes(data)

    @property
    def has_input(self) -> bool:
        return bool(self._decoder.buffer)

    def next_event(self) -> bytes | Ping | Close | None:
        """Take the next message or control frame, if there is one. Raises `TooLong`."""
        decoder = self._decoder
        try:
            while decoder.buffer and (frame := decoder.process_buffer()):
                opcode, payload, whole, final = cast("tuple[Opcode, bytes, bool, bool]", frame)
                if opcode < _CLOSE:
                    self._add(opcode, payload)
                    if whole and final:
                        return self._take()
                    if not payload:
                        self._count(1)  # or empty fragments could go on for ever
                elif opcode is _PING:
                    return Ping(payload)
                elif opcode is _CLOSE:
                    return Close(_code_in(payload))
        except ParseFailed as error:
            return Close(error.code)
        except UnicodeDecodeError:
            return Close(CloseReason.INVALID_FRAME_PAYLOAD_DATA)
        return None

    def _add(self, opcode: Opcode, payload: bytes) -> None:
        if (opcode is _CONTINUATION) is (self._kind is None):
            raise ParseFailed("fragments are out of order")
        self._count(len(payload))
        self._kind = self._kind or opcode
        self._parts += payload

    def _count(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise TooLong

    def _take(self) -> bytes:
        message = self._parts
        if self._kind is _TEXT:
            message.decode()  # text must be UTF-8
        self._kind, self._parts, self._left = None, b"", self._limit
        return message


def _code_in(payload: bytes) -> int:
    """Raises `ParseFailed` for a code or a reason that a close frame may not have."""
    checker = FrameProtocol(client=True, extensions=[])
    checker.receive_bytes(CLOSE_FRAME + bytes([len(payload)]) + payload)
    (frame,) = checker.received_frames()
    return cast("tuple[int, str]", frame.payload)[0]
