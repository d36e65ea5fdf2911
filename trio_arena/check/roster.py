"""Reading a class file: the protocol, the weights, and each student's files and settings."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs

from trio_arena.check.cases import Suite, UnknownCase
from trio_arena.check.recipes import ARCHIVE, SOURCE_ENDINGS
from trio_arena.check.subject import LONGEST_SECONDS, MAP_FORMS, ROLES, Subject, fill
from trio_arena.check.suites import SUITES
from trio_arena.net.limits import MIB
from trio_arena.programs.commands import split_command
from trio_arena.text import BadText, canonical_name, check_name, printable
from trio_arena.toml_files import check_keys, read_toml

_LARGEST_FILE = MIB
_MOST_STUDENTS = 5000
_LONGEST_NAME = 100
_HEAVIEST = 1000
_P2P_KEYS = ("role", "map-form", "client-args", "type-shots", "server-command", "client-command")
_SETTINGS = ("command", "build", "directory", "patience", "start-seconds", *_P2P_KEYS)
_TOP_KEYS = ("protocol", "submissions", "sandbox", "weights", "program")
_LITTER = ("__MACOSX", "__pycache__")


class BadRoster(ValueError):
    """The class file cannot be used. The message is one line for the user."""


@attrs.frozen
class Roster:
    protocol: str
    subjects: dict[str, Subject]
    #: By case id, for the cases whose weight is not the usual one.
    weights: dict[str, float] = attrs.Factory(dict)
    #: The files that `submissions` matches, but that are no programs.
    left_out: tuple[str, ...] = ()


def results_folder(class_file: Path) -> Path:
    """Where a run keeps its results, and by default writes each student's page."""
    return class_file.with_name(f"{class_file.stem}-results")


