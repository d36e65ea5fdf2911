"""Which row of a class list or a gradebook is which member. A doubt is never settled by a guess."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from trio_arena.contest.class_lists import Student
from trio_arena.contest.people import folded, label_of, words_of
from trio_arena.store.members import BadMember, Member

Person = Student | Member


class Matching(NamedTuple):
    #: By the line of each row that is known to be a member's.
    members: dict[int, Member]
    #: Namesakes that nothing tells apart: their rows, and the members of that name.
    namesakes: list[tuple[list[Student], list[Member]]]


def identity(student: Student) -> Hashable:
    """Equal for two rows of one list that are about one person, as for each of their sections."""
    known_by = _id(student) or _email(student)
    return (known_by, words_of(student.name)) if known_by else student.line


def match(students: Sequence[Student], members: Sequence[Member]) -> Matching:
    """Go by the id, then by the address, and last by a name that only one on each side has.

    Raises `BadMember` if an id is given to someone who is plainly not its member.
    """
    firsts = {identity(each): each for each in reversed(students)}
    rows, left = sorted(firsts.values(), key=lambda each: each.line), list(members)
    found: dict[Hashable, Member] = {}
    namesakes = []
    for key in (_id_and_name, _id, _email, _name):
        for listed, known in _grouped(key, rows, left):
            if key is _name:
                listed = [s for s in listed if any(_may_be(s, m) for m in known)]
                known = [m for m in known if any(_may_be(s, m) for s in listed)]
            if len(listed) == len(known) == 1:
                if key is _id and not _is_alike(listed[0], known[0]):
                    raise _two_people(listed[0], known[0])
                found[identity(listed[0])] = known[0]
            elif key is _name and listed:
                namesakes.append((listed, known))
        taken = {*found.values()}
        rows = [each for each in rows if identity(each) not in found]
        left = [each for each in left if each not in taken]
    lines = {each.line: found[identity(each)] for each in students if identity(each) in found}
    return Matching(lines, namesakes)


def _grouped(
    key: Callable[[Person], Hashable], students: Iterable[Student], members: Iterable[Member]
) -> list[tuple[list[Student], list[Member]]]:
    groups = defaultdict[Hashable, tuple[list[Student], list[Member]]](lambda: ([], []))
    for student in students:
        groups[key(student)][0].append(student)
    for member in members:
        groups[key(member)][1].append(member)
    return [group for value, group in groups.items() if value and all(group)]


def _id(person: Person) -> str:
    """A spreadsheet drops the zeros that a number begins with."""
    return folded(person.id).lstrip("0")


def _id_and_name(person: Person) -> Hashable:
    return _id(person) and (_id(person), _name(person))


def _email(person: Person) -> str:
    return folded(person.email)


def _name(person: Person) -> tuple[str, ...]:
    return words_of(person.name)


def _may_be(student: Student, member: Member) -> bool:
    return not any(key(student) and key(member) and key(student) != key(member) for key in _SURE)


def _is_alike(student: Student, member: Member) -> bool:
    """Whether a row with a member's id has something else of theirs. Two lists' ids may clash."""
    if _email(student) and _email(member):
        return _email(student) == _email(member)
    one, other = {*_name(student)}, {*_name(member)}
    return one <= other or other <= one or folded(member.name) in map(folded, student.cells)


def _two_people(student: Student, member: Member) -> BadMember:
    return BadMember(
        f"line {student.line} gives {student.name} the id of the member {label_of(member)}. If it "
        "is a new name, give it with `members change`. If the ids are of another kind, choose "
        "their column with --id-column"
    )


_SURE = (_id, _email)
