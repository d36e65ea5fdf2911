"""One whole game between two bots, through the real rules."""

import hashlib
import time
from collections.abc import Sequence

import msgspec

from trio_arena.engine.bot import RunningBot
from trio_arena.engine.game import RuleError
from trio_arena.engine.session import Session
from trio_arena.programs.faults import BotFault, Cause
from trio_arena.text import excerpt


# These cross from a worker for every game, and a Struct is several times as quick as attrs.
class Timing(msgspec.Struct):
    """How long one bot's moves have taken, in seconds."""

    moves: int = 0
    total: float = 0
    longest: float = 0

    def add(self, other: "Timing") -> None:
        self.moves += other.moves
        self.total += other.total
        self.longest = max(self.longest, other.longest)


class Forfeit(msgspec.Struct):
    seat: int
    cause: Cause
    reason: str
    log: tuple[str, ...]


def seeds_for(series: str, number: int) -> tuple[int, int]:
    """Each seat's seed in one game. They are hashed, so that neither gives the other away."""
    bits = int.from_bytes(hashlib.blake2s(f"{series}/{number}".encode(), digest_size=8).digest())
    return bits >> 33, bits & 0x7FFF_FFFF


async def play_game(
    session: Session, bots: Sequence[RunningBot], seeds: Sequence[int], timings: Sequence[Timing]
) -> Forfeit | None:
    """Play `session` to its result, and return any forfeit. Each sequence is in order of seats."""
    game = session.game
    forfeit = None
    started = seat = 0
    clock = time.perf_counter
    try:
        for seat in (0, 1):
            await bots[seat].start(seat, seeds[seat])
            started += 1
        while session.result is None:
            seat = session.due()[0]
            bot, view = bots[seat], game.view(seat)
            warm, asked = bot.warm, clock()
            action = await bot.decide(view)
            if warm:
                timing, seconds = timings[seat], clock() - asked
                timing.moves += 1
                timing.total += seconds
                if seconds > timing.longest:
                    timing.longest = seconds
            try:
                session.move(seat, action)
            except RuleError as error:
                reason = f"made an illegal move: {error}"
                raise BotFault(reason, Cause.ILLEGAL, await bot.dismiss()) from None
    except BotFault as fault:
        forfeit = Forfeit(seat, fault.cause, excerpt(str(fault).encode(), 400), fault.log)
        session.forfeit(seat, f"forfeit: {forfeit.reason}")
    assert session.result is not None
    for seat in range(started):
        await bots[seat].end(session.result.verdict(seat), session.result.scores)
    return forfeit
