"""Who is in a tournament, and how each can be reached just now."""

import itertools
import math
import secrets
from collections.abc import Iterable

import attrs
import trio

from trio_arena.hall import events
from trio_arena.hall.ids import hash_token
from trio_arena.hall.room import Seat
from trio_arena.net.limits import KIB
from trio_arena.net.tcp import StreamConnection
from trio_arena.text import NAME_LENGTH, canonical_name
from trio_arena.tournament import wire
from trio_arena.tournament.framing import QUIET_SECONDS, Bare, Dotted

# A client is behind once more than either of these waits to be sent to it.
_FEW_FILES = 4
_FEW_BYTES = 64 * KIB


class Refusal(Exception):
    """A client's hello or file is turned down, and `answer` tells it why."""

    def __init__(self, code: str, message: str) -> None:
        self.answer = bytes(wire.ErrorFile(code, message))


class RelayLink:
    """One client's connection.

    It can take 100 ms to learn a client's framing. So that the client has its place in the order
    of joining meanwhile, files can be sent at once, and are held until `choose_framing` is done.
    """

    def __init__(self, connection: StreamConnection) -> None:
        self._connection = connection
        self._held: list[bytes] | None = []
        self._closing = False

    async def choose_framing(self, *, dotted: bool) -> None:
        connection, limit = self._connection, self._connection.limits.file_bytes
        newline = await connection.newline_follows()
        if dotted and newline:
            connection.reframe(Dotted(limit))
        else:
            connection.reframe(Bare(limit, padded=not newline))
            connection.stream.gap = QUIET_SECONDS
        held, self._held = self._held or [], None
        for file in held:
            self.send(file)
        if self._closing:
            self.close()

    @property
    def delay(self) -> float:
        """How long our own pauses between bare files will keep back what has been sent."""
        stream = self._connection.stream
        return stream.unsent_writes * stream.gap

    @property
    def behind(self) -> bool:
        """Whether files are queuing up for it, so that their source should be slowed."""
        stream = self._connection.stream
        return self._connection.ending is None and (
            self.delay > _FEW_FILES * QUIET_SECONDS
            or stream.unsent_bytes > min(_FEW_BYTES, stream.cap / 4)
        )

    @property
    def near_cap(self) -> bool:
        """Whether our own pauses have it on the way to being dropped for its backlog."""
        stream = self._connection.stream
        return bool(stream.gap) and stream.unsent_bytes > stream.cap / 2

    async def catch_up(self) -> None:
        """Wait while our own pauses keep files back, but not for a client that does not read."""
        with trio.move_on_after(2 * self.delay):
            while self.delay and self._connection.ending is None:  # noqa: ASYNC110
                await trio.sleep(self.delay)

    def send(self, file: bytes) -> None:
        if self._held is None:
            self._connection.send(file)
        else:
            self._held.append(file)

    def close(self) -> None:
        self._closing = True
        if self._held is None:
            self._connection.close()

    def tell(self, seat: Seat, event: events.Event) -> None:
        """A room refuses a file only when the game ended while the file waited its turn."""
        if isinstance(event, events.Refused):
            self.send(bytes(wire.ErrorFile(wire.NOT_YOUR_GAME, str(event.error))))


@attrs.define(eq=False)
class TournamentPlayer:
    name: str
    #: The hash of the secret in their first hello.
    token_hash: str | None
    #: None while they are away.
    link: RelayLink | None = None
    #: While they are away, when they begin to forfeit.
    away_until: float = -math.inf

    def send(self, file: bytes) -> None:
        if self.link is not None:
            self.link.send(file)

    def check_return(self, token_hash: str | None) -> None:
        """Raise `Refusal` unless a hello with `token_hash` may take this place."""
        if self.token_hash is None:
            if self.link is not None:
                raise Refusal(
                    wire.ALREADY_STARTED, f"the tournament has started, and {self.name} is here"
                )
        elif not secrets.compare_digest(self.token_hash, token_hash or ""):
            raise Refusal(
                wire.ALREADY_STARTED, f"to come back as {self.name}, give the same secret as before"
            )


def hash_secret(hello: wire.Hello, salt: str) -> str | None:
    """People choose these secrets, so equal ones must not give equal hashes."""
    return None if hello.secret is None else hash_token(f"{salt}:{hello.secret}")


def same_name(one: str, other: str) -> bool:
    return canonical_name(one) == canonical_name(other)


def free_name(wish: str, names_in_use: Iterable[str]) -> str:
    """`wish` itself, or else the first of `wish-2`, `wish-3`… that is free and short enough."""
    taken = set(map(canonical_name, names_in_use))
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (wish[: NAME_LENGTH - len(end)] + end if end else wish for end in suffixes)
    return next(name for name in names if canonical_name(name) not in taken)
