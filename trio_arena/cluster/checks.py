"""Checking a class's programs on a cluster's workers, one program or one duel to a thread."""

import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import trio

from trio_arena.check.classroom import ClassRun
from trio_arena.check.isolation import CheckFailed
from trio_arena.check.orders import CheckOrder, DuelOrder, decode, encode
from trio_arena.check.results import Duel, Report
from trio_arena.check.runner import unchecked
from trio_arena.check.subject import Subject
from trio_arena.check.suites import SUITES
from trio_arena.cluster.job import ENOUGH_FAILURES, Job, NoFitWorker, Slot, open_job
from trio_arena.cluster.messages import Check, Checked, Failed
from trio_arena.cluster.parcels import moved
from trio_arena.cluster.workers import Cluster, Worker
from trio_arena.programs.commands import find_program, is_inside
from trio_arena.programs.faults import MissingRuntime
from trio_arena.programs.folders import BadFolder, list_files

# Most of a case is waiting, so two of a program's fit on one thread.
_CASES_AT_ONCE = 2
_DUELS_IN_HAND = 256
_COMMANDS = ("command", "server_command", "client_command", "server_args", "client_args")


@attrs.frozen
class _Packed:
    #: With its paths taken from its parcel.
    subject: Subject
    parcel: str
    outside: list[str]


def _task(order: CheckOrder | DuelOrder, programs: Mapping[str, _Packed]) -> Check:
    parcels = {name: each.parcel for name, each in programs.items()}
    outside = {name: each.outside for name, each in programs.items()}
    return Check(encode(order), isinstance(order, DuelOrder), parcels, outside)


class _ClusterChecks:
    """What a `ClassRun` calls in place of checking on this machine."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._packed: dict[Subject, _Packed] = {}
        self._packing = trio.Lock()

    async def check(self, order: CheckOrder) -> Report:
        """As `check_submission`. It also raises `Unreachable`, if the scheduler is lost."""
        job, name = self._job, order.name
        try:
            packed = await self._pack_once(order.subject)
        except BadFolder as error:
            cases = SUITES[order.protocol].select(order.cases)
            return unchecked(order.protocol, name, cases, str(error), not_built=True)
        sent = attrs.evolve(order, subject=packed.subject, jobs=min(order.jobs, _CASES_AT_ONCE))
        while True:
            try:
                worker, results = await self._carry_out(_task(sent, {name: packed}), [name])
            except NoFitWorker as error:
                raise MissingRuntime(str(error)) from None
            report = decode(results[0], Report)
            if not (cause := (report.not_started or "").partition("\n")[0]):
                job.fitness.note_success(worker, name)
            if not job.excuses(worker, name, f"could not start {name}: {cause}"):
                worker.totals.checks += 1
                return report

    async def duel(self, order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
        """As `duel_submissions`."""
        waiting = iter(order.pairings)

        async def work_through() -> None:
            for pair in waiting:
                for result in await self._play_duel(order, pair):
                    on_duel(decode(result, Duel))

        async with trio.open_nursery() as nursery:
            for _ in range(min(len(order.pairings), _DUELS_IN_HAND)):
                nursery.start_soon(work_through)

    async def _play_duel(self, order: DuelOrder, pair: tuple[str, str]) -> list[bytes]:
        """There is no result if no worker can start both."""
        packed = {name: await self._pack_once(order.subjects[name]) for name in pair}
        subjects = {name: each.subject for name, each in packed.items()}
        task = _task(attrs.evolve(order, subjects=subjects, pairings=(pair,), jobs=1), packed)
        both = " and ".join(pair)
        while True:
            try:
                worker, results = await self._carry_out(task, [*pair, both])
            except (NoFitWorker, CheckFailed) as error:
                self._job.cluster.say(f"{both} did not play: {error}")
                return []
            if results or not self._job.excuses(worker, both, f"could not start both {both}"):
                worker.totals.games += len(results)
                return results

    async def _carry_out(self, task: Check, needs: Sequence[str]) -> tuple[Worker, list[bytes]]:
        job, failures = self._job, 0
        while True:
            slot = await self._free_slot(needs)
            try:
                answer = await job.carry_out(
                    slot, task, task.parcels.values(), {name: name for name in needs}
                )
            finally:
                job.release(slot)
            if isinstance(answer, Checked):
                return slot.worker, answer.results
            if isinstance(answer, Failed) and (failures := failures + 1) >= ENOUGH_FAILURES:
                raise CheckFailed(f"on worker {slot.worker.name}, {answer.reason}")

    async def _free_slot(self, needs: Sequence[str]) -> Slot:
        job = self._job
        while True:
            for slot in job.free_slots():
                if not (job.is_full or job.obstacle(slot.worker, needs)):
                    job.busy.add(slot)
                    return slot
            await job.wait(needs)

    async def _pack_once(self, subject: Subject) -> _Packed:
        async with self._packing:
            if subject not in self._packed:
                pack = partial(self._pack, subject)
                self._packed[subject] = await trio.to_thread.run_sync(pack, abandon_on_cancel=True)
        return self._packed[subject]

    def _pack(self, subject: Subject) -> _Packed:
        home, pack = (subject.directory or Path()).resolve(), self._job.packer.pack
        if os.path.isfile(home):
            parcel, inside = pack(home.parent, [home.name]), Path(home.name)
        else:
            built = bool(subject.build) or not subject.has_command
            parcel, inside = pack(home, list_files(home, built=built)), Path()
        lines: dict[str, Any] = {n: moved(getattr(subject, n), home, home) for n in _COMMANDS}
        outside = [
            word
            for line in lines.values()
            for place, word in enumerate(line)
            if os.path.exists(home / word) or (place == 0 and find_program(word, home))
            if not (os.path.exists(home / word) and is_inside(word, home))
        ]
        return _Packed(attrs.evolve(subject, directory=inside, **lines), parcel, outside)


@asynccontextmanager
async def on_cluster(cluster: Cluster, run: ClassRun) -> AsyncIterator[ClassRun]:
    """The same run, with its orders carried out by workers, where none outlives the block."""
    async with open_job(cluster, run.jobs) as job:
        checks = _ClusterChecks(job)
        yield attrs.evolve(run, check=checks.check, duel=checks.duel)
