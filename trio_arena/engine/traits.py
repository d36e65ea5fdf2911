"""What a game declares about itself.

These names are optional, and a game may have used one for something of its own before it had a
meaning here. So nothing reads them but this module, which takes only what fits.
"""

import dis
import inspect
import re
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from types import CodeType
from typing import Any

from trio_arena.engine.game import MOST_MOVES, AnyGame, Game, has_used_dice

# What an author may have named or annotated an argument that takes a `Random`.
_DICE_NAME = re.compile(r"rng|rnd|rand|dice|chance|gen|args|^[r_] ", re.IGNORECASE)


def most_moves(game: AnyGame, usual: int = MOST_MOVES) -> int:
    """After how many actions the game is drawn. `usual` is for a game that does not say."""
    declared = getattr(game, "most_moves", None)
    if type(declared) is not int or declared < 1:
        return usual
    # A game that counts against the number itself may be counting something else.
    return max(declared, usual) if "most_moves" in _names_read(type(game)) else declared


def opening_moves(game: AnyGame) -> int:
    """How many random moves a match opens with, unless it is told otherwise."""
    declared = getattr(game, "opening_moves", None)
    fits = type(declared) is int and "opening_moves" not in _names_read(type(game))
    return max(declared, 0) if declared and fits else 0


def worst_score(game: AnyGame) -> float | None:
    """What a forfeit scores in a game that is ranked by score. None for any other game."""
    if getattr(game, "rank_by_score", None) is not True:
        return None
    worst = getattr(game, "worst_score", None)
    return worst if isinstance(worst, int | float) else None


def ranks_by_score(game: AnyGame) -> bool:
    return worst_score(game) is not None


def may_use_dice(game: AnyGame) -> bool:
    return has_used_dice(game) or "rng" in _names_read(type(game))


def from_view(game: AnyGame) -> Callable[[Any, Random], AnyGame] | None:
    method = _method(game, "from_view", arguments=2)
    return method if method is not None and _takes_dice(type(game)) else None


def has_own_copy(game: AnyGame) -> bool:
    return _method(game, "copy", arguments=0) is not None and type(game).copy is not Game.copy


def scene(game: AnyGame) -> Callable[[Any], object] | None:
    return _method(game, "scene", arguments=1)


def public_scene(game: AnyGame) -> Callable[[], Any] | None:
    return _method(game, "public_scene", arguments=0)


def _method(game: AnyGame, name: str, arguments: int) -> Callable[..., Any] | None:
    return getattr(game, name) if _takes(type(game), name, arguments) else None


@cache
def _takes(kind: type, name: str, arguments: int) -> bool:
    method = getattr(kind, name, None)
    takes_self = inspect.isfunction(inspect.getattr_static(kind, name, None))
    try:
        inspect.signature(method).bind(*range(arguments + takes_self))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    return True


@cache
def _takes_dice(kind: type) -> bool:
    """False for a `from_view` with another meaning, such as `from_view(view, seat)`."""
    method = kind.from_view  # type: ignore[attr-defined]
    parameters = list(inspect.signature(method).parameters.values())
    return any(_DICE_NAME.search(f"{each.name} {each.annotation}") for each in parameters[1:])


@cache
def _names_read(kind: type) -> frozenset[str]:
    """The attributes that the class's own methods read."""
    members = [
        value for each in kind.__mro__ if each not in Game.__mro__ for value in vars(each).values()
    ]
    functions = [getattr(member, "fget", member) for member in members]
    codes = [each.__code__ for each in functions if inspect.isfunction(each)]
    return frozenset(name for code in codes for name in _loaded(code))


def _loaded(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_ATTR":
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _loaded(step.argval)
