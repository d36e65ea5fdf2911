"""Checking a class's programs on a cluster's workers, one program or one duel to a thread."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import attrs
import trio

from trio_arena.check.classroom import ClassRun
from trio_arena.check.hand_in import source_of
from trio_arena.check.orders import CheckOrder, DuelOrder, decode, encode
from trio_arena.check.results import Duel, Report
from trio_arena.check.subject import Subject
from trio_arena.check.submission import not_found
from trio_arena.cluster.job import Cluster, Job, NoFitWorker, open_job
from trio_arena.cluster.messages import Check, Checked, Played, Unfit
from trio_arena.net.tasks import all_of
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.recipes import Recipe
from trio_arena.text import printable

# Most of a case is waiting, so two of a program's fit on one thread.
_CASES_AT_ONCE = 2
_DUELS_IN_HAND = 256


@asynccontextmanager
async def on_cluster(cluster: Cluster, run: ClassRun) -> AsyncIterator[ClassRun]:
    """The same run, with its orders carried out by workers, where none outlives the block."""
    async with open_job(cluster) as job:
        checks = _ClusterChecks(job)
        yield attrs.evolve(run, check=checks.check, duel=checks.duel)


class _ClusterChecks:
    """What a `ClassRun` calls in place of checking on this machine."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._packed: dict[Subject, tuple[Subject, str]] = {}

    async def check(self, order: CheckOrder) -> Report:
        """As `check_submission`."""
        try:
            subject, archive = await self._pack(order.subject)
        except BadFolder as error:
            return not_found(order, error)
        sent = attrs.evolve(order, subject=subject, jobs=min(order.jobs, _CASES_AT_ONCE))
        task, doubt = Check(encode(sent), duel=False), partial(_not_started, order.name)
        answer, totals = await self._job.carry_out(task, [archive], [order.name], doubt)
        assert isinstance(answer, Checked)
        totals.checks += 1
        return decode(answer.results[0], Report)

    async def duel(self, order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
        """As `duel_submissions`."""
        waiting = iter(order.pairings)

        async def work_through() -> None:
            for pair in waiting:
                for result in await self._play_duel(order, pair):
                    on_duel(decode(result, Duel))

        async with all_of() as nursery:
            for _ in range(min(order.jobs, _DUELS_IN_HAND)):
                nursery.start_soon(work_through)

    async def _play_duel(self, order: DuelOrder, pair: tuple[str, str]) -> list[bytes]:
        """There is no result if no worker can start both."""
        subjects, archives = zip(
            *[await self._pack(order.subjects[name]) for name in pair], strict=True
        )
        sent = attrs.evolve(
            order,
            subjects=dict(zip(pair, subjects, strict=True)),
            recipes={name: order.recipes[name] for name in pair},
            pairings=(pair,),
            jobs=1,
        )
        both = " and ".join(pair)
        try:
            answer, totals = await self._job.carry_out(
                Check(encode(sent), duel=True), archives, [*pair, both], partial(_not_played, both)
            )
        except NoFitWorker as error:
            self._job.cluster.say(printable(f"{both} did not play: {error}"))
            return []
        assert isinstance(answer, Checked)
        totals.games += len(answer.results)
        return answer.results

    async def _pack(self, subject: Subject) -> tuple[Subject, str]:
        """The subject as a worker gets it, and the name of its archive."""
        if subject not in self._packed:
            home = subject.directory or Path()
            # Whatever has a build leaves its old build output behind.
            recipe = Recipe(build=subject.build or (None if subject.has_command else ""))
            source = await trio.to_thread.run_sync(source_of, subject, home, recipe)
            commands = subject.commands
            for field, command in commands.items():
                sent = await self._job.pack(source.running(command))
                commands[field] = sent.recipe.run
            directory = sent.cwd / (home.name if await trio.Path(home).is_file() else "")
            self._packed[subject] = (
                attrs.evolve(subject, directory=directory, **commands),
                sent.root,
            )
        return self._packed[subject]


def _not_started(name: str, answer: Played | Checked) -> Unfit | None:
    assert isinstance(answer, Checked)
    report = decode(answer.results[0], Report)
    cause = report.doubt or report.not_started.partition("\n")[0]
    return Unfit(name, cause) if cause else None


def _not_played(both: str, answer: Played | Checked) -> Unfit | None:
    assert isinstance(answer, Checked)
    return None if answer.results else Unfit(both, "they did not both start")
