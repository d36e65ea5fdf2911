"""What passes between the host and a worker. It travels as JSON, which Dask treats as bytes."""

import hashlib
from functools import cache
from pathlib import Path

import msgspec

import trio_arena
from trio_arena.contest.orders import Progress, Series, WorkerConfig

#: As the first word of a command, it stands for the Python that the worker runs on.
OWN_PYTHON = "<python>"
#: The need that all of a job's tasks have: its game, and its sandbox.
WHOLE_JOB = ""


class Shipped(msgspec.Struct, frozen=True):
    """A bot or a game, with its paths taken from its parcel."""

    #: As a user would name it. A cmd: bot has `command` instead.
    text: str = ""
    command: tuple[str, ...] = ()
    #: The hash of its files, if it has any.
    parcel: str = ""
    #: Whether the host has the command's program, so that a worker without it is at fault.
    runs_on_host: bool = False

    @property
    def need(self) -> str:
        """Stands for all that a worker must have to run it."""
        return repr((self.text, self.command, self.parcel))


class Play(msgspec.Struct, tag=True):
    """Play some games, on a referee that is kept for `slot` until the job ends."""

    slot: str
    config: WorkerConfig
    game: Shipped
    bots: tuple[Shipped, ...]
    series: Series
    #: Whether the bots must be the very ones that played the slot's last games.
    continues: bool


class Check(msgspec.Struct, tag=True):
    """Judge a program, or have two play each other."""

    #: An encoded `CheckOrder` or `DuelOrder`, whose folders are taken from the parcels.
    order: bytes
    duel: bool
    #: For each program's name, the hash of its files.
    parcels: dict[str, str]
    #: Likewise, the programs and files outside its folder that it names, and that the host has.
    outside: dict[str, list[str]]


class Played(msgspec.Struct, tag=True):
    progress: Progress


class Checked(msgspec.Struct, tag=True):
    #: Each an encoded `Report` or `Duel`.
    results: list[bytes]


class Unfit(msgspec.Struct, tag=True):
    """The worker's machine lacks something that the task needs."""

    need: str
    reason: str


class Failed(msgspec.Struct, tag=True):
    """The game or the checker broke down, which may or may not be the machine's fault."""

    reason: str
    #: Whether the game's own code raised it.
    in_game: bool = False


class Lost(msgspec.Struct, tag=True):
    """The task was cut short, and may simply be given out again."""


Task = Play | Check
Answer = Played | Checked | Unfit | Failed | Lost


@cache
def package_version() -> str:
    """With a hash of the code, since two checkouts of one version may play differently."""
    root, code = Path(trio_arena.__file__).parent, hashlib.sha256()
    for file in sorted(root.rglob("*.py"), key=lambda file: file.parts):
        code.update(file.read_text("utf-8").encode())  # as text, whatever its line endings
    return f"{trio_arena.__version__} ({code.hexdigest()[:8]})"
