"""Games in the terms of a learner: actions as numbers, views as arrays, and results as rewards."""

import operator
from collections.abc import Container
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from trio_arena.engine.bot import SETUPS, setup_due
from trio_arena.engine.game import MOST_MOVES, Result
from trio_arena.engine.options import GameMaker
from trio_arena.engine.session import MOVE_LIMIT, Session
from trio_arena.games.catalog import whole_game

RENDER_MODES = ["ansi"]

_LARGEST = float(np.finfo(np.float32).max)
# An action need not be hashable, but it always fits in JSON.
_key = msgspec.json.Encoder().encode


@lru_cache(maxsize=256)
def _rewards_by_place(result: Result, seats: int) -> tuple[float, ...]:
    places = result.places(seats)
    return tuple(
        sum((own < other) - (own > other) for other in places) / (seats - 1) for own in places
    )


class Episodes:
    """One game after another, by the rules of a match. Both environments are a front for it."""

    def __init__(
        self, maker: GameMaker, opening_moves: int | None, render_mode: str | None
    ) -> None:
        """Raises `ValueError` for a game that cannot be trained on."""
        self.rules = rules = maker(0)
        if rules.all_actions is None or rules.view_as_numbers is None:
            raise ValueError(
                f"{rules.name} cannot be trained on: a game of your own needs `all_actions` and "
                "`view_as_numbers`, and one of OpenSpiel's needs a tensor"
            )
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode is None or 'ansi', and not {render_mode!r}")
        self.seats = rules.seats or 2
        #: The action that each number stands for.
        self.actions = tuple(rules.all_actions())
        self._numbers = {_key(action): number for number, action in enumerate(self.actions)}
        if len(self._numbers) < len(self.actions):
            raise ValueError("`all_actions` lists an action twice")
        # Many games make each action only once, and then there is no need to encode it.
        self._numbers_by_id = {id(action): number for number, action in enumerate(self.actions)}
        self._shape = np.shape(rules.view_as_numbers(rules.view(0)))
        self._maker = maker
        self._opening_moves = rules.opening_moves if opening_moves is None else opening_moves
        self._session: Session | None = None
        self._opening_left = 0

    @property
    def session(self) -> Session:
        if self._session is None:
            raise RuntimeError("call `reset` first")
        return self._session

    def observation_space(self) -> spaces.Space[Any]:
        """A game does not say how large its numbers may be."""
        return spaces.Box(-_LARGEST, _LARGEST, self._shape, np.float32)

    def begin(self, seed: int) -> None:
        self._session = Session(self._maker(seed), self.rules.most_moves or MOST_MOVES)
        self._opening_left = self._opening_moves

    def next_seat(self, placing: Container[int] = ()) -> int | None:
        """The seat that must choose next, or None once the game is over.

        First the referee makes its random moves: the opening, those of a seat that has forfeited,
        and the set-up of each seat but those in `placing`.
        """
        session = self.session
        game = session.game
        while session.result is None:
            seat = session.due()[0]
            if game.name in SETUPS and setup_due(game.name, game.view(seat)):
                if seat in placing:
                    return seat
                session.move(seat, session.random_action(seat))
            elif self._opening_left > 0:
                self._opening_left -= session.open_at_random()
            elif seat in session.forfeits:
                session.move(seat, session.random_action(seat))
            else:
                return seat
        return None

    def observe(self, seat: int) -> NDArray[np.float32]:
        game = self.session.game
        numbers = np.array(game.view_as_numbers(game.view(seat)), np.float32)
        if numbers.shape != self._shape:
            raise AssertionError(f"`view_as_numbers` gave {self._shape}, and now {numbers.shape}")
        return numbers

    def mask(self, seat: int | None) -> NDArray[np.int8]:
        """1 for each legal action of the seat that must choose. With no seat, there is none."""
        game = self.session.game
        legal = () if seat is None else game.legal_actions(game.view(seat))
        mask = bytearray(len(self.actions))  # quicker to fill than an array
        by_id = self._numbers_by_id
        for action in legal:
            number = by_id.get(id(action))
            mask[self._number_of(action) if number is None else number] = 1
        return np.frombuffer(mask, np.int8)

    def _number_of(self, action: object) -> int:
        if (number := self._numbers.get(key := _key(action))) is None:
            raise AssertionError(f"`all_actions` lacks the legal action {key.decode()}")
        return number

    def act(self, seat: int, number: Any, mask: NDArray[np.int8]) -> None:
        """Make the move with this number. One that `mask` rules out forfeits, as in a match."""
        if not 0 <= (number := operator.index(number)) < len(self.actions):
            raise ValueError(f"an action is from 0 to {len(self.actions) - 1}, and not {number}")
        if mask[number]:
            self.session.move(seat, self.actions[number])
        else:
            self.session.forfeit([seat], f"action {number} is not legal; use the action mask")

    @property
    def was_cut_short(self) -> bool:
        """Whether the game is over, but not by its own rules."""
        result = self.session.result
        return result is not None and (result.aborted or result.reason == MOVE_LIMIT.reason)

    def rewards(self) -> list[float]:
        """Each seat's score where scores count, or else from 1 for first place to -1 for last."""
        result = self.session.result
        if result is None or result.aborted:
            return [0.0] * self.seats
        if self.rules.rank_by_score:
            return list(map(float, result.scores or [0] * self.seats))
        return list(_rewards_by_place(result, self.seats))

    def info(self, seat: int) -> dict[str, Any]:
        reason = self.session.forfeits.get(seat)
        return {} if reason is None else {"forfeit": reason}

    def picture(self) -> str:
        return whole_game(self.session.game, [f"player_{seat}" for seat in range(self.seats)])
