"""The one interface that rooms, referees, replays and recovery all drive."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import attrs
import msgspec

ActionT = TypeVar("ActionT")
ViewT = TypeVar("ViewT")
T = TypeVar("T")


class RuleError(Exception):
    """The action is not allowed, and nothing has changed. The message is for the player."""


class NotYourTurn(RuleError):
    def __init__(self, message: str = "it is not your turn") -> None:
        super().__init__(message)


class GameOver(RuleError):
    def __init__(self, message: str = "the game is over") -> None:
        super().__init__(message)


@attrs.frozen
class Result:
    """How a game ended. With no winner it is a draw, unless it was aborted and does not count."""

    winner: int | None
    reason: str = "played"
    aborted: bool = attrs.field(default=False, kw_only=True)

    def verdict(self, seat: int) -> str:
        """Return "win", "loss" or "draw" for the player in `seat`."""
        if self.winner is None:
            return "draw"
        return "win" if self.winner == seat else "loss"

    def describe(self, names: Sequence[str]) -> str:
        """Say it in a few words, given each seat's name."""
        if self.winner is not None:
            outcome = f"{names[self.winner]} wins"
        else:
            outcome = "aborted" if self.aborted else "a draw"
        return outcome if self.reason == "played" else f"{outcome} ({self.reason})"


class Game(ABC, Generic[ActionT, ViewT]):
    """A game in progress: a state machine with no I/O, no clock and no global randomness.

    A subclass sets `name`, `action_type` and `view_type`, implements `play`, `view` and
    `legal_actions`, and keeps `turn` and `result` up to date. Actions and views are attrs values
    that turn into JSON. The same actions must always give the same state, because that is how a
    game is stored.
    """

    name: str
    action_type: type[ActionT]
    view_type: type[ViewT]

    #: Two, or None to let anyone join at any time.
    seats: int | None = 2
    #: The seat that must move, and whose clock runs. None when the game has no turns.
    turn: int | None = 0
    #: False lets any seat act at any time, whatever `turn` says.
    strict_turns: bool = True
    #: None until the game is over.
    result: Result | None = None

    def apply(self, seat: int, action: ActionT) -> Sequence[object]:
        """Make a move and return what happened, or raise `RuleError` and change nothing."""
        if self.result is not None:
            raise GameOver
        if self.strict_turns and seat != self.turn:
            raise NotYourTurn
        outcome = self.play(seat, action) or ()
        result: object = self.result
        if result is None or self.seats is None:
            return outcome
        if not (isinstance(result, Result) and result.winner in (0, 1, None)):
            raise AssertionError(
                f"{type(self).__name__}.play set `result` to {result!r}, "
                "not Result(0), Result(1) or Result(None)"
            )
        return outcome

    @abstractmethod
    def play(self, seat: int, action: ActionT) -> Sequence[object] | None:
        """Do the work of `apply`, which has checked the turn. Returning events is optional."""

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """Return all that `seat` may know, as a value that later moves do not change."""

    @abstractmethod
    def legal_actions(self, view: ViewT) -> Sequence[ActionT]:
        """List the moves open to whoever has `view` and is to move, going by the view alone."""

    def public_view(self) -> object:
        """Return what a spectator may know. By default that is nothing."""
        return None

    def parse_action(self, data: object) -> ActionT:
        """Turn decoded JSON into an action, or raise `RuleError`."""
        return parse(data, self.action_type)

    def parse_view(self, data: object) -> ViewT:
        """Turn decoded JSON into a view, or raise `RuleError`."""
        return parse(data, self.view_type)

    def view_to_json(self, view: ViewT) -> object:
        """Turn a view into the plain values that a bot program is sent."""
        return msgspec.to_builtins(view)


AnyGame = Game[Any, Any]


def parse(data: object, kind: type[T]) -> T:
    """Convert decoded JSON to `kind`. The `RuleError` for a mismatch names the field."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise RuleError(f"not a valid {kind.__name__.lower()}: {error}") from None
