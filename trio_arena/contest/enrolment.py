"""Adding members by name or from a class list, and putting them into teams."""

import re
from collections.abc import Collection, Mapping, Sequence

import attrs

from trio_arena.contest.class_lists import ClassList, Student, check_fact
from trio_arena.contest.matching import identity, match
from trio_arena.contest.nicknames import FreeNicknames, check_nickname, tidy
from trio_arena.contest.people import folded, label_of, words_of
from trio_arena.hall.ids import Ids, hash_token
from trio_arena.store import nicknames, teams
from trio_arena.store.database import Database
from trio_arena.store.members import (
    BadMember,
    Credentials,
    Member,
    Members,
    add_entry,
    add_member,
    all_entries,
    all_members,
    change_member,
)
from trio_arena.store.store import Store
from trio_arena.text import NAME_LENGTH, BadText


@attrs.define
class Enrolment:
    """What one `members add` has done, and what it has left to the host."""

    added: dict[Member, Credentials] = attrs.Factory(dict)
    #: How many of the list were members already.
    known: int = 0
    #: Members who are not on the list.
    left: list[Member] = attrs.Factory(list)
    #: Those whose team has changed with the list's, each with the new one, or "" for none.
    moved: dict[Member, str] = attrs.Factory(dict)
    #: Likewise those who have not been moved, since their entry has handed in.
    not_moved: dict[Member, str] = attrs.Factory(dict)
    #: Names that several members share, with nothing to tell their rows apart.
    namesakes: list[str] = attrs.Factory(list)


async def enrol(
    store: Store, names: Sequence[str], listed: ClassList | None = None, *, staff: bool = False
) -> Enrolment:
    """Add all of `names`, and the newcomers of a list, or raise `BadMember` and change nothing."""

    def job(db: Database) -> Enrolment:
        free, new = FreeNicknames(nicknames.names_in_use(db)), dict[int, Credentials]()
        known = all_members(db)

        def add(name: str, nickname: str) -> int:
            secrets = _draw_credentials()
            new[number := add_member(db, name, nickname, _hashed(secrets), staff=staff)] = secrets
            return number

        for name in names:
            if any(tidy(name) == each.name == each.nickname for each in known):
                raise BadMember(f"{name!r} is a member already; `members reset` makes a new link")
            add(*_typed(name, free))
        done, moves = Enrolment(), dict[int, str]()
        if listed is not None:
            done, newcomers = _compare(db, listed, staff=staff)
            moves = {member.number: team for member, team in done.moved.items()}
            for each in newcomers:
                number = add(each.name, free.draw())
                change_member(db, number, id=each.id, email=each.email, listed_team=each.team)
                moves[number] = "" if staff else each.team
        _move(db, moves, free)
        done.added = {each: new[each.number] for each in all_members(db) if each.number in new}
        done.left = [each for each in done.left if each.number not in new]
        return done

    return await store.write_durably(job)


async def reset_members(store: Store, members: Collection[Member]) -> dict[Member, Credentials]:
    """Give each a new token and link, and sign their browsers out."""
    secrets = {member: _draw_credentials() for member in members}
    await Members(store).reset({member: _hashed(each) for member, each in secrets.items()})
    return secrets


async def change_teams(
    store: Store, members: Collection[Member], team: str, closed: Collection[str] = ()
) -> bool:
    """Put the members into `team`, or with "" each alone, and return whether that team is new.

    `closed` has the ids of closed contests that are to follow too. Raises `BadMember`.
    """
    if staff := [each for each in members if each.staff and team]:
        raise BadMember(f"{staff[0].name} is staff, and so cannot be in a team")

    def job(db: Database) -> bool:
        if closed:
            nicknames.refuse_during_finals(db, store.claims)
        free = FreeNicknames(nicknames.names_in_use(db))
        known = {folded(each.team) for each in all_entries(db).values()}
        _move(db, {each.number: team for each in members}, free, closed)
        return bool(team) and folded(team) not in known

    return await store.write_durably(job)


async def change_facts(
    store: Store, member: Member, facts: Mapping[str, str], *, staff: bool | None = None
) -> None:
    """Set any of the member's `name`, `id` and `email`. Raises `BadMember`."""
    if facts.get("name") == "":
        raise BadMember("a member needs a name")
    if staff and member.team:
        raise BadMember(f"{member.name} is in a team, and so cannot be staff")
    changes = {**facts, **({} if staff is None else {"staff": staff})}
    await store.write_durably(lambda db: change_member(db, member.number, **changes))


