"""What a game is: a small state machine, which a `Session` drives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import attrs
import msgspec

ActionT = TypeVar("ActionT")
ViewT = TypeVar("ViewT")
T = TypeVar("T")

MOST_SEATS = 8


class RuleError(Exception):
    """Raised by a game for an action that its rules do not allow.

    The game must be as it was before the action. The message is shown to the player.
    """


class NotYourTurn(RuleError):
    def __init__(self, message: str = "it is not your turn") -> None:
        super().__init__(message)


class GameOver(RuleError):
    def __init__(self, message: str = "the game is over") -> None:
        super().__init__(message)


def _seat_number(winner: Any) -> Any:
    """`Result(a > b)` and numpy's integers mean seats too, but do not fit in JSON as they are."""
    return int(winner) if winner in range(MOST_SEATS) else winner


@attrs.frozen
class Result:
    """How a game ended.

    Args:
        winner: The winner's seat, or None for a draw.
        reason: A few words for the players, such as "checkmate".
        aborted: True for a game that was given up, and counts for nobody.
    """

    winner: int | None = attrs.field(converter=_seat_number)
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
        """Make the move `action` for `seat`, and return the events that `play` gave.

        Raises:
            RuleError: The game is over, it is another seat's turn, or the rules refuse the
                action. Nothing has changed.
            AssertionError: `play` left a `result` that is not a `Result` for one of the seats.
        """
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
        """Make the move, and set `turn` and `result` to match. `apply` has checked the turn.

        It may return events, which a protocol of the game's own can pass on to its players.

        Raises:
            RuleError: The action is not allowed. Raise it before changing anything.
        """

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """Return all that `seat` may know, as a value that later moves do not change."""

    @abstractmethod
    def legal_actions(self, view: ViewT) -> Sequence[ActionT]:
        """List the moves open to whoever has `view` and is to move.

        Bots and clients call it on a new instance, so it must go by the view alone.
        """

    def public_view(self) -> object:
        """Return what a spectator may know, as values that fit in JSON. By default, nothing."""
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
GameFactory = Callable[[], AnyGame]


def parse(data: object, kind: type[T]) -> T:
    """Convert decoded JSON to `kind`. The `RuleError` for a mismatch names the field."""
    try:
        return msgspec.convert(data, kind, str_keys=True)  # JSON has no other keys
    except msgspec.ValidationError as error:
        raise RuleError(f"not a valid {kind.__name__.lower()}: {error}") from None
