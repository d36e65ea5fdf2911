"""Holding a suite's cases against one program, and turning the trials into verdicts."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

import attrs
import trio

from trio_arena.check.breaches import Blocked, Breach, Excused, Skipped
from trio_arena.check.cases import Case, Preparation, Stage, Suite
from trio_arena.check.causes import assign_causes
from trio_arena.check.ports import take_turn_at
from trio_arena.check.results import CaseResult, Report, Verdict
from trio_arena.check.subject import Subject
from trio_arena.check.trial import Trial, Unreachable, hold_trial
from trio_arena.net.tasks import all_of


async def check(
    suite: Suite[Stage],
    subject: Subject,
    *,
    name: str,
    cases: Sequence[Case[Stage]],
    jobs: trio.CapacityLimiter,
    on_result: Callable[[], object] = lambda: None,
) -> Report:
    """Judge one program. `jobs` bounds how many trials run at once, over all who share it."""
    results: dict[str, CaseResult] = {}
    turn = trio.Lock()

    async def judge(case: Case[Stage], prepared: Preparation[Stage]) -> Trial | None:
        trial = None
        alone = subject.running_at or subject.alone or prepared.subject.fixed_port
        alone = alone or not suite.concurrent
        if case.fresh and subject.running_at is not None:
            reason = "It needs a server that is started afresh."
            results[case.id] = attrs.evolve(_skipped(case, reason), excused=True)
        else:
            async with turn if alone else nullcontext(), jobs, _port_turn(prepared.subject):
                began = trio.current_time()
                trial = await _try(case, prepared)
            results[case.id] = _result(case, trial, trio.current_time() - began)
        on_result()
        return trial

    try:
        async with jobs:
            prepared = await suite.prepare(subject)
        waiting = list(cases)
        # One case goes ahead, so that a program that cannot start is not tried for every case.
        while waiting:
            if first := await judge(waiting.pop(0), prepared):
                first.confirm_start()
                break
    except Unreachable as error:
        return unchecked(suite.protocol, name, cases, str(error))
    async with all_of() as nursery:
        for case in waiting:
            nursery.start_soon(judge, case, prepared)
    ordered = assign_causes([results[case.id] for case in cases])
    notes, roles = prepared.notes, prepared.roles
    return Report(protocol=suite.protocol, subject=name, cases=ordered, notes=notes, roles=roles)


def unchecked(
    protocol: str, name: str, cases: Sequence[Case[Any]], why: str, *, not_built: bool = False
) -> Report:
    """The report on a program that could not be started, or not even built.

    Its first case fails, as the cause of all the others.
    """
    reason = f"The program could not be {'built' if not_built else 'started'}."
    first, *others = (_skipped(case, reason) for case in cases)
    results = [attrs.evolve(first, verdict="fail")]
    results += [attrs.evolve(each, cause=first.id) for each in others]
    return Report(
        protocol=protocol, subject=name, cases=tuple(results), not_started=why, not_built=not_built
    )


def marked_by_hand(protocol: str, name: str, cases: Sequence[Case[Any]], score: float) -> Report:
    """The report on a program whose score the class file gives."""
    reason = "The teacher has given the score."
    skipped = tuple(attrs.evolve(_skipped(case, reason), excused=True) for case in cases)
    return Report(protocol=protocol, subject=name, cases=skipped, given_score=score)


def _port_turn(subject: Subject) -> AbstractAsyncContextManager[None]:
    return take_turn_at(subject.fixed_port) if subject.fixed_port else nullcontext()


async def _try(case: Case[Stage], prepared: Preparation[Stage]) -> Trial:
    async def body(trial: Trial) -> None:
        async with prepared.staging(trial) as stage:
            await case.body(stage)

    return await hold_trial(prepared.subject, body)


def _skipped(case: Case[Any], reason: str = "") -> CaseResult:
    return CaseResult(
        id=case.id,
        title=case.title,
        verdict="skip",
        reason=reason,
        advice=case.advice,
        weight=case.weight,
    )


def _result(case: Case[Any], trial: Trial, seconds: float) -> CaseResult:
    result = attrs.evolve(_skipped(case), transcript=trial.transcript, seconds=round(seconds, 3))
    match trial.ending:
        case Blocked(breach=breach) if breach.case != case.number:
            cause = f"{case.id.rpartition('-')[0]}-{breach.case:02}" if breach.case else ""
            return attrs.evolve(result, finding=breach.finding, cause=cause)
        case Blocked(breach=breach) | (Breach() as breach):
            verdict: Verdict = "warn" if case.advice else "fail"
            return attrs.evolve(result, verdict=verdict, finding=breach.finding)
        case Skipped() as skipped:
            return attrs.evolve(result, reason=str(skipped), excused=isinstance(skipped, Excused))
    if trial.warning:
        return attrs.evolve(result, verdict="warn", finding=trial.warning)
    return attrs.evolve(result, verdict="pass", transcript=())
