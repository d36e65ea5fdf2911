"""The records of a game that pass between whoever runs it and storage."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import msgspec

from trio_arena.engine.game import Result
from trio_arena.engine.session import Move
from trio_arena.failures import HostFault

#: For how long a player who was away can still learn the result of their game.
RESULT_SECONDS = 300

_LISTS = ("scores", "forfeited", "winners")


class JournalError(HostFault):
    """Storage refused. The message is one line for the host."""


@attrs.frozen
class Occupant:
    name: str
    #: The built-in bot that plays this seat.
    bot: str | None = None
    #: The hash of the token that takes this seat back.
    token_hash: str | None = None
    #: Whether the game does not begin while they are away, as for a person at a page.
    awaited: bool = False


@attrs.frozen(kw_only=True)
class RoomOptions:
    """What a room is opened with. A time of 0 turns the turn clock off."""

    system: str
    turn_seconds: float = 0
    grace_seconds: float = 0
    #: How long a room that has not started is kept for a player who dropped.
    invitation_seconds: float = 300
    #: Never listed, live or finished.
    private: bool = False
    #: Waiting rooms with the same key are matched with each other. None matches with nobody.
    match_key: str | None = ""
    #: Whether each move is stored before anyone is told of it, so that the game survives a crash.
    durable: bool = False
    #: The game is drawn after this many moves.
    most_moves: int | None = None
    #: How long a bot waits before each move, so that people can follow.
    bot_pause: float = 0
    #: The id of the tournament that the game counts in.
    league: str | None = None


@attrs.frozen(kw_only=True)
class GameRecord:
    """A game as its list of actions. Times are seconds since the epoch."""

    id: str
    game: str
    #: Whose code it was played by, as `catalog.origin_of` gives it.
    origin: str
    options: RoomOptions
    players: Sequence[Occupant]
    moves: Sequence[Move]
    #: The game's own options, as JSON values, and the seed of its dice if it needs one.
    game_options: Mapping[str, Any] = attrs.Factory(dict)
    seed: int | None = None
    #: In a game that goes on, why each seat that has forfeited did so.
    forfeits: Mapping[int, str] = attrs.Factory(dict)
    #: The moves, counted from 0, that the referee made at random in a player's place.
    referee_moves: Sequence[int] = ()
    code: str = ""
    started: float | None = None
    ended: float | None = None
    result: Result | None = None
    #: In a recovered game, how much of the present turn had gone when its server stopped.
    seconds_used: float = 0


def result_to_json(result: Result) -> dict[str, object]:
    """A result as commands and the API show it. Its lists appear only if they are not empty."""
    fields = {**attrs.asdict(result), "winners": result.winners}
    return {key: value for key, value in fields.items() if value or key not in _LISTS}


class Played(msgspec.Struct, frozen=True):
    """One more move in a durable game. `number` counts from 0."""

    game_id: str
    number: int
    move: Move
