"""What a room tells its players and watchers. A protocol turns these into its own messages."""

from collections.abc import Sequence
from typing import Any

import attrs
import msgspec

from trio_arena.engine.game import Result, RuleError


@attrs.frozen
class Seated:
    seat: int


@attrs.frozen
class Unseated:
    """Someone has left a waiting room, and those after them have moved up a seat."""


@attrs.frozen
class Filled:
    """Only for the players, and at once: all are there. `Started` follows once that is stored."""


@attrs.frozen
class Started:
    pass


# A struct, since one is made at every move, and a frozen attrs class takes four times as long.
class Moved(msgspec.Struct, frozen=True):
    """A move was made. If it ended the game, the room has its result already and `Ended` follows.

    `action` may be one that the other seats must not see.
    """

    seat: int
    action: Any
    outcome: Sequence[Any]


@attrs.frozen
class Chosen:
    """A seat has chosen, in a step that waits for others. The last choice comes as `Moved`."""

    seat: int


@attrs.frozen
class Forfeited:
    """A seat has forfeited a game of more than two, which goes on with random moves for it."""

    seat: int
    reason: str


@attrs.frozen
class Refused:
    """Only for the player whose action it was."""

    error: RuleError


@attrs.frozen
class Away:
    """A seat lost its player, who may come back."""

    seat: int


@attrs.frozen
class Resumed:
    """A seat has a player again. If the game is over, this is all that the player is told."""

    seat: int


@attrs.frozen
class Replaced:
    """Only for a player whose seat has been taken over by a newer connection."""


@attrs.frozen
class Stalled:
    """Only for the players: the game is paused, because storage is not taking its last move."""


@attrs.frozen
class Ended:
    result: Result


Event = (
    Seated
    | Unseated
    | Filled
    | Started
    | Moved
    | Chosen
    | Forfeited
    | Refused
    | Away
    | Resumed
    | Replaced
    | Stalled
    | Ended
)
