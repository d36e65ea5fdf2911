"""The rules of play around any game: who is due, the move limit, forfeits and the result.

Rooms, the match referee, replays and recovery all drive a `Session`, so they cannot disagree.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from trio_arena.engine.game import AnyGame, GameFactory, GameOver, Result

#: A game is drawn after this many moves, unless its host chooses another number.
MOST_MOVES = 1000
MOVE_LIMIT = Result(None, "move limit")


class Move(NamedTuple):
    seat: int
    #: The action itself when it comes from a session, and its JSON when it comes from storage.
    action: Any


class Session:
    """One game being played. A mistake in the game's class raises `AssertionError`."""

    __slots__ = ("_most_moves", "game", "moves", "result")

    def __init__(self, game: AnyGame, most_moves: int | None = None) -> None:
        self.game = game
        self.moves: list[Move] = []
        #: The game's own result, or one from outside its rules. None until it is over.
        self.result: Result | None = None
        self._most_moves = most_moves

    def due(self) -> int:
        """The seat that must move, in a game with turns that is not over."""
        turn = self.game.turn
        if turn not in (0, 1):
            raise AssertionError(
                f"{type(self.game).__name__} has no result, yet `turn` is {turn!r}"
            )
        return int(turn)

    def move(self, seat: int, action: Any) -> Sequence[object]:
        """Make a move and return the game's events, or raise `RuleError` and change nothing."""
        if self.result is not None:
            raise GameOver
        game = self.game
        outcome = game.apply(seat, action)
        self.moves.append(Move(seat, action))
        if game.result is not None:
            self.result = game.result
        elif len(self.moves) == self._most_moves:
            self.result = MOVE_LIMIT
        return outcome

    def forfeit(self, seat: int, reason: str) -> None:
        """`seat` has run out of time, left or broken the rules, and loses."""
        self.end(Result(1 - seat, reason))

    def end(self, result: Result) -> None:
        """End the game from outside its rules, unless it is over."""
        if self.result is None:
            self.result = result

    def replay(self, stored: Iterable[tuple[int, Any]]) -> Iterator[tuple[Move, Sequence[object]]]:
        """Make stored moves one by one, and give each as it was stored, with its events.

        Raises `RuleError` if they do not fit the game's rules.
        """
        for seat, action in stored:
            yield Move(seat, action), self.move(seat, self.game.parse_action(action))


def replay(
    new_game: GameFactory, stored: Iterable[tuple[int, Any]], most_moves: int | None = None
) -> Session:
    """Rebuild a game from stored moves. Raises `RuleError` if they do not fit its rules."""
    session = Session(new_game(), most_moves)
    for _ in session.replay(stored):
        pass
    return session
