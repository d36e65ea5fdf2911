"""A pool's worker process: it referees the batches of games that come on stdin."""

import logging
import signal
import time
from typing import BinaryIO

import msgspec
import trio

from trio_arena.contest.orders import Batch, Outcome, Progress, WorkerConfig
from trio_arena.contest.referee import Timing, play_game, seeds_for
from trio_arena.engine.bot import RunningBot
from trio_arena.engine.game import MOST_MOVES, GameFactory
from trio_arena.engine.session import Session
from trio_arena.failures import describe_failure
from trio_arena.games.catalog import entry_of
from trio_arena.net.tasks import background, leaves
from trio_arena.programs.bot_side import take_standard_streams
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.opening import open_spec
from trio_arena.programs.specs import read_spec

_REPORT_SECONDS = 0.05


class _Worker:
    def __init__(self, config: WorkerConfig, orders: BinaryIO, answers: BinaryIO) -> None:
        self._config = config
        self._orders = orders
        self._answers = answers
        self._new_game: GameFactory = load_game(config.game)
        #: What the bots are made for. A bot's own process knows nothing of solo games.
        self._game = self._new_game()
        if config.solo:
            self._new_game = entry_of(self._game).solo or self._new_game

    async def serve(self) -> None:
        """Keep two bots running for as long as the batches are theirs."""
        game, bot_limits = self._game, self._config.bot_limits
        batch = await self._next_batch()
        while batch is not None:
            pair = batch.bots
            async with (
                open_spec(read_spec(pair[0], game), game, bot_limits) as first,
                open_spec(read_spec(pair[1], game), game, bot_limits) as second,
            ):
                while batch is not None and batch.bots == pair:
                    await self._play(batch, (first, second))
                    batch = await self._next_batch()

    async def _next_batch(self) -> Batch | None:
        line = await trio.to_thread.run_sync(self._orders.readline, abandon_on_cancel=True)
        return msgspec.json.decode(line, type=Batch) if line else None

    async def _play(self, batch: Batch, bots: tuple[RunningBot, RunningBot]) -> None:
        progress = _no_progress()
        reported = ended = time.time()
        for number in batch.numbers:
            seat = self._config.first_bot_seat(number)
            order = -1 if seat else 1
            seeds = seeds_for(batch.seed, number)
            session = Session(self._new_game(), MOST_MOVES)
            forfeit = await play_game(session, bots[::order], seeds, progress.timings[::order])
            result, moves = session.result, session.moves
            assert result is not None
            started, ended = ended, time.time()
            kept = moves if self._config.keep_moves else None
            ending = (result.winner, result.reason, result.aborted, len(moves))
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
    config = msgspec.json.decode(orders.readline(), type=WorkerConfig)
    level = logging.DEBUG if config.verbose else logging.ERROR
    logging.basicConfig(level=level, format="%(message)s")
    try:
        trio.run(_until_terminated, _Worker(config, orders, answers))
    except Exception as error:
        _send(answers, _no_progress(describe_failure(leaves(error)[0])))


if __name__ == "__main__":
    main()
