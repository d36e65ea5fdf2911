"""A `Pool` whose games are played on a cluster's workers."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import attrs
import msgspec
import trio

from trio_arena.cluster.batches import Batch, Batches
from trio_arena.cluster.job import ENOUGH_FAILURES, Job, Slot, open_job
from trio_arena.cluster.messages import WHOLE_JOB, Failed, Play, Played, Shipped
from trio_arena.cluster.workers import Cluster, Worker
from trio_arena.contest.leagues import TRIAL_SEED
from trio_arena.contest.orders import Outcome, Progress, Series, WorkerConfig
from trio_arena.contest.pool import GameFailed, PlayError, Pool, Take
from trio_arena.net.tasks import background
from trio_arena.programs.faults import Cause
from trio_arena.programs.logs import Echo


class _ClusterPool:
    def __init__(self, job: Job, config: WorkerConfig, folder: Path, game: Shipped) -> None:
        self._job, self._folder, self._game = job, folder, game
        self._verbose, self._hidden = config.verbose, config.bot_limits.hidden
        # What is hidden does not travel. Logs come back with their games.
        self._config = msgspec.structs.replace(
            config,
            bot_limits=attrs.evolve(config.bot_limits, hidden=()),
            keep_moves=config.keep_moves or config.verbose,
            verbose=False,
        )
        self._bots: dict[tuple[str, str], Shipped] = {}
        #: How many played batches `take` has yet to finish with.
        self._untaken = 0

    async def play(self, schedule: Iterable[Series], take: Take) -> None:
        job, schedule = self._job, list(schedule)
        for bot in {bot for series in schedule for bot in _bots_of(series)} - self._bots.keys():
            ship = partial(job.packer.ship, bot[0], self._folder, bot[1], self._hidden)
            self._bots[bot] = await trio.to_thread.run_sync(ship, abandon_on_cancel=True)
        batches = Batches(schedule)
        async with background() as nursery:
            while True:
                self._give_out(batches, take, nursery)
                if job.busy or self._untaken:
                    await job.wait(None)
                elif (series := batches.waiting()) is not None:
                    await job.wait(self._needs(series))
                else:
                    return

    def _give_out(self, batches: Batches, take: Take, nursery: trio.Nursery) -> None:
        job, owners = self._job, batches.owners()
        free, width = job.free_slots(), job.width
        for owner in owners - job.busy - set(free):
            batches.drop(owner)
        # `take` may be waiting for a batch that was lost, so that is given out in any case.
        new = self._untaken <= width
        for slot in sorted(free, key=lambda slot: slot not in owners):
            if job.is_full:
                return
            if batch := batches.give(slot, partial(self._suits, slot.worker), width, new=new):
                job.busy.add(slot)
                nursery.start_soon(self._play_batch, slot, batch, batches, take)

    def _shipped(self, series: Series) -> tuple[Shipped, ...]:
        return tuple(self._bots[bot] for bot in _bots_of(series))

    def _needs(self, series: Series) -> list[str]:
        return [bot.need for bot in self._shipped(series)]

    def _suits(self, worker: Worker, series: Series) -> bool:
        return not self._job.obstacle(worker, self._needs(series))

    async def _play_batch(self, slot: Slot, batch: Batch, batches: Batches, take: Take) -> None:
        job, series, began = self._job, batch.series, trio.current_time()
        progress = await self._attempt(slot, batch)
        job.release(slot)
        if progress is None:
            return batches.take_back(batch)
        del progress.outcomes[: batches.finish(batch, trio.current_time() - began)]
        if not progress.outcomes:
            return None
        if series.seed != TRIAL_SEED:
            totals = slot.worker.totals
            totals.games += len(progress.outcomes)
            totals.forfeits_on_time += sum(
                forfeit.cause is Cause.TIME
                for outcome in progress.outcomes
                for forfeit in outcome.forfeits
            )
        for outcome in progress.outcomes if self._verbose else ():
            _show_logs(outcome, series.names or series.bots)
        self._untaken += 1
        await take(series, progress)
        self._untaken -= 1
        return job.cluster.notify()

    async def _attempt(self, slot: Slot, batch: Batch) -> Progress | None:
        """Return None if the batch must be played again."""
        job, series, bots = self._job, batch.series, self._shipped(batch.series)
        games = msgspec.structs.replace(series, numbers=batch.numbers)
        continues = series.in_order and batch.places.start > 0
        task = Play(slot.id, self._config, self._game, bots, games, continues)
        names = list(zip(self._needs(series), series.names or series.bots, strict=True))
        parcels = [each.parcel for each in (self._game, *bots)]
        answer = await job.carry_out(slot, task, parcels, dict(names))
        if isinstance(answer, Played):
            job.fitness.note_success(slot.worker, WHOLE_JOB)
            if await self._is_fair(slot, names, answer.progress.outcomes):
                return answer.progress
        elif isinstance(answer, Failed):
            # A referee that is shut down with its machine fails too, so once is not enough.
            problem = f"cannot play this game: {answer.reason}"
            batch.cursor.failures += not job.excuses(slot.worker, WHOLE_JOB, problem)
            if batch.cursor.failures >= ENOUGH_FAILURES:
                raise (GameFailed if answer.in_game else PlayError)(answer.reason)
        return None

    async def _is_fair(
        self, slot: Slot, bots: Sequence[tuple[str, str]], outcomes: Sequence[Outcome]
    ) -> bool:
        """False if one of the `bots`, each a need and a name, may have failed for the machine."""
        job, worker = self._job, slot.worker
        answered, exited = set[int](), {}
        for outcome in outcomes:
            answered |= outcome.heard_bots(len(bots))
            for forfeit in outcome.forfeits:
                if forfeit.cause in (Cause.START, Cause.EXIT):
                    exited[bots[outcome.bot_in(forfeit.seat, len(bots))]] = forfeit
        for bot in answered:
            job.fitness.note_success(worker, bots[bot][0])
        excused = False
        for (need, name), forfeit in exited.items():
            reason = ": ".join([forfeit.sentence, *forfeit.log[-1:]])
            excused |= job.excuses(worker, need, f"could not start {name}: {reason}")
        had_started = (need for need, _ in exited if job.fitness.has_started(worker, need))
        return not (excused or await slot.is_shutting_down(had_started))


def _bots_of(series: Series) -> Iterable[tuple[str, str]]:
    return zip(series.bots, series.directories or [""] * len(series.bots), strict=True)


def _show_logs(outcome: Outcome, names: Sequence[str]) -> None:
    for name, log in zip(outcome.by_seat(names), outcome.logs, strict=False):
        echo = Echo()
        for move, text in log:
            when = f"move {move}" if move else "start"
            echo.add(f"{name} game {outcome.number + 1} {when}", text.encode())
        echo.finish()


@asynccontextmanager
async def open_pool(
    cluster: Cluster, config: WorkerConfig, jobs: int, folder: Path | None = None
) -> AsyncIterator[Pool]:
    """As `contest.pool.open_pool`. It uses all the threads that there are, up to `jobs`."""
    folder = folder or Path()
    async with open_job(cluster, jobs, priority=-config.low_priority) as job:
        ship = partial(job.packer.ship, config.game, folder, "", config.bot_limits.hidden)
        game = await trio.to_thread.run_sync(ship, abandon_on_cancel=True)
        yield _ClusterPool(job, config, folder, game)
