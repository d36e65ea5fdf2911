"""A contest's settings, and reading them from its TOML file."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any

import attrs
import msgspec
from msgspec import Meta

from trio_arena.leagues.entrants import Entrant, read_entrants
from trio_arena.leagues.settings import (
    GameSettings,
    GameTable,
    digest,
    read_game_settings,
    reading,
)
from trio_arena.net.limits import MIB
from trio_arena.programs.builds import BUILD_SECONDS
from trio_arena.programs.file_lists import FolderLimits
from trio_arena.ranking.baselines import Pass, Score
from trio_arena.ranking.means import FEWEST_SAMPLES
from trio_arena.referee.specs import files_named_in
from trio_arena.text import BadText, printable
from trio_arena.toml_files import Flag, Table, Text, choose, plain_word, whole

#: How the key of a baseline begins.
BASELINE = "bot "

_LONGEST_NAME = 100
_PASS_SCORE = 0.6

_Points = Annotated[float, Meta(ge=0, le=1_000_000)]
_Share = Annotated[float, Meta(gt=0, le=1, description="a share of the points, such as 0.6")]

_Count = Annotated[int, whole(1, 10**7)]
_CountOrNone = Annotated[int, whole(0, 10**7)]


class ContestLimits(Table, frozen=True, kw_only=True):
    """The limits that a contest's file may set, beside those on a bot in play."""

    build_seconds: _Count = BUILD_SECONDS
    #: What one build may write. Only the builds of versions that are in use are kept.
    build_mb: _Count = 200
    # An upload is held in memory, and stored as one value.
    upload_mb: Annotated[int, whole(1, 100)] = 5
    unpacked_mb: Annotated[int, whole(1, 500)] = 20
    upload_files: _Count = 500
    uploads_per_hour: _Count = 20
    #: All of one entry's versions together, packed.
    member_mb: _Count = 200
    #: How many of the ladder's games are kept, and how many of those keep their bots' logs.
    kept_games: _Count = 20_000
    kept_logs: _CountOrNone = 10_000
    #: How many copies of its bots may be playing visitors at once.
    visitor_bots: _CountOrNone = 8
    #: In the finals.
    games_per_pairing: Annotated[int, whole(1, 10_000)] = 20

    @property
    def folder(self) -> FolderLimits:
        return FolderLimits(most_files=self.upload_files, most_bytes=self.unpacked_mb * MIB)


# A struct has only one base with fields, so the limits' fields are copied in.
_ContestTable: Any = msgspec.defstruct(
    "_ContestTable",
    [
        ("name", Text | None, None),
        ("description", Annotated[str, Meta(description='text in "quotes"')], ""),
        ("closes", Any, None),
        ("library_bots", Flag, False),
        (
            "marks",
            Annotated[
                dict[str, Any], Meta(description="a table, with one BASELINE = POINTS a line")
            ],
            {},
        ),
        ("pass_score", _Share | None, None),
        ("games_per_baseline", Annotated[int, whole(1, 10_000)], 100),
        ("finals", Text, "all"),
        *((each.name, each.type, each.default) for each in msgspec.structs.fields(ContestLimits)),
    ],
    bases=(GameTable,),
    frozen=True,
    kw_only=True,
)


@attrs.frozen
class Marks:
    """How an entry earns its mark."""

    #: For beating each baseline, by its name. It is empty in a contest that gives no marks.
    points: Mapping[str, float]
    passing: Pass
    #: How many games an entry plays against each. They are whole rotations of the seats.
    games: int

    @property
    def out_of(self) -> float:
        return _sum(self.points.values())

    def mark_for(self, scores: Mapping[str, Score]) -> float:
        beaten = {name for name, score in scores.items() if self.passing.is_met(score)}
        return _sum(points for name, points in self.points.items() if name in beaten)


@attrs.frozen(kw_only=True)
class ContestFile:
    """What a contest's file says."""

    #: In full.
    path: Path
    #: What the store knows the contest by.
    name: str
    title: str
    description: str
    settings: GameSettings
    baselines: tuple[Entrant, ...]
    #: When hand-ins end, in seconds since the epoch.
    closes: float | None
    limits: ContestLimits
    #: Whether an entry may call the built-in bots.
    library_bots: bool
    #: Of the finals. None draws one when they begin.
    seed: int | None
    marks: Marks
    #: Whether the finals have one, after the games that give the marks.
    round_robin: bool

    @property
    def marked_baselines(self) -> list[Entrant]:
        return [each for each in self.baselines if each.name in self.marks.points]

    @property
    def terms(self) -> str:
        """Changes whenever games may go differently, so that the ladder must begin again."""
        allowed = self.settings.config.bot_limits
        return digest(self.settings.fingerprint, float(allowed.move_seconds), allowed.memory_mb)

    @property
    def is_overdue(self) -> bool:
        return self.closes is not None and time.time() > self.closes

    def deadline_for(self, until: float | None, *, closed: bool) -> float:
        """When hand-ins end for an entry whose extension ends at `until`. It may be infinite."""
        usual = -math.inf if closed else math.inf if self.closes is None else self.closes
        return usual if until is None else max(usual, until)


