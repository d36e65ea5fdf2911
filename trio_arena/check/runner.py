"""Holding a suite's cases against one program, and turning the trials into verdicts."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import attrs
import trio

from trio_arena.check.breaches import Blocked, Breach, Skipped
from trio_arena.check.cases import Case, Stage, Staging, Suite
from trio_arena.check.results import CaseResult, Report, Verdict
from trio_arena.check.subject import Subject
from trio_arena.check.trial import Trial, Unreachable, hold_trial

_BLOCKED = "Another fault stopped this case before it got to its rule."
_UNEXPLAINED = "The program broke down before this case got to its rule."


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
    alone = subject.running_at is not None or not suite.concurrent
    turn = trio.Lock() if alone else nullcontext()

    async def judge(case: Case[Stage], staging: Staging[Stage]) -> Trial | None:
        trial = None
        if case.fresh and subject.running_at is not None:
            results[case.id] = _skipped(case, "It needs a server that is started afresh.")
        else:
            async with turn, jobs:
                began = trio.current_time()
                trial = await _try(case, subject, staging)
            results[case.id] = _result(case, trial, trio.current_time() - began)
        on_result()
        return trial

    try:
        async with jobs:
            staging = await suite.prepare(subject)
        waiting = list(cases)
        # One case goes ahead, so that a program that cannot start is not tried for every case.
        while waiting:
            if first := await judge(waiting.pop(0), staging):
                first.confirm_start()
                break
    except Unreachable as error:
        skipped = tuple(_skipped(case, "The program could not be started.") for case in cases)
        return Report(protocol=suite.protocol, subject=name, cases=skipped, not_started=str(error))
    async with trio.open_nursery() as nursery:
        for case in waiting:
            nursery.start_soon(judge, case, staging)
    ordered = _account_for_blocks(cases, [results[case.id] for case in cases])
    return Report(protocol=suite.protocol, subject=name, cases=ordered)


async def _try(case: Case[Stage], subject: Subject, staging: Staging[Stage]) -> Trial:
    async def body(trial: Trial) -> None:
        async with staging(trial) as stage:
            await case.body(stage)

    return await hold_trial(subject, body)


def _skipped(case: Case[Any], reason: str) -> CaseResult:
    return CaseResult(id=case.id, title=case.title, verdict="skip", reason=reason)


def _result(case: Case[Any], trial: Trial, seconds: float) -> CaseResult:
    verdict: Verdict = "warn" if trial.warning else "pass"
    reason, finding = "", trial.warning
    match trial.ending:
        case Breach() as breach:
            verdict, finding = "warn" if case.advice else "fail", breach.finding
        case Blocked() as blocked:
            verdict, reason, finding = "skip", _BLOCKED, blocked.breach.finding
        case Skipped() as skipped:
            verdict, reason, finding = "skip", str(skipped), None
    return CaseResult(
        id=case.id,
        title=case.title,
        verdict=verdict,
        reason=reason,
        finding=finding,
        transcript=() if verdict == "pass" else trial.transcript,
        seconds=round(seconds, 3),
    )


def _account_for_blocks(
    cases: Sequence[Case[Any]], results: list[CaseResult]
) -> tuple[CaseResult, ...]:
    """A fault that blocks cases but fails none would get through, so then the first one fails."""
    if not any(result.verdict == "fail" for result in results):
        for index, (case, result) in enumerate(zip(cases, results, strict=True)):
            if result.reason == _BLOCKED and not case.advice:
                results[index] = attrs.evolve(result, verdict="fail", reason=_UNEXPLAINED)
                break
    return tuple(results)
