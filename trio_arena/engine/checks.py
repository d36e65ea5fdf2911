"""Finding the mistakes in a game class that would otherwise show only on a running server."""

from collections.abc import Callable
from random import Random
from typing import Any

import msgspec

from trio_arena.engine.game import MOST_MOVES, AnyGame, Game, GameFactory, RuleError
from trio_arena.engine.session import Move, Session

_SEATS = (0, 1)
# How many actions that were legal earlier in the game are tried at each turn.
_STALE_TRIES = 3


def check_game(new_game: GameFactory, *, games: int = 20, seed: int = 0) -> None:
    """Play random games, and raise `AssertionError` for the first mistake found in the class.

    It finds views that change later, actions and views that do not survive JSON, games that share
    state or replay differently, legal actions that are refused, other actions that are accepted or
    leave a trace, and a wrong `turn` or `result`. An exception in the game comes out as itself.

    Args:
        new_game: The game's class, or anything else that makes a new game when it is called.
        games: How many games to play.
        seed: Chooses the moves, so the same seed finds the same mistake again.
    """
    dice = Random(seed)
    opening = _state(new_game())
    for _ in range(games):
        moves: list[Move] = []
        try:
            game = new_game()
            _require(
                _state(game) == opening,
                "a new game does not start as the first did: games share state, or use chance",
            )
            states = _play_through(game, new_game(), moves, dice)
            _check_replay(new_game(), moves, states)
        except Exception as error:
            error.add_note(f"The moves so far, as (seat, action): {list(map(tuple, moves))}")
            raise


def _require(holds: object, mistake: str) -> None:
    if not holds:
        raise AssertionError(mistake)


def _state(game: AnyGame) -> object:
    views = [_sent(game, game.view(seat)) for seat in _SEATS]
    return game.turn, game.result, views, _through_json(game.public_view())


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


def _play_through(game: AnyGame, rules: AnyGame, moves: list[Move], dice: Random) -> list[object]:
    """Play to the end, checking each turn. Return the state after each move.

    `rules` is a game in which nothing is played, as a bot has.
    """
    states: list[object] = []
    offered: list[Any] = []
    session = Session(game, MOST_MOVES)
    while session.result is None:
        seat = session.due()[0]
        views = [game.view(each) for each in _SEATS]
        as_sent = [_sent(game, view) for view in views]
        legal = _legal_actions(game, rules, views[seat])
        for stale in dice.sample(offered, min(len(offered), _STALE_TRIES)):
            if stale not in legal:
                _check_refusal(game, seat, stale)
        offered += dice.sample(legal, min(len(legal), _STALE_TRIES))
        action = dice.choice(legal)
        moves.append(Move(seat, action))
        try:
            session.move(seat, _received(game, action))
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
    # A game with a `view_to_json` of its own may leave out what a bot has no use for.
    trimmed = type(game).view_to_json is not Game.view_to_json
    intact = received == view or (trimmed and _sent(game, received) == _sent(game, view))
    _require(intact, f"{view!r} does not survive JSON: it becomes {received!r}")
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


def _check_replay(game: AnyGame, moves: list[Move], states: list[object]) -> None:
    mistake = "a replay of the same moves differs: games share state, or use chance or the time"
    stored = [(seat, _through_json(action)) for seat, action in moves]
    try:
        _require([_state(game) for _ in Session(game).replay(stored)] == states, mistake)
    except RuleError:
        raise AssertionError(mistake) from None
