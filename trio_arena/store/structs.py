"""What goes to disk as JSON.

The keys are the file's format, so changing one takes a migration. That also holds for the fields
of `Result`, `GameRecord` and `Score`, which are stored as they are.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from trio_arena.engine.game import Result
from trio_arena.engine.records import GameRecord
from trio_arena.ranking.baselines import Score


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class RefereeNotes(msgspec.Struct, omit_defaults=True):
    """What a referee knows of a game between bots. All of it is by seat."""

    versions: tuple[str, ...] = ()
    bot_seeds: tuple[int, ...] = ()
    #: Why each seat that forfeited did so.
    forfeits: dict[int, str] = {}


#: What a bot wrote to stderr in one game: each move's number from 1, with the text for that move.
BotLog = Sequence[tuple[int, str]]
#: Each move that a bot was asked for in one game, by its number from 1, with the seconds charged.
ChargedTimes = Sequence[tuple[int, float]]


class RefereedGame(NamedTuple):
    record: GameRecord
    notes: RefereeNotes
    #: By seat.
    logs: Sequence[BotLog]
    charged: Sequence[ChargedTimes] = ()


class GameDetails(msgspec.Struct, omit_defaults=True):
    """What only some finished games have."""

    options: dict[str, Any] = {}
    #: In decimal, since it is wider than JSON's numbers.
    seed: str | None = None
    scores: tuple[int | float, ...] | None = None
    forfeited: tuple[int, ...] = ()
    notes: RefereeNotes | None = None
    referee_moves: tuple[int, ...] = ()


def encode_details(record: GameRecord, notes: RefereeNotes | None = None) -> str | None:
    assert record.result is not None
    seed = None if record.seed is None else str(record.seed)
    scores, forfeited, made = record.result.scores, record.result.forfeited, record.referee_moves
    details = GameDetails(dict(record.game_options), seed, scores, forfeited, notes, tuple(made))
    return None if details == GameDetails() else to_json(details)


# A league's setup, and its results.


class LeagueSetup(msgspec.Struct):
    """What a league keeps from its first run."""

    seed: int
    #: Whether the seed settles Swiss ties and byes, and not the order of the file. A league
    #: that began by that order must keep to it, or its rounds would be paired anew.
    seeded_ties: bool = True
    #: For a league that began when only named files counted: what it called each fingerprint then.
    #: It is None until its first run since.
    aliases: dict[str, str] | None = {}


class LeagueGame(msgspec.Struct, frozen=True, array_like=True):
    """All that standings need of one game, which outlasts the pruning of the game itself."""

    #: Its reason is only "played" or "move limit".
    result: Result
    #: Equal for games that went the same way, if that is known.
    fingerprint: int | None = None
    move_count: int = 0


# A contest's setup, and that of its finals.


class ContestSetup(msgspec.Struct):
    """What the contest's file said when it was last served."""

    game: str | None = None
    closes: float | None = None
    baselines: tuple[str, ...] = ()


class Finalist(msgspec.Struct, frozen=True):
    name: str
    version: str


class FinalsSetup(msgspec.Struct):
    """The setup of one stage of the finals: the marks, or the round robin."""

    seed: int
    #: The contest's `terms` when the finals' games were played.
    terms: str
    #: By key, those in the published result. It is empty until there is one.
    finalists: dict[str, Finalist] = {}
    #: How many games each table played for that result.
    games_per_table: int = 0
    #: In the draft of a replay, the keys of those whose games are being played again.
    replaying: list[str] = []
    #: In the published marks, by an entry's key and then by a baseline's name.
    scores: dict[str, dict[str, Score]] = {}


# A tournament's setup, and its results.


class TournamentPlan(msgspec.Struct):
    """A tournament's `Plan`, field for field."""

    players: int | None
    format: Any
    rounds: int | None
    parallel: bool
    points: tuple[int, int, int]
    max_files: int


class TournamentSetup(msgspec.Struct):
    plan: TournamentPlan
    #: Each player's name in the order of joining, with the hash of their secret.
    token_hashes: dict[str, str | None]


class SwissRound(msgspec.Struct):
    games: tuple[tuple[str, str], ...]
    bye: str | None
    #: Whether the bye did not score, because its player was away.
    bye_missed: bool = False


class BegunGame(msgspec.Struct):
    """A room stores its game before the result comes here. This finds it after a stop between."""

    white: str
    black: str
    game_id: str


class TournamentGame(msgspec.Struct):
    white: str
    black: str
    result: Result
