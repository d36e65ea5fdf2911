"""Reading a class list: a teacher's own CSV file, or an export of Moodle or Canvas as it is."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import attrs

from trio_arena.contest.nicknames import tidy
from trio_arena.contest.sheets import Rows, plain, reading_sheet, rows_of, usual_delimiter
from trio_arena.text import BadText, check_name

_MOST_STUDENTS = 5000
_MOST_ABOVE_HEADING = 10
_MOST_HEADINGS_TOLD = 20
_LONGEST_FACT = 300
# Headings, written as `plain` gives them. Of each kind, the first that a list has is used.
_WHOLE = (
    "name", "names", "fullname", "displayname", "studentname", "student", "students", "member",
    "members", "nomcomplet", "vollständigername", "nombrecompleto",
)  # fmt: skip
_FIRST = (
    "firstname", "givenname", "forename", "first", "vorname", "prénom", "prenom", "nombre", "nome",
    "voornaam", "imię",
)  # fmt: skip
_LAST = (
    "lastname", "surname", "familyname", "last", "nachname", "nomdefamille", "nom", "apellidos",
    "apellido", "cognome", "sobrenome", "achternaam", "nazwisko",
)  # fmt: skip
_ACCOUNT = ("username", "login", "nickname")
# Canvas gives its own id as "ID" in a gradebook, and as "canvas_user_id" in a list of groups.
_ID = (
    "idnumber", "studentid", "studentnumber", "canvasuserid", "id", "matrikelnummer", "idnummer",
    "numérodidentification", "númerodeid", "sisuserid", "userid",
)  # fmt: skip
_EMAIL = (
    "email", "emailaddress", "mail", "emailadresse", "emailadres", "adressedecourriel", "courriel",
    "direccióndecorreo", "sisloginid", "loginid",
)  # fmt: skip
_TEAM = ("team", "teamname")
# These may as well be tutorial groups, so they are teams only if the host says so.
_GROUP = ("group", "groups", "groupname", "gruppe", "gruppen", "groupe", "groupes", "grupos")
_NO_TEAM = ("", "nogroup", "nogroups", "none")
# How a row of sums begins, below the students.
_TOTAL = re.compile(
    r"((grand)?totals?|gesamt|summe|(overall|group)average)\d*(students|members)?\d*"
)
# Canvas makes this student for a teacher who tries the course out.
_TEST_STUDENT = ("studenttest", "teststudent")


@attrs.frozen
class Columns:
    """The headings that the host has chosen. Any other is looked for among the usual ones."""

    #: Several make up one name, in this order.
    name: Sequence[str] = ()
    id: str | None = None
    team: str | None = None


@attrs.frozen
class Student:
    """One row of a list. What it does not give is empty."""

    line: int
    name: str
    id: str = ""
    email: str = ""
    team: str = ""
    cells: Sequence[str] = attrs.field(default=(), eq=False)


@attrs.frozen
class ClassList:
    students: list[Student]
    headings: list[str]
    #: All rows under the headings, also those that are no student's.
    rows: Rows
    delimiter: str
    has_teams: bool = False
    #: Whether the teams are from a course site's column of groups, which may list several.
    teams_are_groups: bool = False

    @property
    def group_heading(self) -> str | None:
        """A column that may hold teams, if none was taken for that."""
        place = None if self.has_teams else _usual(self.headings, _GROUP)
        return None if place is None else self.headings[place]


def check_fact(text: str) -> str:
    """A name, an id, an address or a team, with its spacing tidied. Raises `BadText`."""
    return check_name(fact, _LONGEST_FACT) if any(map(str.isalnum, fact := tidy(text))) else ""


def is_canvas_gradebook(headings: Sequence[str]) -> bool:
    first = plain(headings[0]) if headings else ""
    return first in ("student", "lastname") and {"ID", "Section"} <= {*map(str.strip, headings)}


def is_points_row(cells: Sequence[str]) -> bool:
    """Whether this is the row in which Canvas gives each assignment's points."""
    return "pointspossible" in map(plain, cells)


def read_class_list(path: Path, columns: Columns) -> ClassList:
    """Raises `BadText`, with the headings and the flag to choose by if the columns are in doubt."""
    with reading_sheet(path) as text:
        headings, rows, delimiter = _under_heading(text, columns)
        names = _name_columns(headings, columns) if headings else None
        team = _chosen(headings, columns.team) if columns.team else _usual(headings, _TEAM)
        id_ = _chosen(headings, columns.id) if columns.id else _usual(headings, _ID)
        places = (id_, _usual(headings, _EMAIL), team)
        students = [_student(*row, names, places) for row in _of_students(headings, rows)]
        if not 0 < len(students) <= _MOST_STUDENTS:
            raise BadText(f"it has {len(students):,} names, and must have 1 to {_MOST_STUDENTS:,}")
        delimiter = delimiter if len(headings) > 1 else ","
        are_groups = team is not None and plain(headings[team]) in _GROUP
        return ClassList(students, headings, rows, delimiter, team is not None, are_groups)


