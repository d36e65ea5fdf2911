"""Reading a class file: the protocol, the weights, and each student's files and settings."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import attrs
import msgspec
from msgspec import Meta

from trio_arena.check.cases import Suite, UnknownCase
from trio_arena.check.students import find_submissions, student_name
from trio_arena.check.subject import (
    LONGEST_SECONDS,
    MAP_FORMS,
    PATIENCE,
    ROLES,
    START_SECONDS,
    Subject,
    fill,
)
from trio_arena.check.suites import SUITES
from trio_arena.programs.commands import is_inside, split_command
from trio_arena.text import BadText, printable
from trio_arena.toml_files import Entries, Flag, Table, Text, choose, convert, plain_word, read_toml

_MOST_STUDENTS = 5000
_HEAVIEST = 1000
# How like a student's name another must be, from 0 to 1, to be taken for a slip in typing it.
_ALIKE = 0.8
_P2P_KEYS = (
    "role", "map-form", "client-args", "type-shots", "server-command", "client-command",
    "client-main",
)  # fmt: skip

_Words = Annotated[str | list[str], Meta(description='text in "quotes", or a list of texts')]
_Seconds = Annotated[
    float,
    Meta(gt=0, le=LONGEST_SECONDS, description=f"a number above 0, and at most {LONGEST_SECONDS}"),
]


class _Settings(Table, frozen=True, kw_only=True):
    """What a class file may say of all its programs, or of one."""

    command: _Words = ""
    build: _Words = ""
    directory: Text | None = None
    patience: _Seconds = PATIENCE
    start_seconds: _Seconds = START_SECONDS
    role: Text | None = None
    map_form: Text | None = None
    client_args: _Words = ""
    type_shots: Flag | None = None
    server_command: _Words = ""
    client_command: _Words = ""


class _ProgramTable(_Settings, frozen=True, kw_only=True):
    name: Annotated[str | int, Meta(description='text in "quotes"')]
    main: Text | None = None
    client_main: Text | None = None
    score: Annotated[float, Meta(ge=0, le=100, description="a number from 0 to 100")] | None = None


class _ClassTable(_Settings, frozen=True, kw_only=True):
    protocol: Text
    submissions: Text | None = None
    sandbox: Flag = True
    weights: Entries = {}
    program: Annotated[list[dict[str, Any]], Meta(description="a [[program]] table each")] = []


class BadRoster(BadText):
    """The class file cannot be used. The message is one line for the user."""


@attrs.frozen
class Roster:
    """What a class file says."""

    protocol: str
    subjects: dict[str, Subject]
    #: By case id, for the cases whose weight is not the usual one.
    weights: dict[str, float] = attrs.Factory(dict)
    #: The files that `submissions` matches, but that are no programs.
    left_out: tuple[str, ...] = ()
    #: By name, the marks that the teacher gives in place of a check.
    scores: dict[str, float] = attrs.Factory(dict)


def results_folder(class_file: Path) -> Path:
    """Where a run keeps its results, and by default writes each student's page."""
    return class_file.with_name(f"{class_file.stem}-results")


def read_roster(path: Path, spare: Path, *, sandbox: bool | None = None) -> Roster:
    """Raises `BadRoster`. A `sandbox` takes the place of the file's own.

    A course site's download is sorted by student into the folder `spare`.
    """
    try:
        # Text pasted from a web page has no-break spaces, which would glue a command's words.
        return _roster(read_toml(path, plain_spaces=True), path.absolute(), spare, sandbox)
    except BadText as error:
        raise BadRoster(printable(f"{path}: {error}")) from None


def read_weights(suite: Suite[Any], given: Iterable[tuple[str, object]]) -> dict[str, float]:
    """Weights by case id, from keys such as `14`, `p2p-14`, `29-37` and `default`.

    `default` multiplies the usual weights. Of the other keys, one for fewer cases wins over one
    for more. Raises `BadRoster`.
    """
    groups, weights = [], {}
    for key, weight in given:
        if type(weight) is bool or not (
            isinstance(weight, int | float) and 0 <= weight <= _HEAVIEST
        ):
            raise BadRoster(f"the weight of `{key}` must be a number from 0 to {_HEAVIEST}")
        if key.strip().lower() == "default":
            weights = {case.id: float(weight * case.weight) for case in suite.cases if case.weight}
        else:
            groups.append((_case_ids(suite, key), float(weight)))
    groups.sort(key=lambda group: -len(group[0]))
    weights |= {case_id: weight for ids, weight in groups for case_id in ids}
    if not any(weights.get(case.id, case.weight) for case in suite.cases):
        raise BadRoster("every weight is 0")
    return weights


def _case_ids(suite: Suite[Any], key: str) -> list[str]:
    try:
        return [case.id for case in suite.select([key])]
    except UnknownCase as error:
        raise BadRoster(f"weights: {error}") from None


