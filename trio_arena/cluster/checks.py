"""Checking a class's programs on a cluster's workers, one program or one duel to a thread."""

import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import attrs
import trio

from trio_arena.check.classroom import ClassRun
from trio_arena.check.isolation import CheckFailed
from trio_arena.check.orders import CheckOrder, DuelOrder, decode, encode
from trio_arena.check.results import Duel, Report
from trio_arena.check.runner import unchecked
from trio_arena.check.subject import Subject
from trio_arena.check.suites import SUITES
from trio_arena.cluster.fitness import ENOUGH_FAILURES
from trio_arena.cluster.job import Job, NoFitWorker, Slot, open_job
from trio_arena.cluster.messages import Check, Checked, Failed
from trio_arena.cluster.parcels import moved
from trio_arena.cluster.workers import Cluster, Worker
from trio_arena.programs.faults import MissingRuntime
from trio_arena.programs.folders import BadFolder, list_files

# Most of a case is waiting, so two of a program's fit on one thread.
_CASES_AT_ONCE = 2
_DUELS_IN_HAND = 256
_COMMANDS = ("command", "server_command", "client_command", "server_args", "client_args")


class _ClusterChecks:
    """What a `ClassRun` calls in place of checking on this machine."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._shipped: dict[Subject, tuple[Subject, str]] = {}
        self._packing = trio.Lock()

    async def check(self, order: CheckOrder) -> Report:
        """As `check_submission`. It also raises `Unreachable`, if the scheduler is lost."""
        try:
            subject, parcel = await self._ship(order.subject)
        except BadFolder as error:
            cases = SUITES[order.protocol].select(order.cases)
            return unchecked(order.protocol, order.name, cases, str(error), not_built=True)
        sent = attrs.evolve(order, subject=subject, jobs=min(order.jobs, _CASES_AT_ONCE))
        task = Check(encode(sent), duel=False, parcels={order.name: parcel})
        while True:
            try:
                worker, results = await self._carry_out(task)
            except NoFitWorker as error:
                raise MissingRuntime(str(error)) from None
            report = decode(results[0], Report)
            cause = (report.not_started or "").partition("\n")[0]
            problem = f"could not start {order.name}: {cause}"
            if not (cause and self._job.excuses(worker, order.name, problem)):
                worker.totals.checks += 1
                return report

    async def duel(self, order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
        """As `duel_submissions`."""
        waiting = iter(order.pairings)

        async def work_through() -> None:
            for pair in waiting:
                shipped = {name: await self._ship(order.subjects[name]) for name in pair}
                subjects = {name: subject for name, (subject, _) in shipped.items()}
                one = attrs.evolve(order, subjects=subjects, pairings=(pair,), jobs=1)
                parcels = {name: parcel for name, (_, parcel) in shipped.items()}
                worker, results = await self._carry_out(Check(encode(one), True, parcels))
                for result in results:
                    worker.totals.games += 1
                    on_duel(decode(result, Duel))

        async with trio.open_nursery() as nursery:
            for _ in range(min(len(order.pairings), _DUELS_IN_HAND)):
                nursery.start_soon(work_through)

    async def _carry_out(self, task: Check) -> tuple[Worker, list[bytes]]:
        job, failures = self._job, 0
        names = {name: name for name in task.parcels}
        while True:
            slot = await self._free_slot(names)
            try:
                answer = await job.carry_out(slot, task, task.parcels.values(), names)
            finally:
                job.release(slot)
            if isinstance(answer, Checked):
                return slot.worker, answer.results
            if isinstance(answer, Failed) and (failures := failures + 1) >= ENOUGH_FAILURES:
                raise CheckFailed(f"on worker {slot.worker.name}, {answer.reason}")

    async def _free_slot(self, needs: Mapping[str, str]) -> Slot:
        job = self._job
        while True:
            for slot in job.free_slots():
                if not (job.is_full or job.obstacle(slot.worker, needs)):
                    job.busy.add(slot)
                    return slot
            await job.wait(needs)

    async def _ship(self, subject: Subject) -> tuple[Subject, str]:
        async with self._packing:
            if subject not in self._shipped:
                pack = partial(self._pack, subject)
                self._shipped[subject] = await trio.to_thread.run_sync(pack, abandon_on_cancel=True)
        return self._shipped[subject]

    def _pack(self, subject: Subject) -> tuple[Subject, str]:
        """The subject with its paths taken from its parcel, and that parcel."""
        home, pack = (subject.directory or Path()).resolve(), self._job.packer.pack
        if os.path.isfile(home):
            parcel, inside = pack(home.parent, [home.name]), Path(home.name)
        else:
            built = bool(subject.build) or not subject.has_command
            parcel, inside = pack(home, list_files(home, built=built)), Path()
        commands = {name: moved(getattr(subject, name), home, home) for name in _COMMANDS}
        return attrs.evolve(subject, directory=inside, **commands), parcel  # type: ignore[arg-type]


@asynccontextmanager
async def on_cluster(cluster: Cluster, run: ClassRun) -> AsyncIterator[ClassRun]:
    """The same run, with its orders carried out by workers, where none outlives the block."""
    async with open_job(cluster, run.jobs) as job:
        checks = _ClusterChecks(job)
        yield attrs.evolve(run, check=checks.check, duel=checks.duel)
