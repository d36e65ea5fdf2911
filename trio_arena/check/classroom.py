"""Checking a whole class."""

from collections.abc import Callable, Sequence
from typing import Any

import trio

from trio_arena.check.cases import Case
from trio_arena.check.p2p.duel import round_robin
from trio_arena.check.results import ClassReport, Report
from trio_arena.check.roster import Roster
from trio_arena.check.runner import check
from trio_arena.check.suites import SUITES


async def check_class(
    roster: Roster,
    *,
    cases: Sequence[Case[Any]],
    jobs: trio.CapacityLimiter,
    duel_seed: int | None = None,
    on_result: Callable[[], object] = lambda: None,
) -> ClassReport:
    """Judge every program. With a `duel_seed`, which draws the maps, they also play each other."""
    reports: dict[str, Report] = {}

    async def judge(name: str) -> None:
        suite, subject = SUITES[roster.protocol], roster.subjects[name]
        reports[name] = await check(
            suite, subject, name=name, cases=cases, jobs=jobs, on_result=on_result
        )

    async with trio.open_nursery() as nursery:
        for name in roster.subjects:
            nursery.start_soon(judge, name)
    ordered = tuple(reports[name] for name in roster.subjects)
    if duel_seed is None:
        return ClassReport(ordered)
    fit = {name: s for name, s in roster.subjects.items() if not reports[name].not_started}
    return ClassReport(
        ordered, await round_robin(fit, seed=duel_seed, jobs=jobs, on_result=on_result)
    )
