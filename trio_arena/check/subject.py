"""The program under check, and how to start it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

Role = Literal["server", "client"]
ROLES: tuple[Role, ...] = ("server", "client")
MapForm = Literal["grid", "line"]
MAP_FORMS: tuple[MapForm, ...] = ("grid", "line")

_FLAGS = ("mode", "port", "map")

PATIENCE = 5.0
START_SECONDS = 15.0
#: The most that either may be set to.
LONGEST_SECONDS = 3600


@attrs.frozen(kw_only=True)
class Subject:
    #: With none, it is told from the files in `directory`.
    command: tuple[str, ...] = ()
    #: The program's folder. Before it is built, this may also be a zip archive or a single file.
    directory: Path | None = None
    #: If `directory` is shared with other programs, the folders in it that are this one's. Beside
    #: those it has only the files that its commands name.
    files: tuple[str, ...] | None = None
    #: The file that it starts in, as a path from the top of its files, if the user has said so.
    main: str = ""
    #: Once it is built, the copy of its files, which is `directory` or a folder above that.
    copy: Path | None = None
    #: Whether that copy is small enough to be copied again for each start.
    is_small: bool = False
    #: Whether it must never run twice at once, since it writes files in a folder that is shared.
    alone: bool = False
    #: A line for the shell, or words, to be run once on a copy of `directory`.
    build: str | tuple[str, ...] = ()
    #: The host and port of a server that is already running, in place of a command.
    running_at: tuple[str, int] | None = None
    #: Seconds to wait for a message that is due, on an idle machine.
    patience: float = PATIENCE
    #: Seconds to wait for the program to listen or to connect, on an idle machine.
    start_seconds: float = START_SECONDS

    #: The port of a server that takes none from its command line.
    fixed_port: int | None = None
    sandbox: bool = False

    # For p2p only. What is None or empty is found out by trying.
    roles: tuple[Role, ...] = ROLES
    map_form: MapForm | None = None
    type_shots: bool | None = None
    #: In place of `command`, in that role.
    server_command: tuple[str, ...] = ()
    client_command: tuple[str, ...] = ()
    #: For a client that is a program of its own: its `main`, and then the subject that it is.
    client_main: str = ""
    client: "Subject | None" = None
    #: In place of the three flags, in that role.
    server_form: tuple[str, ...] = ()
    client_form: tuple[str, ...] = ()
    #: Added to the command, in that role.
    server_args: tuple[str, ...] = ()
    client_args: tuple[str, ...] = ()
    #: What stands before `mode`, `port` and `map` where the checker adds those flags.
    dashes: str = "-"

    @property
    def has_command(self) -> bool:
        """Whether the user has said how to start the program, in each role that is checked."""
        own = {"server": self.server_command, "client": self.client_command}
        return bool(self.command) or all(own[role] for role in self.roles)

    @property
    def commands(self) -> dict[str, Any]:
        """Each setting that holds words of a command, by the name of its field."""
        fields = ("command", "server_command", "client_command", "client_args")
        return {field: getattr(self, field) for field in fields}

    @property
    def command_with_port(self) -> tuple[str, ...]:
        return self.command if mentions(self.command, "port") else (*self.command, "{port}")

    def with_client(self, client: "Subject") -> "Subject":
        return attrs.evolve(self, client=client)

    def place_as(self, role: Role) -> "Subject":
        """The subject that has the command and the folder for this role."""
        return self.client if self.client and role == "client" else self

    def command_as(self, role: Role) -> tuple[str, ...]:
        """The command of a p2p program, with its placeholders yet to be filled."""
        own, form, more = {
            "server": (self.server_command, self.server_form, self.server_args),
            "client": (self.client_command, self.client_form, self.client_args),
        }[role]
        command = own or self.place_as(role).command
        if not any(mentions(command, flag) for flag in _FLAGS):
            command += form or tuple(w for f in _FLAGS for w in (self.dashes + f, f"{{{f}}}"))
        return command + more


def mentions(command: Sequence[str], placeholder: str) -> bool:
    return any(f"{{{placeholder}}}" in word for word in command)


def fill(words: Sequence[str], **values: object) -> list[str]:
    """Replace each `{name}` that has a value. Other braces are the command's own, and stay."""
    return [
        re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), word)
        for word in words
    ]
