"""What the hall needs from storage, and the records that pass between them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import attrs

from trio_arena.games.interface import AnyGame, Result

#: For how long a player who was away can still learn the result of their game.
RESULT_SECONDS = 300


class JournalError(Exception):
    """Storage refused. The message is one line for the host."""


class Move(NamedTuple):
    seat: int
    #: The action itself when it comes from a room, and its JSON when it comes from storage.
    action: Any


@attrs.frozen
class Occupant:
    name: str
    #: The built-in bot that plays this seat.
    bot: str | None = None
    #: The hash of the token that takes this seat back.
    ticket: str | None = None


@attrs.frozen(kw_only=True)
class Terms:
    """What a room is opened with. A time of 0 turns the turn clock off."""

    system: str
    turn_seconds: float = 0
    grace_seconds: float = 0
    #: How long a room that has not started is kept for a player who dropped.
    invitation_seconds: float = 300
    #: Never listed, live or finished.
    private: bool = False
    #: Waiting rooms with the same word are matched with each other. None matches with nobody.
    word: str | None = ""
    #: Whether each move is stored before anyone is told of it, so that the game survives a crash.
    durable: bool = False
    #: The game is drawn after this many moves.
    most_moves: int | None = None
    #: How long a bot waits before each move, so that people can follow.
    bot_pause: float = 0


@attrs.frozen(kw_only=True)
class GameRecord:
    """A game as its list of actions. Times are seconds since the epoch."""

    id: str
    game: str
    terms: Terms
    players: Sequence[Occupant]
    moves: Sequence[Move]
    code: str = ""
    started: float | None = None
    ended: float | None = None
    result: Result | None = None
    #: In a recovered game, how much of the present turn had gone when its server stopped.
    seconds_used: float = 0


@attrs.frozen
class Played:
    """One more move in a durable game. `number` counts from 0."""

    game_id: str
    number: int
    move: Move


class Journal(Protocol):
    async def commit(self, entry: GameRecord | Played) -> None:
        """Return once `entry` is stored, or raise `JournalError`. Entries are stored in order.

        If the caller is cancelled, the entry is still stored when that becomes possible. A record
        with a result is archived, unless it has no start: then all trace of it is removed.
        """

    async def caught_up(self) -> None:
        """Return once every entry committed so far is stored, or raise `JournalError`."""

    async def recover(self, system: str, port: int) -> Sequence[GameRecord]:
        """Take over the unfinished games that a stopped server had on `port`."""

    async def trace(self, system: str, ticket: str) -> Sequence[GameRecord]:
        """Find the game that `ticket` belongs to, if it just ended or its server has stopped.

        In the second case, take over and return all the unfinished games of that server.
        """


def replay(new_game: Callable[[], AnyGame], moves: Iterable[Move]) -> AnyGame:
    """Rebuild a game from stored moves. Raises `RuleError` if they do not fit its rules."""
    game = new_game()
    for seat, action in moves:
        game.apply(seat, game.parse_action(action))
    return game
