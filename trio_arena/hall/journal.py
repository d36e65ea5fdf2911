"""What the hall needs from storage, and turning a game into its record and back."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Protocol

from trio_arena.engine.game import GameFactory, RuleError, has_used_dice, seed_of
from trio_arena.engine.options import GameMaker, options_of, with_options
from trio_arena.engine.records import GameRecord, Occupant, Played, RoomOptions
from trio_arena.engine.session import Session, replay
from trio_arena.games.catalog import origin_of
from trio_arena.hall.clock import CANCELLED

Entry = GameRecord | Played


class Journal(Protocol):
    def store(self, entry: Entry, done: Callable[[Entry, Exception | None], None]) -> None:
        """Store `entry` after those before it. Then call `done`, with the error if that failed.

        A record with a result is archived, unless it has no start: then all trace of it is removed.
        """

    async def recover(self, system: str, port: int) -> Sequence[GameRecord]:
        """Take over the unfinished games that a stopped server had on `port`."""

    async def trace(self, system: str, token_hash: str) -> Sequence[GameRecord]:
        """Find the game that `token_hash` belongs to, if it just ended or its server has stopped.

        In the second case, take over and return all the unfinished games of that server.
        """


def record_of(
    session: Session,
    game_id: str,
    code: str,
    options: RoomOptions,
    players: Sequence[Occupant],
    started: float | None,
) -> GameRecord:
    game, result = session.game, session.result
    return GameRecord(
        id=game_id,
        code=code,
        game=game.name,
        origin=origin_of(game),
        game_options=options_of(game),
        seed=seed_of(game) if result is None or has_used_dice(game) else None,
        options=options,
        players=players,
        moves=tuple(session.moves),
        forfeits=dict(session.forfeits),
        referee_moves=tuple(n for n in session.referee_moves if n < len(session.moves)),
        started=None if result is CANCELLED else started,
        ended=None if result is None else time.time(),
        result=result,
    )


def rebuild(record: GameRecord, games: Iterable[GameFactory]) -> tuple[GameMaker, Session]:
    """Replay a stored game by whichever of `games` it was played by, or raise `RuleError`."""
    for factory in games:
        if origin_of(factory()) != record.origin:
            continue
        new_game = with_options(factory, record.game_options)
        if new_game().name == record.game:
            session = replay(
                partial(new_game, record.seed), record.moves, record.options.most_moves
            )
            session.forfeits.update(record.forfeits)
            session.referee_moves += record.referee_moves
            return new_game, session
    raise RuleError(f"this server does not host {record.game}")
