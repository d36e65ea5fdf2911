"""What a pool asks of its worker processes, and what they answer. Each is one line of JSON."""

from collections.abc import Sequence
from typing import Any

import msgspec

from trio_arena.contest.referee import Forfeit, Timing
from trio_arena.engine.game import Result
from trio_arena.programs.referee_side import BotLimits


class WorkerConfig(msgspec.Struct, frozen=True, kw_only=True):
    """What holds for all of a pool's games. It is a worker's first line."""

    #: A built-in game's name, or FILE.py:CLASS.
    game: str
    bot_limits: BotLimits = BotLimits()
    #: Whether the first bot plays alone, against what the second has set up.
    solo: bool = False
    #: Whether each outcome has its moves.
    keep_moves: bool = False
    #: Whether the bots' logs are passed on as they come.
    verbose: bool = False

    def first_bot_seat(self, number: int) -> int:
        return 0 if self.solo else number % 2


class Batch(msgspec.Struct, frozen=True):
    """Some games between two bots. The seed and a game's number settle its seats and dice."""

    bots: tuple[str, str]
    seed: str
    numbers: list[int]


class Outcome(msgspec.Struct, array_like=True, gc=False):
    number: int
    #: The seat of the batch's first bot.
    seat: int
    #: The winner's seat, and how the game ended, as in a `Result`.
    winner: int | None
    reason: str
    aborted: bool
    move_count: int
    started: float
    ended: float
    forfeit: Forfeit | None
    #: Each seat and action, if they are kept.
    moves: Sequence[tuple[int, Any]] | None

    @property
    def result(self) -> Result:
        return Result(self.winner, self.reason, aborted=self.aborted)

    def bot_in(self, seat: int) -> int:
        """Which of the batch's bots, 0 or 1, had `seat`."""
        return seat ^ self.seat


class Progress(msgspec.Struct):
    """The next games of a batch, with the time that each of its bots took over them."""

    outcomes: list[Outcome]
    timings: tuple[Timing, Timing]
    #: Why the worker cannot go on. A bot's fault is a forfeit, and never this.
    failure: str | None = None
