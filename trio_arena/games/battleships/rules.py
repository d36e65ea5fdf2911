"""The rule sets, and what makes a ship or a fleet legal under one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import attrs

from trio_arena.engine.game import RuleError
from trio_arena.games.battleships.grid import SIZE, Cell, Ship, groups, is_straight, neighbours

LETTERS = "ABCDEFGHIJ"
_CELL_NAME = re.compile(r"([A-J])\s*([0-9]{1,2})", re.IGNORECASE | re.ASCII)


@attrs.frozen(kw_only=True, cache_hash=True)
class RuleSet:
    name: str
    #: The ships' lengths, longest first, which is the order of placing.
    fleet: tuple[int, ...]
    may_bend: bool
    may_touch: bool
    sinking_tells_length: bool
    #: How people name a cell: the letter is its row or else its column, and the number the other.
    letter_is_row: bool
    first_number: int

    def cell_name(self, cell: Cell) -> str:
        if not cell.on_board:
            return f"row {cell.row}, column {cell.column}"
        letter, number = cell if self.letter_is_row else reversed(cell)
        return f"{LETTERS[letter]}{number + self.first_number}"

    def parse_cell(self, text: str) -> Cell | None:
        """Read a name such as "b3". Anything that names no cell on the board gives None."""
        match = _CELL_NAME.fullmatch(text.strip())
        if match is None:
            return None
        letter, number = LETTERS.index(match[1].upper()), int(match[2]) - self.first_number
        cell = Cell(letter, number) if self.letter_is_row else Cell(number, letter)
        return cell if cell.on_board else None

    def labels(self) -> tuple[list[str], list[str]]:
        """The labels of the rows, and of the columns."""
        letters, numbers = list(LETTERS), [str(n + self.first_number) for n in range(SIZE)]
        return (letters, numbers) if self.letter_is_row else (numbers, letters)

    def check_ship(self, ship: Ship, placed: Iterable[Ship]) -> None:
        """Raise `RuleError` unless `ship`, whatever its length, may lie beside those placed."""
        if not all(cell.on_board for cell in ship):
            raise RuleError("the ship would run off the board")
        if len(set(ship)) != len(ship) or len(groups(ship)) != 1:
            raise RuleError(f"the cells {self._names(ship)} do not join into one ship")
        if not self.may_bend and not is_straight(ship):
            raise RuleError(f"the ship at {self._names(ship)} is not straight")
        taken = {cell for other in placed for cell in other}
        if shared := taken.intersection(ship):
            raise RuleError(f"the ship would overlap another at {self._names(sorted(shared))}")
        if self.may_touch:
            return
        for cell in ship:
            if touched := taken.intersection(neighbours(cell)):
                first, second = map(self.cell_name, sorted((cell, min(touched))))
                raise RuleError(f"ships at {first} and {second} touch")

    def check_fleet(self, ships: Sequence[Ship]) -> None:
        """Raise `RuleError` unless `ships`, in any order, are one whole legal fleet."""
        for index, ship in enumerate(ships):
            self.check_ship(ship, ships[:index])
        wanted, found = Counter(self.fleet), Counter(map(len, ships))
        faults = []
        for length in sorted(wanted | found, reverse=True):
            if wanted[length] != found[length]:
                where = "; ".join(self._names(ship) for ship in ships if len(ship) == length)
                faults.append(
                    f"{found[length]} of length {length} instead of {wanted[length]}"
                    + (f" ({where})" if where else "")
                )
        if faults:
            raise RuleError("wrong number of ships: " + ", ".join(faults))

    def _names(self, cells: Iterable[Cell]) -> str:
        return " ".join(map(self.cell_name, cells))


P2P = RuleSet(
    name="battleships-p2p",
    fleet=(4, 3, 3, 2, 2, 2, 1, 1, 1, 1),
    may_bend=True,
    may_touch=False,
    sinking_tells_length=False,
    letter_is_row=False,
    first_number=1,
)
ROOMS = RuleSet(
    name="battleships-rooms",
    fleet=(5, 4, 4, 3, 3, 3, 2, 2, 2, 2),
    may_bend=False,
    may_touch=True,
    sinking_tells_length=False,
    letter_is_row=True,
    first_number=0,
)
CLASSIC = RuleSet(
    name="battleships-classic",
    fleet=(5, 4, 3, 3, 2),
    may_bend=False,
    may_touch=True,
    sinking_tells_length=True,
    letter_is_row=True,
    first_number=1,
)
RULE_SETS = {rules.name: rules for rules in (P2P, ROOMS, CLASSIC)}
