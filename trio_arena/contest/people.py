"""Finding the member or the entry that the host means, and naming one to the host."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from trio_arena.contest.nicknames import tidy
from trio_arena.store.members import BadMember, Entry, Member
from trio_arena.text import canonical_name

#: Every entry of one contest, with its members.
Roll = Mapping[Entry, Sequence[Member]]

_MOST_NAMED = 5
_LEAST_LIKENESS = 0.75


def folded(text: str) -> str:
    """One key for a name or an address, whatever its case and spacing."""
    return canonical_name(tidy(text)).casefold()


def words_of(name: str) -> tuple[str, ...]:
    """One key for "Ann Berg" and "Berg, Ann"."""
    return tuple(sorted(folded(name).replace(",", " ").split()))


def label_of(member: Member) -> str:
    """The member's name, with what tells them from a namesake."""
    known_by = member.id or member.email
    return f"{member.name} ({known_by})" if known_by else member.name


def owner_of(entry: Entry, roll: Roll) -> str:
    """The host's name for an entry: its team's, or its one member's."""
    return entry.team or next((each.name for each in roll.get(entry, ())), entry.nickname)


def find_member(members: Sequence[Member], text: str) -> Member:
    """The member with that name, nickname, id, email or #number. Raises `BadMember`."""
    if not (found := _members_called(members, text)):
        raise BadMember(f"there is no member {text!r}{_suggestion(text, members)}")
    if len(found) > 1:
        raise _ambiguous(text, found)
    return found[0]


def find_entry(roll: Roll, text: str) -> Entry:
    """The entry of the member that `text` names, or the team of that name or nickname."""
    everyone = [member for each in roll.values() for member in each]
    members = _members_called(everyone, text)
    found = [
        entry
        for entry, own in roll.items()
        if not {*own}.isdisjoint(members)
        or (entry.team and folded(text) in (folded(entry.team), folded(entry.nickname)))
    ]
    if not found:
        hint = _suggestion(text, everyone, [entry.team for entry in roll if entry.team])
        raise BadMember(f"there is no member or team {text!r}{hint}")
    if len(found) > 1:
        raise _ambiguous(
            text, [next((m for m in roll[e] if m in members), roll[e][0]) for e in found]
        )
    return found[0]


def _members_called(members: Sequence[Member], text: str) -> list[Member]:
    """No kind of name goes before another, or a chosen nickname could stand in for someone else."""
    if re.fullmatch(r"#\d+", text := tidy(text)):
        return [each for each in members if f"#{each.number}" == text]
    keys: tuple[Callable[[str], object], ...] = (folded, words_of)
    for key in keys if text else ():
        wanted = key(text)
        found = [m for m in members if wanted in map(key, (m.name, m.nickname, m.id, m.email))]
        if found:
            return found
    return []


def _suggestion(text: str, members: Sequence[Member], teams: Sequence[str] = ()) -> str:
    """The names that `text` is a part of, or else is spelt like, as a clause to add. Or ""."""
    known = [(m.name, key) for m in members for key in (m.name, m.nickname, m.id, m.email)]
    known += [(team, team) for team in teams]
    keys = [(name, _unaccented(key)) for name, key in known if key]
    wanted = _unaccented(text)
    tests: tuple[Callable[[str], object], ...] = (
        lambda key: {*wanted.split()} <= {*key.split()},
        lambda key: wanted in key,
        lambda key: difflib.get_close_matches(wanted, [key, *key.split()], 1, _LEAST_LIKENESS),
    )
    for is_near in tests if wanted else ():
        if near := list(dict.fromkeys(name for name, key in keys if is_near(key))):
            return f" (did you mean {' or '.join(map(repr, near[:_MOST_NAMED]))}?)"
    return ""


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFD", folded(name).replace(",", " "))
    return "".join(each for each in letters if not unicodedata.combining(each)).strip()


def _ambiguous(text: str, members: Sequence[Member]) -> BadMember:
    choices = [f"'#{m.number}' for {label_of(m)}, called {m.nickname}" for m in members]
    return BadMember(f"{text!r} fits {len(members)}: give {'; or '.join(choices[:_MOST_NAMED])}")
