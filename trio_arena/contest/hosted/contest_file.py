"""What a hosted contest is, and reading one from its TOML file."""

import time
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import attrs
import msgspec

from trio_arena.contest.entrants import Entrant, read_entrants
from trio_arena.contest.league_file import read_title, refuse_misplaced_game
from trio_arena.contest.settings import (
    GAME_KEYS,
    BadSettings,
    GameSettings,
    TomlTable,
    digest,
    read_flag,
    read_game_settings,
    read_text,
    read_whole,
    reading,
)
from trio_arena.net.limits import MIB
from trio_arena.programs.folders import FolderLimits
from trio_arena.programs.limits import BUILD_SECONDS

_LARGEST_LIMIT = 10**7
# An upload is held in memory, and stored as one value.
_LARGEST = {"upload_mb": 100, "unpacked_mb": 500, "games_per_pairing": 10_000}
_MAY_BE_ZERO = ("kept_logs", "visitor_bots")


@attrs.frozen(kw_only=True)
class ContestLimits:
    """Each is a setting of the file, with dashes in its name."""

    build_seconds: int = BUILD_SECONDS
    upload_mb: int = 5
    unpacked_mb: int = 20
    upload_files: int = 500
    uploads_per_hour: int = 20
    #: All of one member's versions together, packed.
    member_mb: int = 200
    #: How many of the ladder's games are kept, and how many of those keep their bots' logs.
    kept_games: int = 20_000
    kept_logs: int = 10_000
    #: How many copies of its bots may be playing visitors at once.
    visitor_bots: int = 8
    #: In the finals.
    games_per_pairing: int = 20

    @property
    def folder(self) -> FolderLimits:
        return FolderLimits(most_files=self.upload_files, most_bytes=self.unpacked_mb * MIB)


_LIMIT_KEYS = {name.replace("_", "-"): name for name in attrs.fields_dict(ContestLimits)}
_KEYS = ("title", "description", *GAME_KEYS, "closes", *_LIMIT_KEYS, "bots")


@attrs.frozen(kw_only=True)
class ContestFile:
    #: In full.
    path: Path
    title: str
    description: str
    settings: GameSettings
    baselines: tuple[Entrant, ...]
    #: When hand-ins end, in seconds since the epoch.
    closes: float | None
    limits: ContestLimits

    @property
    def terms(self) -> str:
        """Changes whenever games may go differently, so that the ladder must begin again."""
        allowed = self.settings.config.bot_limits
        return digest(self.settings.fingerprint, float(allowed.move_seconds), allowed.memory_mb)

    @property
    def is_overdue(self) -> bool:
        return self.closes is not None and time.time() > self.closes


def read_contest(path: Path) -> ContestFile:
    """Read and check the file, or raise `BadSettings`. Paths in it are from its own folder."""
    with reading(path, _KEYS) as table:
        path = path.resolve()
        refuse_misplaced_game(table)
        if "sandbox" in table and not read_flag(table, "sandbox"):
            raise BadSettings("a contest always runs in the sandbox; take out sandbox = false")
        settings = read_game_settings(table | {"sandbox": True}, path.parent)
        if not settings.config.bot_limits.move_seconds:
            raise BadSettings("move-seconds must be above 0, or one bot could stop the ladder")
        limits = _read_limits(table)
        bot_limits = attrs.evolve(settings.config.bot_limits, build_seconds=limits.build_seconds)
        config = msgspec.structs.replace(settings.config, bot_limits=bot_limits)
        return ContestFile(
            path=path,
            title=read_title(table, path),
            description=read_text(table, "description") if table.get("description") else "",
            settings=attrs.evolve(settings, config=config, confidential=True),
            baselines=read_entrants(table, settings, _KEYS),
            closes=_read_closes(table["closes"]) if "closes" in table else None,
            limits=limits,
        )


def _read_limits(table: TomlTable) -> ContestLimits:
    limits = attrs.asdict(ContestLimits())
    for key, name in _LIMIT_KEYS.items():
        least, most = int(name not in _MAY_BE_ZERO), _LARGEST.get(name, _LARGEST_LIMIT)
        limits[name] = read_whole(table, key, limits[name], least, most)
    return ContestLimits(**limits)


def _read_closes(value: object) -> float:
    """With no offset it is this machine's time, and a day alone counts to its end."""
    for kind in (date, datetime):
        if isinstance(value, str):
            with suppress(ValueError):
                value = kind.fromisoformat(value.strip())
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, datetime.max.time().replace(microsecond=0))
    if isinstance(value, datetime):
        with suppress(ValueError, OverflowError, OSError):
            return value.timestamp()
    raise BadSettings("closes must be a date and a time, as in closes = 2027-01-31T23:59:00+01:00")
