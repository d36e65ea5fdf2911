"""What goes to disk as JSON. The keys are the file's format, so none of them may change.

A field that a later format adds has a default, which is what it means in an older file.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import msgspec

from trio_arena.engine.game import Result
from trio_arena.engine.records import GameRecord, Occupant, RoomOptions


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class StoredResult(msgspec.Struct, omit_defaults=True):
    winner: int | None
    reason: str
    aborted: bool
    scores: tuple[float, ...] | None = None
    forfeited: tuple[int, ...] = ()

    @classmethod
    def of(cls, result: Result) -> "StoredResult":
        return cls(result.winner, result.reason, result.aborted, result.scores, result.forfeited)

    def read(self) -> Result:
        return Result(
            self.winner,
            self.reason,
            aborted=self.aborted,
            scores=self.scores,
            forfeited=self.forfeited,
        )


class RefereeNotes(msgspec.Struct, omit_defaults=True):
    """What a referee knows of a game between bots. All of it is by seat."""

    versions: tuple[str, ...] = ()
    bot_seeds: tuple[int, ...] = ()
    #: Why each seat that forfeited did so.
    forfeits: dict[int, str] = {}


#: What a bot wrote to stderr in one game: each move's number from 1, with the text for that move.
BotLog = Sequence[tuple[int, str]]


class RefereedGame(NamedTuple):
    record: GameRecord
    notes: RefereeNotes
    #: By seat.
    logs: Sequence[BotLog]


class GameDetails(msgspec.Struct, omit_defaults=True):
    """What only some finished games have."""

    options: dict[str, Any] = {}
    #: In decimal, since it is wider than JSON's numbers.
    seed: str | None = None
    scores: tuple[float, ...] | None = None
    forfeited: tuple[int, ...] = ()
    notes: RefereeNotes | None = None


def encode_details(record: GameRecord, notes: RefereeNotes | None = None) -> str | None:
    assert record.result is not None
    seed = None if record.seed is None else str(record.seed)
    details = GameDetails(
        dict(record.game_options), seed, record.result.scores, record.result.forfeited, notes
    )
    return None if details == GameDetails() else to_json(details)


class _StoredOptions(msgspec.Struct, kw_only=True):
    """`RoomOptions`, field for field. If one is renamed there, give its old `name` here."""

    system: str
    turn_seconds: float
    grace_seconds: float
    invitation_seconds: float
    private: bool
    match_key: str | None = msgspec.field(name="word")
    durable: bool
    most_moves: int | None
    bot_pause: float


class _Player(msgspec.Struct):
    name: str
    bot: str | None
    ticket: str | None


class _LiveGame(msgspec.Struct, kw_only=True):
    id: str
    game: str
    terms: _StoredOptions
    players: list[_Player]
    code: str
    started: float | None
    ended: float | None
    result: StoredResult | None
    #: Format 1 kept only built-in games in play.
    rules: str | None = None
    options: dict[str, Any] = {}
    seed: str | None = None
    forfeits: dict[int, str] = {}


def encode_live_game(record: GameRecord) -> str:
    """All of a record but its moves."""
    return to_json(
        _LiveGame(
            id=record.id,
            game=record.game,
            rules=record.rules,
            options=dict(record.game_options),
            seed=None if record.seed is None else str(record.seed),
            forfeits=dict(record.forfeits),
            terms=_StoredOptions(**attrs.asdict(record.options)),
            players=[_Player(each.name, each.bot, each.token_hash) for each in record.players],
            code=record.code,
            started=record.started,
            ended=record.ended,
            result=StoredResult.of(record.result) if record.result else None,
        )
    )


def decode_live_game(text: str) -> GameRecord:
    stored = msgspec.json.decode(text, type=_LiveGame)
    return GameRecord(
        id=stored.id,
        game=stored.game,
        rules=stored.rules or stored.game,
        options=RoomOptions(**msgspec.structs.asdict(stored.terms)),
        players=[Occupant(each.name, each.bot, each.ticket) for each in stored.players],
        moves=(),
        game_options=stored.options,
        seed=None if stored.seed is None else int(stored.seed),
        forfeits=stored.forfeits,
        code=stored.code,
        started=stored.started,
        ended=stored.ended,
        result=stored.result.read() if stored.result else None,
    )


# A league's setup, and its results.


class LeagueSetup(msgspec.Struct):
    seed: int
    #: Whether the seed settles Swiss ties and byes, and not the order of the file.
    seeded_ties: bool = False


class LeagueGame(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that standings need of one game."""

    #: The winner's seat.
    winner: int | None
    #: Whether anyone forfeited. Unless `forfeited` says who, it was the loser.
    forfeit: bool
    aborted: bool = False
    scores: tuple[float, ...] | None = None
    forfeited: tuple[int, ...] = ()
    move_limit: bool = False
    #: Equal for games that went the same way.
    fingerprint: int | None = None
    move_count: int = 0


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
    tickets: dict[str, str | None]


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
    result: StoredResult
