"""The checker's own reading of a tournament's files, in the bare framing."""

import math
import re

import attrs

from trio_arena.net.framing import Framer, TooLong

_KEYWORD = re.compile(rb"TOURNAMENTFILE|GAMEFILE|ENDFILE|ERROR_LOG")
_SCORE = re.compile(r"(.*\S)\s+(-?[0-9]{1,9}(?:\.[0-9]+)?)")
_SEAT = re.compile(r"(\S+):([WB])\b")
_BOM = b"\xef\xbb\xbf"


class Files(Framer):
    """A file ends where the next keyword begins, or after `quiet` seconds with no more of it."""

    def __init__(self, limit: int, quiet: float) -> None:
        super().__init__(limit)
        self._quiet = quiet

    def next_message(self) -> bytes | None:
        self._take(len(self.buffer) - len(self.buffer.lstrip().removeprefix(_BOM)))
        if following := _KEYWORD.search(self.buffer, 1):
            return self._take(following.start()).removesuffix(_BOM).rstrip()
        if len(self.buffer) > self.limit:
            raise TooLong
        return None

    def patience(self) -> float:
        return self._quiet if self.buffer else math.inf

    def flush(self) -> bytes | None:
        return self._take(len(self.buffer)).rstrip() or None

    def frame(self, message: bytes) -> bytes:
        return message


@attrs.frozen
class File:
    raw: bytes

    @property
    def lines(self) -> list[str]:
        return [line.rstrip() for line in self.raw.decode(errors="replace").splitlines()]

    @property
    def keyword(self) -> str:
        return "".join(self.lines[:1])

    @property
    def scores(self) -> list[tuple[str, float]]:
        """The names and scores, in the file's order."""
        rows = filter(None, map(_SCORE.fullmatch, self.values("PLAYERSCORE")))
        return [(row[1], float(row[2])) for row in rows]

    @property
    def seats(self) -> dict[str, str]:
        """Who plays next, by colour."""
        named = _SEAT.findall(" ".join(self.values("NEXTPLAYERS")))
        return {colour: name for name, colour in named}

    def values(self, key: str) -> list[str]:
        prefix = f"{key}:"
        return [line.removeprefix(prefix).strip() for line in self.lines if line.startswith(prefix)]


def game_file(sender: str, colour: str, receiver: str, lead: int | None = None) -> File:
    """A move, or with the sender's `lead` the end of the game."""
    return File(
        (
            f"GAMEFILE\nFPLAYER: {sender}\nFPCOLOUR: {colour}\n"
            f"TPLAYER: {receiver}\nTPCOLOUR: {'B' if colour == 'W' else 'W'}\n"
            f"GAMEDONE: {int(lead is not None)}\nGAMESCORE: {lead or 0}\n"
            f"BOARD: a move by {sender}\n"
        ).encode()
    )
