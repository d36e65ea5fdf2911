"""Checking a whole class: placing an order for each program whose result is not known yet."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from itertools import combinations

import attrs
import trio

from trio_arena.check.kept import KeptResults
from trio_arena.check.orders import CheckOrder, DuelOrder
from trio_arena.check.results import ClassReport, Duel, Report
from trio_arena.check.roster import Roster
from trio_arena.check.runner import marked_by_hand
from trio_arena.check.submission import check_submission, duel_submissions, unscored
from trio_arena.check.suites import SUITES
from trio_arena.failures import HostFault, Unreachable, explain
from trio_arena.net.tasks import all_of
from trio_arena.programs.faults import NoSandbox

logger = logging.getLogger(__name__)

# Few programs at a time, each with several cases, so that results come early and steadily.
_JOBS_FOR_A_PROGRAM = 2


@attrs.define(kw_only=True)
class ClassRun:
    """One run over a roster. It keeps each result as it comes, and uses those kept before."""

    roster: Roster
    #: The ids of the cases.
    cases: tuple[str, ...]
    jobs: int
    kept: KeptResults
    #: Is given each report and duel, and whether it was kept from an earlier run.
    on_result: Callable[[Report | Duel, bool], object] = lambda _result, _kept: None
    #: Where an order is carried out.
    check: Callable[[CheckOrder], Awaitable[Report]] = check_submission
    duel: Callable[[DuelOrder, Callable[[Duel], object]], Awaitable[None]] = duel_submissions
    _versions: dict[str, str | None] = attrs.field(factory=dict, init=False)
    _reports: dict[str, Report] = attrs.field(factory=dict, init=False)

    async def run(self, duel_seed: int | None = None) -> ClassReport:
        """Judge every program. With a `duel_seed`, which draws the maps, they also play."""
        waiting = []
        protocol = self.roster.protocol
        for name, subject in self.roster.subjects.items():
            if (score := self.roster.scores.get(name)) is not None:
                cases = SUITES[protocol].select(self.cases)
                self._take(marked_by_hand(protocol, name, cases, score), kept=False)
                continue
            self._versions[name] = await trio.to_thread.run_sync(self.kept.version, subject)
            if known := self._versions[name] and self.kept.get(self._key(name), Report):
                self._take(known, kept=True)
            else:
                waiting.append(name)
        serial = not SUITES[protocol].concurrent
        at_once = min(len(waiting), max(self.jobs // (1 if serial else _JOBS_FOR_A_PROGRAM), 1))
        async with all_of() as nursery:
            for _ in range(at_once):
                nursery.start_soon(self._work_through, waiting, self.jobs // at_once)
        reports = tuple(self._reports[name] for name in self.roster.subjects)
        if duel_seed is None:
            return ClassReport(reports)
        fit = [report.subject for report in reports if report.recipes and not report.not_started]
        return ClassReport(reports, await self._duels(fit, duel_seed))

    def _key(self, name: str) -> object:
        return self.roster.protocol, name, self._versions[name], self.cases

    def _take(self, report: Report, *, kept: bool) -> None:
        self._reports[report.subject] = report = report.weighted(self.roster.weights)
        self.on_result(report, kept)

    async def _work_through(self, waiting: list[str], jobs: int) -> None:
        protocol = self.roster.protocol
        while waiting:
            subject = self.roster.subjects[name := waiting.pop(0)]
            order = CheckOrder(
                protocol=protocol, name=name, subject=subject, cases=self.cases, jobs=jobs
            )
            try:
                report = await self.check(order)
            except (NoSandbox, Unreachable):
                raise
            except Exception as error:  # whatever one hand-in leads to, the others are marked
                report = unscored(order, explain(error))
            # The next run tries again, since the teacher may have mended the machine meanwhile.
            if self._versions[name] and not report.doubt:
                self.kept.put(self._key(name), report)
            self._take(report, kept=False)

    async def _duels(self, names: Sequence[str], seed: int) -> tuple[Duel, ...]:
        """Have each pair play twice, exchanging roles and maps."""
        pairings = [pair for two in combinations(names, 2) for pair in (two, two[::-1])]
        duels: dict[tuple[str, str], Duel] = {}

        def key(pair: tuple[str, str]) -> object:
            versions = [self._versions[name] for name in pair]
            return all(versions) and (pair, versions, seed)

        def take(duel: Duel, kept: bool = False) -> None:
            duels[pair := (duel.server, duel.client)] = duel
            if key(pair) and not kept:
                self.kept.put(key(pair), duel)
            self.on_result(duel, kept)

        for pair in filter(key, pairings):
            if known := self.kept.get(key(pair), Duel):
                take(known, kept=True)
        waiting = tuple(pair for pair in pairings if pair not in duels)
        playing = sorted({name for pair in waiting for name in pair})
        subjects = {name: self.roster.subjects[name] for name in playing}
        recipes = {name: self._reports[name].recipes for name in playing}
        order = DuelOrder(
            subjects=subjects, recipes=recipes, pairings=waiting, seed=seed, jobs=self.jobs
        )
        try:
            await self.duel(order, take)
        except (HostFault, OSError) as error:  # the marks still stand
            logger.warning("not all duels were played: %s", error)
        return tuple(duels[pair] for pair in pairings if pair in duels)
