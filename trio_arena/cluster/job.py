"""One pool's or one class's use of a cluster: its share of the threads, its files and its tasks."""

import math
import secrets
import tempfile
from collections.abc import AsyncIterator, Collection, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import attrs
import msgspec
import trio

from trio_arena.cluster import worker_side
from trio_arena.cluster.fitness import Fitness
from trio_arena.cluster.messages import WHOLE_JOB, Answer, Lost, Task, Unfit
from trio_arena.cluster.parcels import Packer
from trio_arena.cluster.scheduler import NoAnswer
from trio_arena.cluster.workers import Cluster, Worker
from trio_arena.contest.pool import PlayError
from trio_arena.net.tasks import background

#: A task that has broken down so often is not given out again.
ENOUGH_FAILURES = 3

# For a fit worker to join, when there are only unfit ones.
_PATIENCE_SECONDS = 5
_QUIET_SECONDS = 2
# For the host to learn that a worker has left.
_LEAVING_SECONDS = 3
_END_SECONDS = 10
_MOST_NAMED = 3
_ANSWER = msgspec.json.Decoder[Answer](Answer)


class NoFitWorker(PlayError):
    """There are workers, and none of them can do the task. The message says what they lack."""


@attrs.define(eq=False)
class Slot:
    """One of a worker's threads, which has one task of a job at a time."""

    worker: Worker
    id: str = attrs.Factory(lambda: secrets.token_hex(8))
    failed_calls: int = 0
    #: The needs of the bots that have exited in a game here while the worker stayed.
    crashed: set[str] = attrs.Factory(set)

    async def is_shutting_down(self, exited: Iterable[str]) -> bool:
        """Whether those bots exited because the machine is stopping, which may end them first.

        Finding out takes some seconds, so it is done only for a bot's first exit.
        """
        if new := set(exited) - self.crashed:
            self.crashed |= new
            with trio.move_on_after(_LEAVING_SECONDS):
                await self.worker.gone.wait()
                return True
        return False