def read_contest(path: Path) -> ContestFile:
    """Read and check the file, or raise `BadSettings`. Paths in it are from its own folder."""
    with reading(path, _ContestTable) as table:
        path = path.resolve()
        if not table.sandbox:
            raise BadText("a contest always runs in the sandbox; take out sandbox = false")
        if not table.move_seconds:
            raise BadText("move-seconds must be above 0, or one bot could stop the ladder")
        name = table.name or path.stem
        if printable(name) != name or "/" in name or len(name) > _LONGEST_NAME:
            raise BadText(f"name must be up to {_LONGEST_NAME} printable characters, with no /")
        limits = ContestLimits(
            **{key: getattr(table, key) for key in ContestLimits.__struct_fields__}
        )
        build = {"seconds": limits.build_seconds, "disk_mb": limits.build_mb}
        settings = read_game_settings(table, path.parent, None, **build)
        baselines = read_entrants(table, settings, path)
        for baseline in () if table.library_bots else baselines:
            _refuse_if_visible(baseline, settings)
        round_robin = choose(table.finals, ("all", "marks"), "kind of finals") == "all"
        if not (round_robin or table.marks):
            raise BadText('finals = "marks" needs a table [marks], with BASELINE = POINTS')
        return ContestFile(
            path=path,
            name=name,
            title=table.title_for(path),
            description=table.description,
            settings=attrs.evolve(settings, confidential=True),
            baselines=tuple(attrs.evolve(each, key=BASELINE + each.name) for each in baselines),
            closes=None if table.closes is None else read_deadline(table.closes),
            limits=limits,
            library_bots=table.library_bots,
            seed=table.seed,
            marks=_read_marks(table, baselines, settings),
            round_robin=round_robin,
        )


def _read_marks(table: Any, baselines: Sequence[Entrant], settings: GameSettings) -> Marks:
    game, points = settings.new_game(), {}
    names = {plain_word(each.name): each.name for each in baselines}
    for given, value in table.marks.items():
        name = given if given in names.values() else names.get(plain_word(given))
        if name is None:
            known = ", ".join(names.values()) or "none"
            raise BadText(f"[marks] names {given!r}, which is not among those in [bots]: {known}")
        if name in points:
            raise BadText(f"[marks] names {name!r} twice")
        try:
            points[name] = _sum([msgspec.convert(value, _Points, strict=False)])
        except msgspec.ValidationError:
            raise BadText(f"[marks] must give {name} a number of points, such as 50") from None
    seats = game.seats or 2
    games = table.games_per_baseline + -table.games_per_baseline % seats
    if not game.rank_by_score:
        return Marks(points, Pass(table.pass_score or _PASS_SCORE), games)
    if table.pass_score is not None:
        cause = "a baseline is beaten by a lead whose interval lies above 0"
        raise BadText(f"take out pass-score: {game.name} is ranked by score, so {cause}")
    if points and games < (least := FEWEST_SAMPLES * seats):
        raise BadText(f"games-per-baseline must be {least} or more, for a lead to have an interval")
    return Marks(points, Pass(None), games)


def _sum(points: Iterable[float]) -> float:
    """A whole number is an `int`, so that it is written as one."""
    total = round(math.fsum(points), 6)
    return int(total) if total.is_integer() else total


def _refuse_if_visible(baseline: Entrant, settings: GameSettings) -> None:
    """Entries see the game's files and the installed libraries, and could call a baseline there."""
    if (source := baseline.spec.source) is None or baseline.spec.text.startswith("dir:"):
        return
    game = settings.config.game_source
    named = files_named_in(baseline.spec.text, source.cwd)
    if game is not None and {*map(Path.resolve, named)} & {*map(Path.resolve, game.files)}:
        place = "a file of the game"
    elif source.recipe.python_class and not source.names and ".py:" not in baseline.spec.text:
        place = "an installed library"
    else:
        return
    raise BadText(
        f"the baseline {baseline.name!r} lies in {place}, which entries can import. Move it to a "
        "file of its own beside the contest's file, or allow that with library-bots = true"
    )


def read_deadline(value: object, setting: str = "closes =") -> float:
    """Seconds since the epoch. With no offset it is local time, and a day counts to its end."""
    for kind in (date, datetime):
        if isinstance(value, str):
            with suppress(ValueError):
                value = kind.fromisoformat(value.strip())
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, datetime.max.time().replace(microsecond=0))
    if isinstance(value, datetime):
        with suppress(ValueError, OverflowError, OSError):
            return value.timestamp()
    example = f"{setting} 2027-01-31T23:59:00+01:00"
    raise BadText(f"{setting.rstrip(' =')} must be a date and a time, as in {example}")
