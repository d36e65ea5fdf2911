"""What a person may type for each legal action, worked out from a `state` message."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from trio_arena.engine.scenes import Button, Grid, Row, Scene

# What the arrow keys leave in a line.
_ARROWS = {
    "\x1b[A": "ArrowUp",
    "\x1b[B": "ArrowDown",
    "\x1b[C": "ArrowRight",
    "\x1b[D": "ArrowLeft",
}


class Choices:
    """An action goes by its values in order, and by its label, button, key or square."""

    def __init__(self, legal: Sequence[Any], labels: Sequence[str], scene: Scene) -> None:
        drawn_as = _drawn_as(scene)
        self.legal = legal
        #: The best name of each action.
        self.names: list[str] = []
        self._meanings = {_spell(action): index for index, action in enumerate(legal)}
        for index, (action, label) in enumerate(zip(legal, labels, strict=True)):
            squares, buttons = drawn_as[_spell(action)]
            names = [
                *(words for words in (*buttons[:1], label) if ": " not in words),
                *(squares if len(squares) == 1 else []),
                *_as_squares(action, scene),
                _spell(action),
                *buttons,
                *squares,
            ]
            for name in names:
                self._meanings.setdefault(_spell(name), index)
            own = (name for name in names if self._meanings[_spell(name)] == index)
            self.names.append(next(own, label))

    @property
    def fields(self) -> str:
        """What the values in a name stand for, if the first action has no name but its values."""
        first = self.legal[0] if self.legal else None
        plain = isinstance(first, dict) and len(first) > 1 and self.names[0] == _spell(first)
        return " ".join(self.legal[0]) if plain else ""

    def meant(self, typed: str) -> Any:
        """The action, or None. The start of a word will do, if it begins no other.

        Letter case counts only where it tells two moves apart, as in chess's bxc3 and Bxc3.
        """
        typed = _spell(_ARROWS.get(typed, typed))
        if typed in self._meanings:
            return self.legal[self._meanings[typed]]
        folded = typed.lower()
        found = {index for name, index in self._meanings.items() if name.lower() == folded}
        if not found and folded.isalpha():
            words = ((name.lower(), index) for name, index in self._meanings.items())
            found = {index for name, index in words if name.isalpha() and name.startswith(folded)}
        return self.legal[found.pop()] if len(found) == 1 else None


def highlighted_squares(scene: Scene) -> set[tuple[int, str]]:
    """Those that have a name such as "d3", each after the number of its grid."""
    return {
        (number, name)
        for number, grid in enumerate(part for part in scene if isinstance(part, Grid))
        for row, squares in enumerate(grid.rows)
        for column, square in enumerate(squares)
        if square.highlight and (name := _square_name(grid, row, column))
    }


def _spell(value: Any) -> str:
    """A value as it is typed: its parts in order, with spaces between."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return " ".join(map(_spell, value))
    return " ".join(str(value).replace(",", " ").split())


def _drawn_as(scene: Scene) -> dict[str, tuple[list[str], list[str]]]:
    """For each action, as it is spelled, the names of its squares and those of its buttons."""
    names: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for grid in (part for part in scene if isinstance(part, Grid)):
        for row, squares in enumerate(grid.rows):
            for column, square in enumerate(squares):
                if square.action is not None and (name := _square_name(grid, row, column)):
                    names[_spell(square.action)][0].append(name)
    for part in scene:
        for item in part.items if isinstance(part, Row) else ():
            if isinstance(item, Button):
                verb = item.text.partition(" ")[0]
                words = item.text, verb if verb.isalpha() else "", item.key
                names[_spell(item.action)][1].extend(filter(None, words))
    return names


def _square_name(grid: Grid, row: int, column: int) -> str | None:
    """Such as "d3". None unless one of the grid's edges has letters, and the other numbers."""
    if row not in range(len(grid.row_labels)) or column not in range(len(grid.column_labels)):
        return None
    name = "".join(sorted((grid.row_labels[row], grid.column_labels[column]), key=str.isdigit))
    return name if re.fullmatch(r"[A-Za-z]+\d+", name) else None


def _as_squares(action: Any, scene: Scene) -> list[str]:
    """Names for an action that is a list of [row, column], such as a ship."""
    grid = next((part for part in scene if isinstance(part, Grid)), None)
    match list(action.values()) if isinstance(action, dict) else None:
        case [[[int(), int()], *_] as cells] if grid and all(_is_cell(cell) for cell in cells):
            names = [_square_name(grid, *cell) or "" for cell in cells]
        case _:
            return []
    if not all(names):
        return []
    straight = len(names) > 1 and any(len(set(axis)) == 1 for axis in zip(*cells, strict=True))
    ends = [(names[0], names[-1]), (names[-1], names[0])] if straight else []
    return [*(gap.join(pair) for gap in "- " for pair in ends), " ".join(names)]


def _is_cell(value: object) -> bool:
    return isinstance(value, list) and [type(part) for part in value] == [int, int]