def _under_heading(text: str, columns: Columns) -> tuple[list[str], Rows, str]:
    """The headings, which may follow a title, and the rows below. One column may have none."""
    lines = list(io.StringIO(text, newline=None))
    top = [
        next(csv.reader([line], delimiter=usual_delimiter(line), skipinitialspace=True), [])
        for line in lines[:_MOST_ABOVE_HEADING]
    ]
    known = {*_WHOLE, *_FIRST, *_LAST, *_ACCOUNT, *_ID, *_EMAIL, *map(plain, columns.name)}
    counts = [sum(plain(cell) in known for cell in cells) for cells in top]
    if any(counts):
        at = counts.index(max(counts))
        # With one column, a comma is part of a name.
        delimiter = usual_delimiter(lines[at]) if len(top[at]) > 1 else "\t"
        return top[at], rows_of("\n" * (at + 1) + "".join(lines[at + 1 :]), delimiter), delimiter
    rows = rows_of(text, delimiter := usual_delimiter(text))
    used = {place for _, row in rows for place, cell in enumerate(row) if cell.strip()}
    if rows and (len(used) > 1 or columns.name):
        return rows[0][1], rows[1:], delimiter
    return [], rows, delimiter


def _name_columns(headings: list[str], columns: Columns) -> list[int]:
    if columns.name:
        return [_chosen(headings, each) for each in columns.name]
    whole, first, last = (_usual(headings, kind) for kind in (_WHOLE, _FIRST, _LAST))
    halves = [each for each in (first, last) if each is not None]
    if whole is not None and len(halves) == 1:  # beside one half of a name, "Name" is the other
        found = [each for each in (first, whole, last) if each is not None]
    elif whole is not None:
        found = [whole]
    elif halves:
        found = halves if len(halves) == 2 or sum(map(bool, map(plain, headings))) == 1 else []
    else:
        found = [each for each in [_usual(headings, _ACCOUNT)] if each is not None]
    if not found:
        raise BadText(
            f"it is not clear which of {_listed(headings)} hold the whole name; choose with "
            "--column, and give that twice for a first and a last name"
        )
    return found


def _usual(headings: Sequence[str], kind: Sequence[str]) -> int | None:
    known = list(map(plain, headings))
    return next((_chosen(headings, each) for each in kind if each in known), None)


def _chosen(headings: Sequence[str], wanted: str) -> int:
    places = [place for place, each in enumerate(headings) if plain(each) == plain(wanted)]
    if not places:
        raise BadText(f"it has no column {wanted!r}, only {_listed(headings) or 'one of names'}")
    if len(places) > 1:
        raise BadText(f"two of {_listed(headings)} are alike; rename one, and choose with --column")
    return places[0]


def _listed(headings: Sequence[str]) -> str:
    return ", ".join(repr(each[:50]) for each in headings[:_MOST_HEADINGS_TOLD])


def _of_students(headings: Sequence[str], rows: Rows) -> Rows:
    """The rows without those that a course site or a spreadsheet adds."""
    rows = [row for row in rows if not is_points_row(row[1])]
    if is_canvas_gradebook(headings):
        # Above its students are rows on the assignments, which say nothing of a person.
        about_person = slice(1, [*map(str.strip, headings)].index("Section") + 1)
        rows = [
            (line, row)
            for line, row in rows
            if "".join(row[about_person]).strip()
            and plain(row[0]) not in _TEST_STUDENT
            and plain("".join(row[:2])) not in _TEST_STUDENT
        ]
    while rows and _TOTAL.fullmatch(plain(next(filter(str.strip, rows[-1][1])))):
        rows.pop()
    return rows


def _student(
    line: int, row: list[str], names: Sequence[int] | None, places: Sequence[int | None]
) -> Student:
    def cell(place: int | None) -> str:
        return row[place] if place is not None and place < len(row) else ""

    try:
        if not (name := check_fact(" ".join(row if names is None else map(cell, names)))):
            raise BadText("the name is missing")
        id_, email, team = map(check_fact, map(cell, places))
    except BadText as error:
        raise BadText(f"line {line}: {error}") from None
    # Canvas has a login in the place of an address, which at many schools is one.
    email, team = email if "@" in email else "", "" if plain(team) in _NO_TEAM else team
    return Student(line, name, id_, email, team, row)
