"""The program under check, and how to start it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import attrs

Role = Literal["server", "client"]
ROLES: tuple[Role, ...] = ("server", "client")
MapForm = Literal["grid", "line"]
MAP_FORMS: tuple[MapForm, ...] = ("grid", "line")

PATIENCE = 5.0
START_SECONDS = 15.0


@attrs.frozen(kw_only=True)
class Subject:
    command: tuple[str, ...] = ()
    directory: Path | None = None
    #: The host and port of a server that is already running, in place of a command.
    running_at: tuple[str, int] | None = None
    #: Seconds to wait for a message that is due, on an idle machine.
    patience: float = PATIENCE
    #: Seconds to wait for the program to listen or to connect, on an idle machine.
    start_seconds: float = START_SECONDS

    # For p2p only.
    roles: tuple[Role, ...] = ROLES
    map_form: MapForm = "grid"
    client_args: tuple[str, ...] = ()
    type_shots: bool = False

    def mentions(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in word for word in self.command)

    def with_arguments(self, arguments: Sequence[str]) -> "Subject":
        return attrs.evolve(self, command=(*self.command, *arguments))


def fill(words: Sequence[str], **values: object) -> list[str]:
    """Replace each `{name}` that has a value. Other braces are the command's own, and stay."""
    return [
        re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), word)
        for word in words
    ]
