"""One whole game between two bots, through the real rules."""

import hashlib
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Protocol

import msgspec

from trio_arena.contest.entrants import Entrant
from trio_arena.contest.faults import BotFault, Cause
from trio_arena.contest.piped import Allowance, open_piped
from trio_arena.contest.specs import Spec
from trio_arena.games.interface import AnyGame, Result, RuleError
from trio_arena.hall.clock import MOVE_LIMIT, loss
from trio_arena.net.limits import Limits
from trio_arena.strategies.bot import Bot, decide
from trio_arena.strategies.catalog import create_bot
from trio_arena.text import excerpt

_MOST_MOVES = Limits().custom_moves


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


class Contestant(Entrant, Protocol):
    """An entrant that the referee can time fairly, and send off."""

    #: False while an answer would include the bot's start-up.
    warm: bool

    async def dismiss(self) -> tuple[str, ...]:
        """Have the bot begin afresh in its next game, and return the end of its log."""


class _BuiltIn:
    """Thinks on the event loop: while it does, a referee has nothing else to do."""

    warm = True

    def __init__(self, name: str, bot: Bot, game: AnyGame) -> None:
        self.name = name
        self._bot = bot
        self._game = game.name

    async def start(self, seat: int, seed: int) -> None:
        self._bot.start(self._game, seat, seed)

    async def decide(self, view: Any) -> Any:
        return decide(self._bot, view)

    async def end(self, result: str) -> None:
        self._bot.end(result)

    async def dismiss(self) -> tuple[str, ...]:
        return ()


@asynccontextmanager
async def open_contestant(
    spec: Spec, game: AnyGame, allowance: Allowance
) -> AsyncIterator[Contestant]:
    if spec.command:
        async with open_piped(spec, game, allowance) as bot:
            yield bot
    else:
        yield _BuiltIn(spec.name, create_bot(game, spec.name), game)


def seeds_for(series: str, number: int) -> tuple[int, int]:
    """Each seat's seed in one game. They are hashed, so that neither gives the other away."""
    bits = int.from_bytes(hashlib.blake2s(f"{series}/{number}".encode(), digest_size=8).digest())
    return bits >> 33, bits & 0x7FFF_FFFF


async def play_game(
    game: AnyGame, bots: Sequence[Contestant], seeds: Sequence[int], timings: Sequence[Timing]
) -> tuple[Result, list[tuple[int, Any]], Forfeit | None]:
    """Play `game` out, and return its result and moves. Each sequence is in order of seats."""
    moves: list[tuple[int, Any]] = []
    forfeit = None
    started = seat = 0
    clock = time.perf_counter
    try:
        for seat in (0, 1):
            await bots[seat].start(seat, seeds[seat])
            started += 1
        for number in range(_MOST_MOVES):
            seat = number % 2 if game.turn is None else game.turn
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
                game.apply(seat, action)
            except RuleError as error:
                reason = f"made an illegal move: {error}"
                raise BotFault(reason, Cause.ILLEGAL, await bot.dismiss()) from None
            moves.append((seat, action))
            if game.result is not None:
                break
        result = game.result or MOVE_LIMIT
    except BotFault as fault:
        forfeit = Forfeit(seat, fault.cause, excerpt(str(fault).encode(), 400), fault.log)
        result = loss(seat, f"forfeit: {forfeit.reason}")
    for seat in range(started):
        await bots[seat].end(result.verdict(seat))
    return result, moves, forfeit
