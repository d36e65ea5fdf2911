"""Which lines are turns, and when to send again. Pure: the caller reads, writes and tells the time.

The resend rule: silence until the deadline, or a line that cannot be understood, is a failure.
Each failure sends our last message again, until the retries are used up.

Messages carry no number, so the peer's resend looks just like a second shot at the same cell.
The duplicate rules tell them apart:

1. A copy that arrives before our reply has gone out is no turn. Any other line is kept.
2. A duplicate is never answered, and a second `start` is never a turn.
3. A copy that arrives before the peer's timer can have fired is a real turn.
4. A later copy is dropped, because our resend will answer it if it was real. If we never resend,
   it is held instead, and is real once nothing has followed it for a while.
5. The peer may play each of our resends as a turn, so after k of them we gather up to k+1 replies.
6. We never send the same line as two turns running. That is up to whoever picks the shot.

The rules lean on each other. Run the stall simulation in the tests after any change.
"""

import enum
import math
from collections import deque

from trio_arena.p2p.wire import Garbage, Line, Message, Start

# These describe the peer's one-second timer, so they do not follow our own timeout.
_BEFORE_THEIR_TIMER = 0.95
_HOLD_SECONDS = 3.0
_GATHER_SECONDS = 0.3

# More than the longest game has lines, so only a flood loses any.
_MOST_KEPT = 1000


class CommunicationError(Exception):
    """The game cannot go on. The message gives the cause."""


class Step(enum.Enum):
    #: Ask again at `deadline`, or as soon as there is more input.
    WAIT = enum.auto()
    #: Send our last message again.
    RESEND = enum.auto()
    #: The peer's turn is over: answer its last shot, and call `sent`.
    ANSWER = enum.auto()


class Turns:
    def __init__(self, now: float, *, timeout: float, retries: int) -> None:
        """Wait for `start`, or call `sent` if it is ours to send. A `timeout` of 0 is for ever."""
        self._timeout = timeout or math.inf
        self._retries = retries
        self.deadline = now + self._timeout
        #: Why no more lines will come, once that is so.
        self.ending: str | None = None
        self._inbox: deque[tuple[Line, float]] = deque()
        #: When our latest message first went out.
        self._sent_at = -math.inf
        #: The line that it answered, and until when a copy of that cannot be a resend.
        self._answered: Message | None = None
        self._copies_real_until = -math.inf
        #: What has happened since.
        self._failures = 0
        self._held: Message | None = None
        self._accepted: list[Message] = []

    @property
    def under_way(self) -> bool:
        """Whether any line has been accepted yet."""
        return self._answered is not None or bool(self._accepted)

    @property
    def spent(self) -> bool:
        """Whether the input has ended, and holds nothing for another turn."""
        return self.ending is not None and all(line in self._accepted for line, _ in self._inbox)

    def hear(self, line: Line, now: float) -> None:
        """A line has arrived. Call this at once, whoever's turn it is."""
        if len(self._inbox) < _MOST_KEPT:
            self._inbox.append((line, now))

    def sent(self, now: float) -> None:
        """A new message of ours has gone out."""
        self._answered = self._accepted[-1] if self._accepted else None
        while self._inbox and self._inbox[0][0] == self._answered:  # rule 1
            self._inbox.popleft()
        self._copies_real_until = self._sent_at + _BEFORE_THEIR_TIMER
        self._sent_at, self.deadline = now, now + self._timeout
        self._failures, self._held, self._accepted = 0, None, []

    def next_step(self, now: float) -> Message | Step:
        """Return a message to play, or what to do. Raises `CommunicationError`."""
        while len(self._accepted) <= self._resends:  # rule 5
            step: Message | Step | None
            if not self._inbox:
                step = self._on_quiet(now)
            elif self._accepted:
                step = self._on_further_line(self._inbox.popleft()[0], now)
            else:
                step = self._on_first_line(*self._inbox.popleft(), now)
            if step is not None:
                return step
        return Step.ANSWER

    @property
    def _awaiting_start(self) -> bool:
        return self._sent_at == -math.inf

    @property
    def _resends(self) -> int:
        return 0 if self._awaiting_start else self._failures

    def _on_first_line(self, line: Line, arrived: float, now: float) -> Message | Step | None:
        if isinstance(line, Garbage):
            return self._fail(f"the other side sent '{line.text}', which is no message", now)
        if self._awaiting_start:
            if isinstance(line, Start):
                return self._accept(line, now)
            return self._fail("the other side did not begin with start", now)
        if isinstance(line, Start):  # rule 2
            return None
        if line != self._answered:
            return self._accept(line, now)
        if arrived <= self._copies_real_until and not self._resends:  # rule 3
            return self._accept(line, now)
        if self._timeout == math.inf:  # rule 4
            self._held, self.deadline = line, arrived + _HOLD_SECONDS
        return None

    def _on_further_line(self, line: Line, now: float) -> Message | None:
        if isinstance(line, Garbage | Start) or line in (self._answered, self._accepted[-1]):
            return None
        return self._accept(line, now)

    def _on_quiet(self, now: float) -> Message | Step | None:
        if now < self.deadline and self.ending is None:
            return Step.WAIT
        if self._accepted:
            return Step.ANSWER
        if self.ending is not None:
            raise CommunicationError(self.ending)
        if self._held is not None:
            return self._accept(self._held, now)
        return self._fail(
            f"no {'start' if self._awaiting_start else 'new answer'} came within "
            f"{self._timeout:g} s; to play against a person, use -timeout 0",
            now,
        )

    def _accept(self, message: Message, now: float) -> Message:
        if not self._accepted:
            self.deadline = now + _GATHER_SECONDS
        self._accepted.append(message)
        return message

    def _fail(self, cause: str, now: float) -> Step | None:
        if self._failures == self._retries:
            raise CommunicationError(f"gave up on try {self._failures + 1}: {cause}")
        self._failures += 1
        self._held, self.deadline = None, now + self._timeout
        return None if self._awaiting_start else Step.RESEND