def _draw_credentials() -> Credentials:
    return Credentials(Ids().token(), Ids().token())


def _hashed(secrets: Credentials) -> Credentials:
    return Credentials(hash_token(secrets.token), secrets.link and hash_token(secrets.link))


def _typed(text: str, free: FreeNicknames) -> tuple[str, str]:
    """A typed name is also the nickname, unless it is too long for one."""
    try:
        if len(tidy(text)) > NAME_LENGTH and (name := check_fact(text)):
            return name, free.draw()
        return (name := check_nickname(text)), free.take(name)
    except BadText as error:
        raise BadMember(f"{text[:100]!r}: {error}") from None


def _compare(db: Database, listed: ClassList, *, staff: bool) -> tuple[Enrolment, list[Student]]:
    """Fill in what the list now tells of members, and return that with its newcomers."""
    if listed.teams_are_groups:
        _refuse_several_groups(listed.students)
    students, members = _one_row_each(listed.students), all_members(db)
    found, done, busy = match(students, members), Enrolment(), teams.with_hand_ins(db)
    present, old_rows = {*found.members.values()}, {*found.members}
    for rows, namesakes in found.namesakes:
        done.namesakes.append(rows[0].name)
        present.update(namesakes)
        old_rows.update(each.line for each in rows[: len(namesakes)])
    done.known = len(old_rows)
    done.left = [each for each in members if each not in present and each.staff == staff]
    newcomers = [each for each in students if each.line not in old_rows]
    _refuse_other_ids(newcomers, done)
    for student in students:
        if (member := found.members.get(student.line)) is None:
            continue
        facts = {"id": member.id or student.id, "email": student.email or member.email}
        # Only a change in the list moves anyone, so that an old list undoes no `members team`.
        if listed.has_teams and student.team != member.listed_team and not member.staff:
            if folded(student.team) != folded(member.team):
                (done.not_moved if member.number in busy else done.moved)[member] = student.team
            if member not in done.not_moved:
                facts["listed_team"] = student.team
        change_member(db, member.number, **facts)
    return done, newcomers


def _one_row_each(students: Sequence[Student]) -> list[Student]:
    """A course site lists a student once for each section or group."""
    rows: dict[object, Student] = {}
    for each in students:
        first = rows.setdefault(identity(each), each)
        if first.team and each.team and folded(first.team) != folded(each.team):
            raise BadMember(f"lines {first.line} and {each.line} put {each.name} in two teams")
        rows[identity(each)] = attrs.evolve(first, team=first.team or each.team)
    return list(rows.values())


def _refuse_several_groups(students: Sequence[Student]) -> None:
    """Moodle lists all of a student's groups in one cell, and a lab group is no team.

    A team's name may hold a comma too, so the sign is a part that two different cells share.
    """
    first_with: dict[str, Student] = {}
    for each in students:
        for part in filter(None, map(tidy, re.split("[,;]", each.team))):
            other = first_with.setdefault(folded(part), each)
            if folded(other.team) != folded(each.team):
                raise BadMember(
                    f"the column of teams lists several groups in one cell: {part!r} is in both "
                    f"{other.team!r} (line {other.line}) and {each.team!r} (line {each.line}). "
                    "Leave only the team's name in each cell, and nothing for those who play "
                    "alone. If these are whole names of teams, give the column the heading Team"
                )


def _refuse_other_ids(newcomers: Sequence[Student], done: Enrolment) -> None:
    """A list of the same class from another system would otherwise add everyone again."""
    absent = {words_of(each.name): each for each in done.left}
    again = [each for each in newcomers if words_of(each.name) in absent]
    if len(again) > max(1, (len(newcomers) + done.known) / 2):
        member = absent[words_of(again[0].name)]
        raise BadMember(
            f"most of the list have members' names but other ids, as line {again[0].line} and "
            f"{label_of(member)} do; choose the column of the members' ids with --id-column"
        )


def _move(
    db: Database,
    moves: Mapping[int, str],
    free: FreeNicknames,
    closed: Collection[str] = (),
) -> None:
    """A team gets a drawn nickname too, since the host's name for it may hold its members'."""
    numbers = {folded(each.team): each.number for each in all_entries(db).values() if each.team}
    for team in filter(None, moves.values()):
        if folded(team) not in numbers:
            numbers[folded(team)] = add_entry(db, free.draw(), team)
    teams.set_teams(db, {n: numbers.get(folded(team)) for n, team in moves.items()}, closed)
