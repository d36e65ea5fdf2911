"""What the bots of a contest's game logged, and the time that each was charged for each move."""

from collections.abc import Collection
from typing import NamedTuple

from trio_arena.contest.contest import Contest
from trio_arena.contest.trials import for_its_author
from trio_arena.store import refereed
from trio_arena.store.archive import StoredGame
from trio_arena.store.database import Database
from trio_arena.store.members import Entry
from trio_arena.store.structs import BotLog, ChargedTimes


class SeatLog(NamedTuple):
    seat: int
    log: BotLog
    charged: ChargedTimes


async def seats_of(contest: Contest, entry: Entry | None, game: StoredGame) -> list[int]:
    """The seats that `entry` had in a game of this contest, or with None, all of them."""
    if game.league not in await contest.state.league_ids():
        return []
    if entry is None:
        return list(range(len(game.players)))
    own = {(entry.nickname, each.version) for each in await contest.submissions.of(entry)}
    seated = enumerate(zip(game.players, game.versions, strict=False))
    return [seat for seat, bot in seated if bot in own]


async def load_logs(contest: Contest, game: StoredGame, seats: Collection[int]) -> list[SeatLog]:
    def load(db: Database, seat: int) -> SeatLog:
        log = [(move, for_its_author(said)) for move, said in refereed.load_log(db, game.id, seat)]
        return SeatLog(seat, log, refereed.load_charged(db, game.id, seat))

    return await contest.store.read(lambda db: [load(db, seat) for seat in seats])