def _roster(given: dict[str, Any], path: Path, spare: Path, sandbox: bool | None) -> Roster:
    table = convert(given, _ClassTable)
    protocol = choose(table.protocol, SUITES, "protocol")
    found, left_out = dict[str, Path](), list[str]()
    if table.submissions:
        found, left_out = find_submissions(table.submissions, path, results_folder(path), spare)
    if not (table.program or found):
        raise BadRoster('it needs a [[program]] table for each student, or `submissions = "DIR/*"`')
    if len(table.program) + len(found) > _MOST_STUDENTS:
        raise BadRoster(f"a class has at most {_MOST_STUDENTS:,} programs")
    known = {field.encode_name for field in msgspec.structs.fields(_Settings)}
    shared = {plain_word(key): value for key, value in given.items() if plain_word(key) in known}

    scores: dict[str, float] = {}

    def subject(own: dict[str, Any]) -> tuple[str, Subject]:
        own = shared | {plain_word(key): value for key, value in own.items()}
        settings = convert(own, _ProgramTable)
        name = student_name(str(settings.name))
        if protocol != "p2p" and (stray := own.keys() & _P2P_KEYS):
            raise BadRoster(f"`{min(stray)}` is for p2p only")
        if found and name not in found and settings.directory is None:
            _check_absent(name, found, has_score=settings.score is not None)
        if settings.score is not None:
            scores[name] = settings.score
            return name, Subject()
        made = _subject(name, settings, path.parent, found.get(name))
        return name, attrs.evolve(made, sandbox=table.sandbox if sandbox is None else sandbox)

    listed: dict[str, Subject] = {}
    for number, program in enumerate(table.program, 1):
        try:
            name, made = subject(program)
            if listed.setdefault(name, made) is not made:
                raise BadRoster(f"the name {name} is used twice")
        except BadText as error:
            raise BadRoster(f"program {number}: {error}") from None
    subjects = {name: listed.get(name) or subject({"name": name})[1] for name in found} | listed
    weights = read_weights(SUITES[protocol], table.weights.items())
    _keep_apart(subjects, found)
    return Roster(protocol, subjects, weights, tuple(left_out), scores)


def _check_absent(name: str, submitted: Iterable[str], *, has_score: bool) -> None:
    """Refuse a name with no files, unless it is a mark for somebody who handed nothing in."""
    absent = f"{name} is not among the submissions"
    if near := get_close_matches(name, submitted, n=1, cutoff=_ALIKE):
        raise BadRoster(f"{absent}. Is it {near[0]}? If not, give it a `directory`")
    if not has_score:
        raise BadRoster(f"{absent}, and has no `directory`")


def _subject(name: str, settings: _ProgramTable, folder: Path, submitted: Path | None) -> Subject:
    role = choose(settings.role or "both", ("both", *ROLES), "role")
    form = settings.map_form and choose(settings.map_form, MAP_FORMS, "map-form")
    build, directory = settings.build, folder / fill([settings.directory or "."], name=name)[0]
    subject = Subject(
        command=tuple(fill(_words(settings.command), name=name)),
        # A name is never put into a line that a shell runs, since a student chose it.
        build=build if isinstance(build, str) else tuple(build),
        directory=submitted if submitted and settings.directory is None else directory,
        main=_path(settings.main),
        client_main=_path(settings.client_main),
        patience=settings.patience,
        start_seconds=settings.start_seconds,
        roles=tuple(each for each in ROLES if role in (each, "both")),
        map_form=next((each for each in MAP_FORMS if each == form), None),
        type_shots=settings.type_shots,
        server_command=tuple(fill(_words(settings.server_command), name=name)),
        client_command=tuple(fill(_words(settings.client_command), name=name)),
        client_args=_words(settings.client_args),
    )
    if subject.client_main and not subject.main:
        raise BadRoster("`client-main` needs `main`, for the server")
    if submitted or settings.directory:
        return subject
    if subject.main or not subject.has_command:
        raise BadRoster("`main` needs `directory`" if subject.main else "`command` is missing")
    return attrs.evolve(subject, files=_own_folders(name, subject, folder))


def _path(text: str | None) -> str:
    return (text or "").replace("\\", "/").removeprefix("./")


def _own_folders(name: str, subject: Subject, folder: Path) -> tuple[str, ...]:
    """The folders with the program's own name, on the paths that its build and commands have."""
    build = subject.build.split() if isinstance(subject.build, str) else subject.build
    own = set()
    for word in chain(build, *subject.commands.values()):
        for path in map(Path, word.strip("\"';").split(os.pathsep)):
            if name in path.parts:
                own.add(Path(*path.parts[: path.parts.index(name) + 1]))
    inside = (path for path in own if os.path.isdir(folder / path) and is_inside(str(path), folder))
    return tuple(sorted(Path(os.path.relpath(folder / path, folder)).as_posix() for path in inside))


def _keep_apart(subjects: dict[str, Subject], submitted: dict[str, Path]) -> None:
    """Refuse a `directory` that holds another student's work, which the sandbox would show."""
    homes = {
        name: subject.directory.resolve()
        for name, subject in subjects.items()
        if subject.directory and subject.files is None
    }
    owners = {home: name for name, home in homes.items() if subjects[name].sandbox}
    for name, work in (*homes.items(), *submitted.items()):
        for above in work.resolve().parents:
            if owners.get(above, name) != name:
                raise BadRoster(
                    f"the `directory` of {owners[above]} holds the work of {name}, which "
                    "its program could then read; give it a folder of its own"
                )


def _words(command: str | list[str]) -> tuple[str, ...]:
    try:
        return split_command(command) if isinstance(command, str) else tuple(command)
    except ValueError as error:
        raise BadRoster(f"{command!r}: {str(error).lower()}") from None
