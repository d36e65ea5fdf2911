"""Copying a gradebook that Moodle or Canvas has exported, with the marks as one more column."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import attrs

from trio_arena.contest.class_lists import (
    ClassList,
    Columns,
    is_canvas_gradebook,
    is_points_row,
    read_class_list,
)
from trio_arena.contest.marks import OWN_HEADINGS
from trio_arena.contest.matching import match
from trio_arena.contest.sheets import plain, refuse_other_kind, write_sheet
from trio_arena.store.members import BadMember, Member
from trio_arena.text import BadText, csv_cell, printable

# Canvas ends a gradebook with sums, and some of its versions ignore them only if they come last.
_CANVAS_SUM = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)$")


@attrs.frozen
class Copy:
    """A gradebook's copy, and who has no mark in it."""

    path: Path
    heading: str
    marked: int
    #: How many of those cells were filled before.
    replaced: int
    #: The names in rows that are not known to be any student's.
    unknown: list[str]
    #: Students who have no row.
    absent: list[Member]


def path_of_copy(gradebook: Path) -> Path:
    return gradebook.with_name(f"{gradebook.stem}-marked.csv")


def copy_gradebook(
    path: Path,
    columns: Columns,
    marks: Mapping[Member, float | None],
    heading: str,
    out_of: float,
) -> Copy:
    """Write the copy beside `path`. A column that has the `heading` already is filled instead.

    A row with no mark keeps its cell as it is. Raises `BadText`.
    """
    book = read_class_list(path, columns)
    try:
        found = match(book.students, list(marks)).members
    except BadMember as error:
        raise BadText(printable(f"{path}: {error}")) from None
    if not found or not book.headings:
        cure = "choose the column of the members' ids with --id-column"
        raise BadText(printable(f"{path}: none of its rows is known to be a member's; {cure}"))
    place, is_new = _column_for(book, heading)
    headings, rows, replaced = list(book.headings), [], 0
    if is_new:
        headings.insert(place, csv_cell(heading))
    else:
        _refuse_other_maximum(path, book, place, out_of)
    for line, cells in book.rows:
        row: list[object] = [*cells, *[""] * (len(book.headings) - len(cells))]
        if is_new:
            row.insert(place, out_of if is_points_row(cells) else "")
        if line in found and marks[found[line]] is not None:
            replaced += str(row[place]).strip() not in ("", "-")  # Moodle writes no grade as -
            row[place] = marks[found[line]]
        rows.append(row)
    target, own = path_of_copy(path), {*re.findall(r"\w+", " ".join(headings))}
    first, foreign = {*re.findall(r"\w+", headings[0])}, {"token", *OWN_HEADINGS} - own
    refuse_other_kind(target, lambda old: old >= first and not old & foreign, "rename it")
    write_sheet(target, [headings, *rows], book.delimiter)
    present = {*found.values()}
    return Copy(
        target,
        headings[place],
        marked=sum(marks[each] is not None for each in present),
        replaced=replaced,
        unknown=[each.name for each in book.students if each.line not in found],
        absent=[each for each in marks if each not in present],
    )


def _refuse_other_maximum(path: Path, book: ClassList, place: int, out_of: float) -> None:
    """Canvas gives a column's maximum in a row of its own, and Moodle only for percentages."""
    given = [cell for _, row in book.rows if is_points_row(row) for cell in row[place : place + 1]]
    given += ["100"] if book.headings[place].endswith("(Percentage)") else []
    for most in filter(str.strip, given):
        with suppress(ValueError):
            if math.isclose(float(most.replace(",", ".")), out_of, abs_tol=0.005):
                continue
        raise BadText(
            printable(
                f"{path}: the points possible in {book.headings[place]!r} are {most}, but the "
                f"marks are out of {out_of:g}. Change those points or the contest's [marks], or "
                "give --heading a new name"
            )
        )


def _column_for(book: ClassList, heading: str) -> tuple[int, bool]:
    """Where the marks go, and whether that is a new column."""
    for place, each in enumerate(book.headings):
        # Canvas adds an assignment's number to its name.
        if plain(heading) in (plain(each), plain(re.sub(r"\(\d+\)\s*$", "", each))):
            return place, False
    place = len(book.headings)
    while is_canvas_gradebook(book.headings) and _CANVAS_SUM.search(book.headings[place - 1]):
        place -= 1
    return place, True
