"""A pool's worker process: it referees the batches of games that come on stdin."""

import logging
import signal
import time
from collections.abc import Sequence
from functools import partial
from typing import BinaryIO, cast

import msgspec
import trio

from trio_arena.contest.loading import load_game
from trio_arena.contest.orders import Batch, Conditions, Outcome, Progress
from trio_arena.contest.pipe import take_standard_streams
from trio_arena.contest.referee import Contestant, Timing, open_contestant, play_game, seeds_for
from trio_arena.contest.specs import read_spec
from trio_arena.failures import describe_failure
from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Action, Battleships
from trio_arena.net.tasks import background, leaves

_REPORT_SECONDS = 0.05


class _Solo(Battleships):
    def play(self, seat: int, action: Action) -> Sequence[Shot]:
        events = super().play(seat, action)
        if not self.placing:
            self.turn = 0
        return events


class _Worker:
    def __init__(self, conditions: Conditions, orders: BinaryIO, answers: BinaryIO) -> None:
        self._conditions = conditions
        self._orders = orders
        self._answers = answers
        self._new_game = load_game(conditions.game)
        #: What the bots are made for. A bot's own process knows nothing of `_Solo`.
        self._game = self._new_game()
        if conditions.solo:
            self._new_game = partial(_Solo, cast("Battleships", self._game).rules)

    async def serve(self) -> None:
        """Keep two bots running for as long as the batches are theirs."""
        game, allowance = self._game, self._conditions.allowance
        batch = await self._next_batch()
        while batch is not None:
            pair = batch.bots
            async with (
                open_contestant(read_spec(pair[0], game), game, allowance) as first,
                open_contestant(read_spec(pair[1], game), game, allowance) as second,
            ):
                while batch is not None and batch.bots == pair:
                    await self._play(batch, (first, second))
                    batch = await self._next_batch()

    async def _next_batch(self) -> Batch | None:
        line = await trio.to_thread.run_sync(self._orders.readline, abandon_on_cancel=True)
        return msgspec.json.decode(line, type=Batch) if line else None

    async def _play(self, batch: Batch, bots: tuple[Contestant, Contestant]) -> None:
        progress = _no_progress()
        reported = ended = time.time()
        for number in batch.numbers:
            seat = self._conditions.first_bot_seat(number)
            order = -1 if seat else 1
            seeds = seeds_for(batch.seed, number)
            result, moves, forfeit = await play_game(
                self._new_game(), bots[::order], seeds, progress.timings[::order]
            )
            started, ended = ended, time.time()
            kept = moves if self._conditions.keep_moves else None
            ending = (result.winner, result.reason, len(moves))
            progress.outcomes.append(Outcome(number, seat, *ending, started, ended, forfeit, kept))
            if ended - reported > _REPORT_SECONDS or number == batch.numbers[-1]:
                _send(self._answers, progress)
                progress, reported = _no_progress(), ended
                await trio.lowlevel.checkpoint()


def _no_progress(failure: str | None = None) -> Progress:
    return Progress([], (Timing(), Timing()), failure)


def _send(answers: BinaryIO, progress: Progress) -> None:
    answers.write(msgspec.json.encode(progress) + b"\n")
    answers.flush()


async def _until_terminated(worker: _Worker) -> None:
    async def watch(scope: trio.CancelScope) -> None:
        with trio.open_signal_receiver(signal.SIGTERM) as signals:
            async for _ in signals:
                scope.cancel()

    async with background() as nursery:
        nursery.start_soon(watch, nursery.cancel_scope)
        await worker.serve()


def main() -> None:
    orders, answers = take_standard_streams()
    conditions = msgspec.json.decode(orders.readline(), type=Conditions)
    level = logging.DEBUG if conditions.verbose else logging.ERROR
    logging.basicConfig(level=level, format="%(message)s")
    try:
        trio.run(_until_terminated, _Worker(conditions, orders, answers))
    except Exception as error:
        _send(answers, _no_progress(describe_failure(leaves(error)[0])))


if __name__ == "__main__":
    main()
