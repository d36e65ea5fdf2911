"""What a pool is asked to play, and what it answers. All of it is plain values that fit in JSON."""

from collections.abc import Sequence
from typing import Any

import msgspec

from trio_arena.contest.referee import Forfeit, Timing
from trio_arena.engine.game import Result
from trio_arena.programs.limits import BotLimits


class WorkerConfig(msgspec.Struct, frozen=True, kw_only=True):
    """What holds for all of a pool's games."""

    #: Any name that `load_game` takes, and the game's options.
    game: str
    options: dict[str, Any] = {}
    #: How many random moves each game opens with.
    opening_moves: int = 0
    bot_limits: BotLimits = BotLimits()
    #: Whether the first bot plays alone, against what the second has set up.
    solo: bool = False
    #: Whether each outcome has its moves, and the bots' logs.
    keep_moves: bool = False
    #: Whether the bots' logs are passed on as they come.
    verbose: bool = False
    #: Whether the games give way to the machine's other work.
    low_priority: bool = False
    #: Whether an exception in the game's own code aborts only that game, and not the pool.
    outlast_failures: bool = False


class Series(msgspec.Struct, frozen=True):
    """Games at one table. The seed and a game's number settle its seats and all its dice.

    In game 0 the bots sit in their order, and for each later game they all move up one seat. So
    many games as there are seats make a rotation, whose games share their dice and their opening.
    """

    #: Each as the user names it. If there are more seats, the last bot fills them too.
    bots: tuple[str, ...]
    seed: str
    numbers: Sequence[int]
    #: What logs and results call each bot, if not by its own name.
    names: tuple[str, ...] = ()
    #: Where each bot runs, from the pool's folder. "" is for a bot that names no folder.
    directories: tuple[str, ...] = ()
    #: Whether a bot learns from game to game, so that one new copy must play them all, in order.
    in_order: bool = False


class Outcome(msgspec.Struct, array_like=True, gc=False):
    """One finished game."""

    number: int
    #: The seat of the series' first bot, and how many seats there were.
    seat: int
    seats: int
    #: These five are its `Result`.
    winner: int | None
    reason: str
    aborted: bool
    scores: tuple[float, ...] | None
    forfeited: tuple[int, ...]
    move_count: int
    #: Equal for two games with the same seating, dice and moves.
    fingerprint: int
    started: float
    ended: float
    forfeits: Sequence[Forfeit]
    #: Whether the game used its dice, so that a replay needs their seed.
    used_dice: bool
    #: Each seat and action, if they are kept.
    moves: Sequence[tuple[int, Any]] | None = None
    #: Likewise for each seat, what its bot logged: the move's number from 1, and the text.
    logs: Sequence[Sequence[tuple[int, str]]] = ()
    #: The seats whose programs have yet to give an answer, as when a game ends before their turn.
    unheard: tuple[int, ...] = ()
    #: The exception that aborted it, under `outlast_failures`. It may quote what is hidden.
    failure: str | None = None

    @property
    def result(self) -> Result:
        return Result(
            self.winner,
            self.reason,
            aborted=self.aborted,
            scores=self.scores,
            forfeited=self.forfeited,
        )

    def bot_in(self, seat: int, bots: int) -> int:
        """Which of the series' bots had `seat`, given how many it names."""
        return min((seat - self.seat) % self.seats, bots - 1)

    def heard_bots(self, bots: int) -> set[int]:
        """Which of the series' bots have given an answer, in this game or an earlier one."""
        return {self.bot_in(seat, bots) for seat in range(self.seats) if seat not in self.unheard}

    def by_seat(self, values: Sequence[str]) -> list[str]:
        """Put what is in the order of the series' bots into the order of seats."""
        return [values[self.bot_in(seat, len(values))] for seat in range(self.seats)]


class Progress(msgspec.Struct):
    """The next games of a series, with the time that each of its bots took over them."""

    outcomes: list[Outcome]
    timings: list[Timing]
    #: Why the worker cannot go on. A bot's fault is a forfeit, and never this.
    failure: str | None = None
    #: The series' bots that have been seen to work between their turns.
    pondering: tuple[int, ...] = ()
