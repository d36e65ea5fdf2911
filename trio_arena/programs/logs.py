"""What programs write to stderr: the end of it, a game's worth by move, and lines as they come."""

import logging
from collections import deque
from collections.abc import Sized

import msgspec

from trio_arena.net.limits import KIB
from trio_arena.text import excerpt

logger = logging.getLogger(__name__)

#: How much of a bot's log is kept of each game: a quarter from its start, the rest from its end.
KEPT_BYTES_A_GAME = 64 * KIB

_TAIL_BYTES = 16 * KIB
_LONGEST_SHOWN = 4000


class Log:
    """The end of what a program has written, however much that was."""

    def __init__(self) -> None:
        #: How many bytes were written in all.
        self.total = 0
        self._kept = b""

    def add(self, data: bytes) -> None:
        self.total += len(data)
        self._kept = (self._kept + data)[-_TAIL_BYTES:]

    def tail(self, count: int = 10) -> list[str]:
        """The last lines that are not blank, each short and safe in a terminal."""
        lines = [line.expandtabs(4) for line in self._kept.splitlines() if line.strip()]
        return [excerpt(line) for line in lines[-count:]]


class Echo:
    """Shows output under --verbose, in whole lines however it was split on its way."""

    def __init__(self) -> None:
        self._label = ""
        self._unfinished = b""

    def add(self, label: str, data: bytes) -> None:
        if not logger.isEnabledFor(logging.DEBUG):
            return
        if not self._unfinished:
            self._label = label
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in lines:
            self._show(line)
            self._label = label
        self._unfinished = self._unfinished[: _LONGEST_SHOWN * 4]

    def finish(self) -> None:
        """Show a last line that has no ending."""
        if self._unfinished:
            self._show(self._unfinished)
            self._unfinished = b""

    def _show(self, line: bytes) -> None:
        text = excerpt(line.removesuffix(b"\r").expandtabs(4), _LONGEST_SHOWN)
        logger.debug("%s", f"[{self._label}] {text}" if self._label else text)


class LogPart(msgspec.Struct, frozen=True, array_like=True):
    """What a bot logged from being asked for one move until being asked for its next."""

    #: Counted from 1 over all seats. 0 is the time before the bot's first move.
    move: int
    #: As the bot wrote it, so not yet safe in a terminal.
    text: str


class GameLog:
    """A bot's log of its present game, capped and split by move."""

    def __init__(self, name: str) -> None:
        #: How many bytes the bot has written in this game.
        self.total = 0
        self._name = name
        self._number: int | None = None
        self._moves: Sized | None = None
        self._move = 0
        self._head: list[tuple[int, bytes]] = []
        self._tail: deque[tuple[int, bytes]] = deque()
        self._tail_bytes = self._left_out = 0
        self._echo = Echo()

    def begin(self, number: int, moves: Sized, name: str | None = None) -> None:
        """Say which game the bot starts next. `moves` is that game's growing list of moves.

        Without this call, lines have no game's number, and only the bot's own moves are counted.
        """
        self._number, self._moves, self._name = number, moves, name or self._name

    def take(self) -> tuple[LogPart, ...]:
        """The log of the game that was started last."""
        if not self.total:
            return ()
        gap = f"\n[{self._left_out:,} bytes left out]\n".encode()
        middle = [(self._tail[0][0], gap)] if self._left_out else []
        by_move: dict[int, bytearray] = {}
        for move, data in (*self._head, *middle, *self._tail):
            by_move.setdefault(move, bytearray()).extend(data)
        return tuple(LogPart(move, data.decode(errors="replace")) for move, data in by_move.items())

    def start_game(self) -> None:
        self._move = 0
        if self.total:
            self.finish_line()
            self.total = self._tail_bytes = self._left_out = 0
            self._head.clear()
            self._tail.clear()

    def start_move(self) -> None:
        self._move = (self._move if self._moves is None else len(self._moves)) + 1

    def finish_line(self) -> None:
        self._echo.finish()

    def add(self, data: bytes) -> None:
        game = "" if self._number is None else f" game {self._number}"
        move = f"move {self._move}" if self._move else "start"
        self._echo.add(f"{self._name}{game} {move}", data)
        room = max(KEPT_BYTES_A_GAME // 4 - self.total, 0)
        self.total += len(data)
        if room:
            self._head.append((self._move, data[:room]))
        if rest := data[room:]:
            self._tail.append((self._move, rest))
            self._tail_bytes += len(rest)
        while (excess := self._tail_bytes - KEPT_BYTES_A_GAME * 3 // 4) > 0:
            oldest_move, oldest = self._tail.popleft()
            if len(oldest) > excess:
                self._tail.appendleft((oldest_move, oldest[excess:]))
            self._tail_bytes -= min(excess, len(oldest))
            self._left_out += min(excess, len(oldest))