class Job:
    """Made by `open_job`."""

    def __init__(self, cluster: Cluster, packer: Packer, at_once: int, priority: int) -> None:
        self.cluster, self.packer = cluster, packer
        self.id = secrets.token_hex(16)
        self.fitness = Fitness[Worker]()
        self.busy: set[Slot] = set()
        self._at_once, self._priority = at_once, priority
        self._slots: dict[Worker, list[Slot]] = {}
        self._used: set[Worker] = set()
        self._told_of_waiting = False

    @property
    def width(self) -> int:
        """How many tasks it may have at once."""
        return min(self.cluster.threads, self._at_once)

    @property
    def is_full(self) -> bool:
        return len(self.busy) >= self._at_once

    def free_slots(self) -> list[Slot]:
        """Those of the workers that have least to do come first. Raises `PlayError`."""
        self.cluster.require_connection()
        self._slots = {
            worker: self._slots.get(worker) or [Slot(worker) for _ in range(worker.threads)]
            for worker in self._usable()
        }
        free = [
            (place, slot)
            for slots in self._slots.values()
            for place, slot in enumerate(slots)
            if slot not in self.busy
        ]
        return [slot for _, slot in sorted(free, key=lambda each: each[0])]

    def release(self, slot: Slot) -> None:
        self.busy.remove(slot)
        self.cluster.notify()

    def obstacle(self, worker: Worker, needs: Iterable[str]) -> str:
        """Why `worker` is not to be given a task with these needs, or "" if it may be."""
        return worker.refusal or self.fitness.obstacle(worker, needs, self._usable())

    def excuses(self, worker: Worker, need: str, problem: str) -> bool:
        """As `Fitness.excuses`, and the user is told of a worker that may be to blame."""
        if excused := self.fitness.excuses(worker, need, problem, list(self._usable())):
            self.cluster.name_problem(worker, problem)
        return excused

    async def wait(self, stuck: Collection[str] | None) -> None:
        """Wait until it is worth looking for a free slot again.

        Args:
            stuck: The needs of a task that has found no slot, unless there is other work to await.

        Raises:
            NoFitWorker: No worker can do that task, and none has joined for some seconds.
        """
        cluster = self.cluster
        changed, seconds = cluster.changed, math.inf
        obstacles = {w.name: self.obstacle(w, stuck) for w in cluster.workers if stuck is not None}
        if obstacles and all(obstacles.values()):
            seconds = _PATIENCE_SECONDS
        elif cluster.workers:
            self._told_of_waiting = False
        elif not self._told_of_waiting:
            seconds = _QUIET_SECONDS
        with trio.move_on_after(seconds):
            await changed.wait()
            return
        if obstacles:
            named = [f"{name} {why}" for name, why in obstacles.items()][:_MOST_NAMED]
            raise NoFitWorker(f"no worker can go on: {'; '.join(named)}")
        if not self._told_of_waiting:
            self._told_of_waiting = True
            cluster.say(f"Waiting for a worker. Start one with: dask worker {cluster.address}")

    async def carry_out(
        self, slot: Slot, task: Task, parcels: Iterable[str], names: Mapping[str, str]
    ) -> Answer:
        """Send the slot's worker the parcels that it lacks, and have it do the task.

        What it is `Unfit` for is noted, and told to the user by the `names` of the needs.
        """
        worker = slot.worker
        self._used.add(worker)
        answer: Answer = Lost()

        async def stop_when_gone() -> None:
            await worker.gone.wait()
            nursery.cancel_scope.cancel()

        async with background() as nursery:
            nursery.start_soon(stop_when_gone)
            try:
                await self._send(worker, parcels)
                call = (worker_side.carry_out, self.id, msgspec.json.encode(task))
                said = await worker.scheduler.submit(worker.address, *call, priority=self._priority)
                answer, slot.failed_calls = _ANSWER.decode(said), 0
            except NoAnswer as error:
                await trio.sleep(_LEAVING_SECONDS)
                slot.failed_calls += 1
                if slot.failed_calls >= ENOUGH_FAILURES:
                    answer = Unfit(WHOLE_JOB, str(error))
        if isinstance(answer, Lost):
            worker.parcels.clear()  # its cache may have been emptied
        elif isinstance(answer, Unfit):
            what = "is not used" if answer.need == WHOLE_JOB else f"cannot run {names[answer.need]}"
            self.fitness.note_lack(worker, answer.need, f"{what}: {answer.reason}")
            self.cluster.name_problem(worker, f"{what}: {answer.reason}")
        return answer

    def _usable(self) -> Iterable[Worker]:
        return (worker for worker in self.cluster.workers if not worker.refusal)

    async def _send(self, worker: Worker, parcels: Iterable[str]) -> None:
        call, address = worker.scheduler.call, worker.address
        for parcel in set(filter(None, parcels)) - worker.parcels:
            async with worker.sending:
                if not (parcel in worker.parcels or await call(address, worker_side.has, parcel)):
                    archive = await trio.to_thread.run_sync(self.packer.archive, parcel)
                    await call(address, worker_side.receive, parcel, archive)
                worker.parcels.add(parcel)

    async def _end(self) -> None:
        async def end_on(worker: Worker) -> None:
            with suppress(NoAnswer):  # then its lease runs out
                await worker.scheduler.call(worker.address, worker_side.end, self.id)

        with trio.move_on_after(_END_SECONDS, shield=True):
            async with trio.open_nursery() as nursery:
                for worker in self._used:
                    if worker.scheduler.is_connected and not worker.gone.is_set():
                        nursery.start_soon(end_on, worker)


@asynccontextmanager
async def open_job(cluster: Cluster, at_once: int, priority: int = 0) -> AsyncIterator[Job]:
    """Leaving the block ends all that the job has started on the workers."""
    with tempfile.TemporaryDirectory(prefix="trio-arena-", ignore_cleanup_errors=True) as spool:
        job = Job(cluster, Packer(Path(spool), cluster.say), at_once, priority)
        cluster.jobs.add(job.id)
        try:
            yield job
        finally:
            cluster.jobs.remove(job.id)
            await job._end()
