"""A pool's worker process. Its first line on stdin is its config, and each later one a series."""

import gc
import logging
import os
import signal
import sys
from typing import BinaryIO

import msgspec
import trio

from trio_arena.contest.orders import Progress, Series, WorkerConfig
from trio_arena.contest.tables import open_table
from trio_arena.failures import describe_failure
from trio_arena.net.tasks import background, leaves
from trio_arena.programs.bot_side import take_standard_streams
from trio_arena.programs.game_loading import load_game

_NICENESS = 10


async def _serve(config: WorkerConfig, orders: BinaryIO, answers: BinaryIO) -> None:
    async def next_series() -> Series | None:
        line = await trio.to_thread.run_sync(orders.readline, abandon_on_cancel=True)
        return msgspec.json.decode(line, type=Series) if line else None

    async def report(progress: Progress) -> None:
        _send(answers, progress)
        await trio.lowlevel.checkpoint()

    rules = load_game(config.game, config.options)
    async with background() as nursery:
        nursery.start_soon(_cancel_when_terminated, nursery.cancel_scope)
        series = await next_series()
        while series is not None:
            async with open_table(config, rules, series) as table:
                while series is not None and table.suits(series):
                    await table.play(series, report)
                    series = await next_series()


def _send(answers: BinaryIO, progress: Progress) -> None:
    answers.write(msgspec.json.encode(progress) + b"\n")
    answers.flush()


async def _cancel_when_terminated(scope: trio.CancelScope) -> None:
    with trio.open_signal_receiver(signal.SIGTERM) as signals:
        async for _ in signals:
            scope.cancel()


def main() -> None:
    gc.freeze()  # all that is imported stays, so the collector need not scan it, even at the exit
    orders, answers = take_standard_streams()
    config = msgspec.json.decode(orders.readline(), type=WorkerConfig)
    if config.low_priority and sys.platform != "win32":
        os.nice(_NICENESS)  # which the bots inherit
    level = logging.DEBUG if config.verbose else logging.ERROR
    logging.basicConfig(level=level, format="%(message)s")
    try:
        trio.run(_serve, config, orders, answers)
    except Exception as error:
        _send(answers, Progress([], [], describe_failure(leaves(error)[0])))


if __name__ == "__main__":
    main()
