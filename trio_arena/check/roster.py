"""Reading a class file: the protocol, and each student's name and command."""

import math
import shlex
from pathlib import Path
from typing import Any

import attrs

from trio_arena.check.subject import MAP_FORMS, ROLES, Subject, fill
from trio_arena.check.suites import SUITES
from trio_arena.text import BadText, canonical_name, check_name, printable
from trio_arena.toml_files import check_keys, read_toml

_LONGEST_NAME = 100
_P2P_KEYS = ("role", "map-form", "client-args", "type-shots")
_SETTINGS = ("command", "directory", "patience", "start-seconds", *_P2P_KEYS)


class BadRoster(ValueError):
    """The class file cannot be used. The message is one line for the user."""


@attrs.frozen
class Roster:
    protocol: str
    subjects: dict[str, Subject]


def read_roster(path: Path) -> Roster:
    try:
        # Text pasted from a web page has no-break spaces, which would glue a command's words.
        return _roster(read_toml(path.read_bytes(), plain_spaces=True), path.absolute().parent)
    except OSError as error:
        cause = (error.strerror or "it cannot be read").lower()
    except (BadRoster, BadText) as error:
        cause = str(error)
    raise BadRoster(printable(f"{path}: {cause}"))


def _roster(table: dict[str, Any], folder: Path) -> Roster:
    shared = check_keys(table, ("protocol", "program", *_SETTINGS))
    protocol, programs = str(shared.pop("protocol", "")).lower(), shared.pop("program", None)
    if protocol not in SUITES:
        raise BadRoster(f"`protocol` must come first, and be one of {', '.join(SUITES)}")
    if not (programs and isinstance(programs, list) and all(type(p) is dict for p in programs)):
        raise BadRoster("it needs a [[program]] table, with a `name`, for each student")
    subjects = {}
    for number, program in enumerate(programs, 1):
        try:
            settings = shared | check_keys(program, ("name", *_SETTINGS))
            name = _name(settings.pop("name", None))
            if canonical_name(name) in map(canonical_name, subjects):
                raise BadRoster(f"the name {name} is used twice")
            if protocol != "p2p" and (stray := settings.keys() & _P2P_KEYS):
                raise BadRoster(f"`{min(stray)}` is for p2p only")
            subjects[name] = _subject(name, settings, folder)
        except (BadRoster, BadText) as error:
            raise BadRoster(f"program {number}: {error}") from None
    return Roster(protocol, subjects)


def _name(name: object) -> str:
    if name is None:
        raise BadRoster("`name` is missing")
    try:
        return check_name(str(name) if type(name) is int else name, _LONGEST_NAME).strip()
    except BadText as error:
        raise BadRoster(str(error)) from None


def _subject(name: str, settings: dict[str, Any], folder: Path) -> Subject:
    command = _words(settings, "command")
    if not command:
        raise BadRoster("`command` is missing")
    directory = settings.get("directory", ".")
    if not isinstance(directory, str):
        raise BadRoster("`directory` must be a string")
    defaults, role = Subject(), _choice(settings, "role", ("both", *ROLES))
    return Subject(
        command=tuple(fill(command, name=name)),
        directory=folder / fill([directory], name=name)[0],
        patience=_seconds(settings, "patience", defaults.patience),
        start_seconds=_seconds(settings, "start-seconds", defaults.start_seconds),
        roles=ROLES if role == "both" else (role,),
        map_form=_choice(settings, "map-form", MAP_FORMS),
        client_args=_words(settings, "client-args"),
        type_shots=_choice(settings, "type-shots", (False, True)),
    )


def _words(settings: dict[str, Any], key: str) -> tuple[str, ...]:
    value = settings.get(key, "")
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return tuple(value)
    if not isinstance(value, str):
        raise BadRoster(f"`{key}` must be a string, or a list of strings")
    try:
        return tuple(shlex.split(value))
    except ValueError as error:
        raise BadRoster(f"`{key}`: {str(error).lower()}") from None


def _seconds(settings: dict[str, Any], key: str, default: float) -> float:
    value = settings.get(key, default)
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise BadRoster(f"`{key}` must be a number of seconds above 0")
    return float(value)


def _choice(settings: dict[str, Any], key: str, choices: tuple[Any, ...]) -> Any:
    value = settings.get(key, choices[0])
    value = value.lower() if isinstance(value, str) else value
    if value not in choices:
        raise BadRoster(f"`{key}` must be {' or '.join(str(c).lower() for c in choices)}")
    return value
