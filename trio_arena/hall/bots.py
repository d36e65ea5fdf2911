"""A built-in bot in a seat: a task that thinks off the event loop and moves like any player."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import trio

from trio_arena.failures import report_failure
from trio_arena.hall import events
from trio_arena.hall.clock import FAILED
from trio_arena.hall.room import Seat
from trio_arena.strategies.bot import Bot, decide

logger = logging.getLogger(__name__)

#: Runs a bot's computation and returns its value.
Think = Callable[[Callable[[], Any]], Awaitable[Any]]


def in_one_thread() -> Think:
    """Think in a thread, one bot at a time: more would only take the GIL from the event loop."""
    return partial(trio.to_thread.run_sync, limiter=trio.CapacityLimiter(1), abandon_on_cancel=True)


async def inline(computation: Callable[[], Any]) -> Any:
    """Think on the event loop, which suits virtual time and seeded runs."""
    await trio.lowlevel.checkpoint()
    return computation()


class BotPlayer:
    def __init__(self, bot: Bot, think: Think, seed: int) -> None:
        self._bot = bot
        self._think = think
        self._seed = seed
        self._prompted = trio.Event()
        self._refusal: Exception | None = None
        self._scope = trio.CancelScope()

    def tell(self, seat: Seat, event: events.Event) -> None:
        if isinstance(event, events.Refused):
            self._refusal = event.error
        if seat.room.result is not None:
            self._scope.cancel()
        elif seat.to_move:
            self._prompted.set()

    async def play(self, seat: Seat) -> None:
        """Play until the game ends. A bot that fails aborts its own room only."""
        room = seat.room
        try:
            with self._scope:
                self._bot.start(room.game.name, seat.index, self._seed)
                while True:
                    await self._prompted.wait()
                    await trio.sleep(room.terms.bot_pause)
                    view = room.game.view(seat.index)
                    await seat.act(await self._think(partial(decide, self._bot, view)))
                    await room.settle()
                    if self._refusal is not None:
                        raise self._refusal
                    if not seat.to_move:
                        self._prompted = trio.Event()
        except Exception as error:
            report_failure(logger, f"{room.terms.system}: the bot in room {room.code}", error)
            room.end(FAILED)