def read_roster(path: Path, *, sandbox: bool = False) -> Roster:
    """Raises `BadRoster`. With `sandbox`, that holds whatever the file says."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise BadRoster(f"a class file has at most {_LARGEST_FILE // MIB} MiB")
        # Text pasted from a web page has no-break spaces, which would glue a command's words.
        return _roster(read_toml(data, plain_spaces=True), path.absolute(), sandbox)
    except OSError as error:
        cause = (error.strerror or "it cannot be read").lower()
    except ValueError as error:  # also what a number of thousands of digits raises
        cause = str(error).partition("; use sys.")[0]
    raise BadRoster(printable(f"{path}: {cause}"))


def read_weights(suite: Suite[Any], given: Iterable[tuple[str, object]]) -> dict[str, float]:
    """Weights by case id, from keys such as `14`, `p2p-14`, `29-37` and `default`.

    A key for fewer cases wins over one for more. Raises `BadRoster`.
    """
    groups = []
    for key, weight in given:
        if type(weight) is bool or not (
            isinstance(weight, int | float) and 0 <= weight <= _HEAVIEST
        ):
            raise BadRoster(f"the weight of `{key}` must be a number from 0 to {_HEAVIEST}")
        groups.append((_case_ids(suite, key), float(weight)))
    groups.sort(key=lambda group: -len(group[0]))
    weights = {case_id: weight for ids, weight in groups for case_id in ids}
    if not any(weights.get(case.id, not case.advice) for case in suite.cases):
        raise BadRoster("every weight is 0")
    return weights


def _case_ids(suite: Suite[Any], key: str) -> list[str]:
    key = key.strip().lower().replace(f"{suite.protocol}-", "")
    if key == "default":
        return [case.id for case in suite.cases if not case.advice]
    try:
        return [case.id for case in suite.select([key])]
    except UnknownCase as error:
        raise BadRoster(f"weights: {error}") from None


def _roster(table: dict[str, Any], path: Path, sandbox: bool) -> Roster:
    shared = check_keys(table, (*_TOP_KEYS, *_SETTINGS))
    protocol = str(shared.pop("protocol", "")).strip().lower()
    if protocol not in SUITES:
        wrong = f"is {protocol[:30]!r}, and must" if protocol else "must come first, and"
        raise BadRoster(f"`protocol` {wrong} be one of {', '.join(SUITES)}")
    sandbox = bool(_choice(shared, "sandbox", (False, True))) or sandbox
    weights, programs = shared.get("weights", {}), shared.get("program", [])
    if not isinstance(weights, dict):
        raise BadRoster("`weights` must be a table, with lines such as `14 = 2`")
    pattern = shared.get("submissions")
    found, left_out = ({}, []) if pattern is None else _submissions(pattern, path)
    if not (isinstance(programs, list) and all(type(p) is dict for p in programs)) or not (
        programs or found
    ):
        raise BadRoster('it needs a [[program]] table for each student, or `submissions = "DIR/*"`')
    if len(programs) + len(found) > _MOST_STUDENTS:
        raise BadRoster(f"a class has at most {_MOST_STUDENTS:,} programs")

    def subject(name: str, own: dict[str, Any]) -> Subject:
        if protocol != "p2p" and (stray := (shared | own).keys() & _P2P_KEYS):
            raise BadRoster(f"`{min(stray)}` is for p2p only")
        made = _subject(name, shared | own, path.parent, found.get(name))
        return attrs.evolve(made, sandbox=sandbox)

    listed = {}
    for number, program in enumerate(programs, 1):
        try:
            own = check_keys(program, ("name", *_SETTINGS))
            if (name := _name(own.get("name"))) in listed:
                raise BadRoster(f"the name {name} is used twice")
            if found and name not in found and "directory" not in shared | own:
                raise BadRoster(f"{name} is not among the submissions, and has no `directory`")
            listed[name] = subject(name, own)
        except (BadRoster, BadText) as error:
            raise BadRoster(f"program {number}: {error}") from None
    subjects = {name: listed.get(name) or subject(name, {}) for name in found} | listed
    return Roster(protocol, subjects, read_weights(SUITES[protocol], weights.items()), (*left_out,))


def _submissions(pattern: object, class_file: Path) -> tuple[dict[str, Path], list[str]]:
    """Each student's folder or file, and the matches that are no programs.

    A student's name is what the pattern's first wildcard stands for.
    """
    if not isinstance(pattern, str):
        raise BadRoster('`submissions` must be a string, such as "submissions/*"')
    parts = Path(pattern.strip().replace("\\", "/")).expanduser().parts
    if not any(map(glob.has_magic, parts)):
        parts += ("*",)
    place = next(number for number, part in enumerate(parts) if glob.has_magic(part))
    found, left_out, results = dict[str, Path](), [], results_folder(class_file)
    for match in sorted(glob.glob(os.path.join(*parts), root_dir=class_file.parent), key=str.lower):
        path, named = class_file.parent / match, Path(match).parts[place]
        if named in _LITTER or path == class_file or results in (path, path.parent / path.stem):
            continue
        if not path.is_dir():
            archive = ARCHIVE.search(path.name)
            if not (archive or path.suffix.lower() in (*SOURCE_ENDINGS, ".jar")):
                left_out.append(printable(match))
                continue
            if place == len(parts) - 1:
                named = path.name[: archive.start()] if archive else path.stem
        name = _name(printable(named)[:_LONGEST_NAME])
        if name in found:
            raise BadRoster(f"{name} has two submissions: {found[name].name} and {path.name}")
        found[name] = path
    if not found:
        raise BadRoster(f"`submissions`: {os.path.join(*parts)} matches no folder or program")
    return found, left_out


def _name(name: object) -> str:
    if name is None:
        raise BadRoster("`name` is missing")
    text = check_name(str(name) if type(name) is int else name, _LONGEST_NAME)
    # macOS stores the accents of a folder's name apart from their letters.
    return canonical_name(text.strip())


def _subject(name: str, settings: dict[str, Any], folder: Path, submitted: Path | None) -> Subject:
    directory = settings.get("directory", ".")
    if not isinstance(directory, str):
        raise BadRoster("`directory` must be a string")
    build = settings.get("build")
    defaults, role = Subject(), _choice(settings, "role", ("both", *ROLES))
    subject = Subject(
        command=tuple(fill(_words(settings, "command"), name=name)),
        # A name is never put into a line that a shell runs, since a student chose it.
        build=build.strip() if isinstance(build, str) else _words(settings, "build"),
        directory=folder / fill([directory], name=name)[0],
        patience=_seconds(settings, "patience", defaults.patience),
        start_seconds=_seconds(settings, "start-seconds", defaults.start_seconds),
        roles=(role,) if role in ROLES else ROLES,
        map_form=_choice(settings, "map-form", MAP_FORMS),
        type_shots=_choice(settings, "type-shots", (False, True)),
        server_command=tuple(fill(_words(settings, "server-command"), name=name)),
        client_command=tuple(fill(_words(settings, "client-command"), name=name)),
        client_args=_words(settings, "client-args"),
    )
    if submitted and "directory" not in settings:
        return attrs.evolve(subject, directory=submitted)
    if not subject.has_command and "directory" not in settings:
        raise BadRoster("`command` is missing")
    return subject


def _words(settings: dict[str, Any], key: str) -> tuple[str, ...]:
    value = settings.get(key, "")
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return tuple(value)
    if not isinstance(value, str):
        raise BadRoster(f"`{key}` must be a string, or a list of strings")
    try:
        return split_command(value)
    except ValueError as error:
        raise BadRoster(f"`{key}`: {str(error).lower()}") from None


def _seconds(settings: dict[str, Any], key: str, default: float) -> float:
    value = settings.get(key, default)
    if type(value) not in (int, float) or not 0 < value <= LONGEST_SECONDS:
        raise BadRoster(
            f"`{key}` must be a number of seconds above 0, and at most {LONGEST_SECONDS}"
        )
    return float(value)


def _choice(settings: dict[str, Any], key: str, choices: tuple[Any, ...]) -> Any:
    """The setting, which must be one of `choices`, or None if it is not given."""
    value = settings.get(key)
    value = value.lower() if isinstance(value, str) else value
    if value is not None and not any(value == c and type(value) is type(c) for c in choices):
        raise BadRoster(f"`{key}` must be {' or '.join(str(c).lower() for c in choices)}")
    return value
