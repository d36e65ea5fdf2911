"""Finding out how to drive a p2p program, by trying the forms that students usually choose."""

from collections.abc import Iterator
from typing import Any

import attrs

from trio_arena.check.p2p.survey import Progress, Survey, survey
from trio_arena.check.subject import ROLES, Role, Subject, fill
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.tasks import all_of
from trio_arena.programs.commands import join_command

_HOST_FLAGS = ("host", "address", "server", "ip")
# What a program may take in place of the three flags. One that has a single role needs no mode.
_FORMS = [
    tuple(form.split())
    for form in (
        "{mode} {port} {map}", "{mode} {host} {port} {map}", "{mode} {port} {map} {host}",
        "{mode} {map} {port}", "{port} {map}", "{host} {port} {map}", "-port {port} -map {map}",
    )
]  # fmt: skip
Change = dict[str, Any]


async def discover(subject: Subject) -> Survey:
    """Survey the program as given, and change how it is driven for as long as that helps.

    Only what the user left open is changed. Raises `Unreachable` if nothing starts the program.
    """
    best = await survey(subject)
    while better := await _improve(best):
        best = better
    best.confirm_start()
    return best


async def _improve(best: Survey) -> Survey | None:
    subject = best.subject
    stuck = tuple(role for role in subject.roles if best.progress(role) < Progress.TRUE_TO_MAP)
    if any(best.trials[role].hopeless for role in stuck):
        return None
    # A program that hangs makes each try wait out its time, so then they go side by side.
    hangs = any(best.trials[role].timed_out for role in stuck)
    for changes in _changes(best, stuck):
        for batch in [changes] if hangs and not subject.alone else [[change] for change in changes]:
            for found in await _surveys_with(batch, attrs.evolve(subject, roles=stuck)):
                if _total(found, stuck) <= _total(best, stuck):
                    continue
                if stuck != subject.roles:  # the change must not spoil the role that worked
                    found = await survey(attrs.evolve(found.subject, roles=subject.roles))
                if _total(found, subject.roles) > _total(best, subject.roles):
                    return found
    return None


async def _surveys_with(changes: list[Change], subject: Subject) -> list[Survey]:
    """A survey with each of `changes`, that with which the program got furthest first."""
    found = {}

    async def attempt(number: int) -> None:
        found[number] = await survey(attrs.evolve(subject, **changes[number]))

    async with all_of() as nursery:
        for number in range(len(changes)):
            nursery.start_soon(attempt, number)
    ranked = sorted(found, key=lambda number: (-_total(found[number], subject.roles), number))
    return [found[number] for number in ranked]


def _total(found: Survey, roles: tuple[Role, ...]) -> int:
    return sum(map(found.progress, roles))


def _changes(best: Survey, stuck: tuple[Role, ...]) -> Iterator[list[Change]]:
    """What might help in the `stuck` roles: each thing alone, and then with a one-line map."""
    subject = best.subject
    unstarted = [role for role in stuck if best.progress(role) is Progress.NOT_STARTED]
    changes: list[Change] = []
    if subject.type_shots is None and any(best.trials[role].timed_out for role in stuck):
        changes.append({"type_shots": True})
    if "client" in unstarted and not subject.client_args:
        # Some programs count their arguments, and so want the host as the server too.
        changes += [
            {f"{role}_args": (subject.dashes + flag, "{host}") for role in unstarted}
            for flag in _HOST_FLAGS
        ]
    if len(unstarted) == len(subject.roles) and _changes_a_command(subject, {"dashes": "--"}):
        changes.append({"dashes": "--"})
    map_in_doubt = subject.map_form is None and stuck == subject.roles
    line: list[Change] = [{"map_form": "line"}] if map_in_doubt else []
    yield line + changes
    forms: list[Change] = [{f"{role}_form": form for role in unstarted} for form in _FORMS]
    forms = [form for form in forms if _changes_a_command(subject, form)]
    yield forms
    yield [one | other for one in line for other in changes + forms[:1]]


def _changes_a_command(subject: Subject, change: Change) -> bool:
    changed = attrs.evolve(subject, **change)
    return any(changed.command_as(role) != subject.command_as(role) for role in subject.roles)


def shown_form(form: tuple[str, ...]) -> str:
    return " ".join(fill(form, mode="MODE", host="HOST", port="PORT", map="MAP"))


def describe(given: Subject, found: Survey) -> tuple[str, ...]:
    """What the checker does for this program that it would not do for a correct one."""
    used, notes = found.subject, []
    if len(given.roles) < len(ROLES):
        notes.append(f"Only the {given.roles[0]} role was asked for.")
    if used.dashes != given.dashes:
        notes.append("It takes its flags with two dashes.")
    forms = {"server": used.server_form, "client": used.client_form}
    for role, form in (
        (role, form) for role, form in forms.items() if form and role in found.habits
    ):
        notes.append(f"As the {role} it takes `{shown_form(form)}`.")
    if used.client_args != given.client_args:
        roles = "In both roles" if used.server_args else "As the client"
        notes.append(f"{roles} it needs `{join_command(fill(used.client_args, host='HOST'))}`.")
    if used.map_form != given.map_form:
        notes.append("It reads its map as one line of 100 characters.")
    if used.type_shots != given.type_shots:
        notes.append("It waits for each shot to be typed.")
    namings = [habits.naming for habits in found.habits.values()]
    if any(naming.letter_is_row for naming in namings):
        notes.append("It takes letters for rows.")
    if any(naming.first_number != P2P.first_number for naming in namings):
        notes.append("It counts from 0.")
    if any(habits.dialect.is_english for habits in found.habits.values()):
        notes.append("It speaks English.")
    return tuple(notes)
