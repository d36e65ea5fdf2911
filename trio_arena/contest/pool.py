"""Where games run: the `Pool` interface, and the pool of worker processes on this machine."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

import msgspec
import trio

from trio_arena.contest.orders import Progress, Series, WorkerConfig
from trio_arena.net.framing import Lines
from trio_arena.net.limits import MIB
from trio_arena.net.tasks import background
from trio_arena.programs.commands import python_module
from trio_arena.programs.process import Program, open_program

# Long enough to make the round trip cheap, and short enough that the workers finish together.
_BATCH_SECONDS = 0.1
_LARGEST_BATCH = 2000
_LONGEST_ANSWER = 256 * MIB
# For a worker to end its bots: when they are idle, and when they are cut short.
_RETIRE_SECONDS = 3
_GRACE_SECONDS = 1
_PROGRESS = msgspec.json.Decoder(Progress)


class PlayError(OSError):
    """Games cannot be played, through no fault of a bot. The message is one line for the user."""


class Unreachable(PlayError):
    """The machines that play the games are out of reach, for now."""


class GameFailed(PlayError):
    """The game's own code has raised an exception, so playing elsewhere is no use."""


Take = Callable[[Series, Progress], Awaitable[None]]


class Pool(Protocol):
    """Somewhere that plays games, all by one `WorkerConfig`."""

    async def play(self, schedule: Iterable[Series], take: Take) -> None:
        """Play each game once, and pass it to `take` with the very series that it is from.

        Games may finish in any order, but one `Progress` holds neighbours of `Series.numbers`, in
        order. Whoever played them waits for `take`. A cancelled pool cannot be used again.

        Raises:
            PlayError: Games cannot be played, through no fault of a bot.
        """


#: Opens a pool, given its config, how many games to play at once, and where its paths start from.
OpenPool = Callable[[WorkerConfig, int, Path | None], AbstractAsyncContextManager[Pool]]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Worker:
    def __init__(self, program: Program) -> None:
        assert program.process.stdin is not None
        assert program.process.stdout is not None
        self._program = program
        self._stdin, self._stdout = program.process.stdin, program.process.stdout
        self._lines = Lines(_LONGEST_ANSWER)

    async def send(self, order: WorkerConfig | Series) -> None:
        with suppress(trio.BrokenResourceError):  # the next read says why
            await self._stdin.send_all(msgspec.json.encode(order) + b"\n")

    async def play(self, series: Series, numbers: Iterator[int], take: Take) -> None:
        """Play batches of `numbers`, which other workers may share, until none is left."""
        size = 1
        while batch := list(islice(numbers, size)):
            began, left = trio.current_time(), len(batch)
            await self.send(msgspec.structs.replace(series, numbers=batch))
            while left:
                progress = await self._receive()
                if progress.failure is not None:
                    between = " and ".join(sorted(set(series.names or series.bots)))
                    raise GameFailed(f"the game failed: {progress.failure}, between {between}")
                left -= len(progress.outcomes)
                await take(series, progress)
            quick = trio.current_time() - began < _BATCH_SECONDS
            size = min(size * 2, _LARGEST_BATCH) if quick else max(size * 2 // 3, 1)

    async def retire(self) -> None:
        await self._stdin.aclose()
        await self._program.process.wait()

    async def _receive(self) -> Progress:
        while (line := self._lines.next_message()) is None:
            if not (data := await self._stdout.receive_some()):
                await self._program.wait()
                how = ": ".join([self._program.describe_exit(), *self._program.log.tail(1)])
                raise PlayError(f"a worker process {how}")
            self._lines.feed(bytes(data))
        return _PROGRESS.decode(line)


class _LocalPool:
    def __init__(self, workers: Sequence[_Worker]) -> None:
        self._workers = workers

    async def play(self, schedule: Iterable[Series], take: Take) -> None:
        cursors = [(series, iter(series.numbers)) for series in schedule]
        untouched = iter(cursors)
        shared = [cursor for cursor in cursors if not cursor[0].in_order]

        async def keep_busy(worker: _Worker) -> None:
            # Helping with another worker's series means starting its bots again, so it comes last.
            for series, numbers in chain(untouched, shared):
                await worker.play(series, numbers, take)

        try:
            async with trio.open_nursery() as nursery:
                for worker in self._workers:
                    nursery.start_soon(keep_busy, worker)
        except* PlayError as failures:  # what stops one worker often stops them all
            raise failures.exceptions[0] from None


@asynccontextmanager
async def open_pool(
    config: WorkerConfig, jobs: int, folder: Path | None = None
) -> AsyncIterator[Pool]:
    """Run `jobs` workers in `folder`. Neither they nor their bots outlive the block."""

    async def keep(*, task_status: trio.TaskStatus[_Worker]) -> None:
        command = python_module("trio_arena.contest.worker")
        opening = open_program(command, cwd=folder, grace_seconds=_GRACE_SECONDS, label="")
        async with opening as program:
            worker = _Worker(program)
            await worker.send(config)
            task_status.started(worker)
            await trio.sleep_forever()

    async with background() as nursery:
        workers: list[_Worker] = [await nursery.start(keep) for _ in range(jobs)]
        yield _LocalPool(workers)
        with trio.move_on_after(_RETIRE_SECONDS):
            async with trio.open_nursery() as retiring:
                for worker in workers:
                    retiring.start_soon(worker.retire)
