"""Finding the mistakes in a game class that would otherwise show only on a running server."""

from collections.abc import Callable
from random import Random
from typing import Any

import msgspec

from trio_arena.games.catalog import GameFactory
from trio_arena.games.interface import AnyGame, RuleError
from trio_arena.net.limits import Limits

_SEATS = (0, 1)
# How many actions that were legal earlier in the game are tried at each turn.
_STALE_TRIES = 3


def check_game(new_game: GameFactory, *, games: int = 20, seed: int = 0) -> None:
    """Play random games, and raise `AssertionError` for the first mistake found in the class.

    It finds views that change later, actions and views that do not survive JSON, games that share
    state or replay differently, legal actions that are refused, other actions that are accepted or
    leave a trace, and a wrong `turn` or `result`. An exception in the game comes out as itself.
    """
    dice = Random(seed)
    opening = _state(new_game())
    for _ in range(games):
        moves: list[tuple[int, Any]] = []
        try:
            game = new_game()
            _require(
                _state(game) == opening,
                "a new game does not start as the first did: games share state, or use chance",
            )
            states = _play_through(game, new_game(), moves, dice)
            _check_replay(new_game(), moves, states)
        except Exception as error:
            error.add_note(f"The moves so far, as (seat, action): {moves}")
            raise


def _require(holds: object, mistake: str) -> None:
    if not holds:
        raise AssertionError(mistake)


def _state(game: AnyGame) -> object:
    return game.turn, game.result, [_sent(game, game.view(seat)) for seat in _SEATS]


def _sent(game: AnyGame, view: object) -> object:
    return _through_json(view, game.view_to_json)


def _through_json(value: object, plain: Callable[[Any], object] = msgspec.to_builtins) -> object:
    try:
        return msgspec.json.decode(msgspec.json.encode(plain(value)))
    except TypeError as error:
        raise AssertionError(f"{value!r} does not survive JSON: {error}") from None


def _parsed(parse: Callable[[object], Any], value: object, sent: object) -> Any:
    try:
        return parse(sent)
    except RuleError as error:
        raise AssertionError(f"{value!r} does not survive JSON: {error}") from None


def _play_through(
    game: AnyGame, rules: AnyGame, moves: list[tuple[int, Any]], dice: Random
) -> list[object]:
    """Play to the end, checking each turn. Return the state after each move.

    `rules` is a game in which nothing is played, as a bot has.
    """
    states: list[object] = []
    offered: list[Any] = []
    while game.result is None and len(moves) < Limits().custom_moves:
        seat = game.turn
        _require(seat in _SEATS, f"there is no result, yet `turn` is {seat!r}")
        assert seat is not None
        views = [game.view(each) for each in _SEATS]
        as_sent = [_sent(game, view) for view in views]
        legal = _legal_actions(game, rules, views[seat])
        for stale in dice.sample(offered, min(len(offered), _STALE_TRIES)):
            if stale not in legal:
                _check_refusal(game, seat, stale)
        offered += dice.sample(legal, min(len(legal), _STALE_TRIES))
        action = dice.choice(legal)
        moves.append((seat, action))
        try:
            game.apply(seat, _received(game, action))
        except RuleError as error:
            raise AssertionError(f"`legal_actions` has {action!r}, but {error}") from None
        _require(
            [_sent(game, view) for view in views] == as_sent,
            "a view changed after it was handed out: `view` must copy what `play` changes",
        )
        states.append(_state(game))
    return states


def _legal_actions(game: AnyGame, rules: AnyGame, view: object) -> list[Any]:
    received = _parsed(game.parse_view, view, _sent(game, view))
    legal = list(game.legal_actions(view))
    _require(legal, "there is no result, yet there is no legal action")
    _require(received == view, f"{view!r} does not survive JSON: it becomes {received!r}")
    _require(
        list(rules.legal_actions(received)) == legal,
        "`legal_actions` must go by its view alone, because bots call it on a new game",
    )
    return legal


def _received(game: AnyGame, action: object) -> Any:
    sent = _through_json(action)
    _require(isinstance(sent, dict), f"{action!r} is not an object in JSON: use an attrs class")
    received = _parsed(game.parse_action, action, sent)
    _require(received == action, f"{action!r} does not survive JSON: it becomes {received!r}")
    return received


def _check_refusal(game: AnyGame, seat: int, action: object) -> None:
    before = _state(game)
    try:
        game.apply(seat, action)
    except RuleError:
        _require(_state(game) == before, f"{action!r} was refused, yet changed the game")
    else:
        raise AssertionError(f"{action!r} is not in `legal_actions`, yet raised no RuleError")


def _check_replay(game: AnyGame, moves: list[tuple[int, Any]], states: list[object]) -> None:
    mistake = "a replay of the same moves differs: games share state, or use chance or the time"
    for (seat, action), state in zip(moves, states, strict=True):
        try:
            game.apply(seat, action)
        except RuleError:
            raise AssertionError(mistake) from None
        _require(_state(game) == state, mistake)
