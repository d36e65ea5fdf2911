"""What the engine knows of a game, kept off the game itself.

A game's attributes are its author's, who may hand out `vars(self)` as a view.
"""

import weakref
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class Private(weakref.ref[object]):
    """Lasts as long as its game. Not a `WeakKeyDictionary`, since a game may define equality."""

    key: int
    seed: int | None = None
    #: Whether the game has asked for its dice, whatever it has since put in `rng`.
    made_dice = False
    #: The `Rules` that made the game.
    rules: Any = None
    #: The actions that are held in a step in which seats move at once.
    chosen: Mapping[int, Any] = MappingProxyType({})


_BY_ID: dict[int, Private] = {}


def private(game: object) -> Private:
    found = _BY_ID.get(key := id(game))
    if found is None:
        found = _BY_ID[key] = Private(game, _forget)
        found.key = key
    return found


def _forget(gone: Any, by_id: dict[int, Private] = _BY_ID) -> None:
    del by_id[gone.key]  # through the argument, as a game may outlive this module's names
