"""Tracing each case that another fault stopped to the failed case that names that fault."""

import re
from collections.abc import Sequence

import attrs

from trio_arena.check.results import CaseResult, Verdict

_UNEXPLAINED = "This went wrong before the case got to its own rule."
_CERTAIN = 9
# What differs between two meetings with one fault: the role, a cell, a port, a count.
_PARTICULARS = re.compile(r" \(as the \w+\)|\b[A-J]?[0-9]+")


def assign_causes(results: Sequence[CaseResult]) -> tuple[CaseResult, ...]:
    """Give each skip that costs marks a failed case as its cause.

    Where no failed case shows what stopped it, it fails itself, and is the cause of others like it.
    """
    failed = [result for result in results if result.verdict == "fail"]
    settled = {}
    for result in sorted(results, key=lambda result: result.advice):
        if result.verdict != "skip" or result.excused:
            continue
        if cause := _cause(result, failed):
            reason = f"The fault that fails {cause.id} stopped this case."
            settled[result.id] = attrs.evolve(result, reason=reason, cause=cause.id)
        else:
            verdict: Verdict = "warn" if result.advice else "fail"
            reason = result.reason or _UNEXPLAINED
            settled[result.id] = attrs.evolve(result, verdict=verdict, reason=reason, cause="")
            failed += [] if result.advice else [settled[result.id]]
    return tuple(settled.get(result.id, result) for result in results)


def _cause(skipped: CaseResult, failed: Sequence[CaseResult]) -> CaseResult | None:
    def likeness(case: CaseResult) -> int:
        finding, other = skipped.finding, case.finding
        if case.id == skipped.cause:
            return _CERTAIN
        if finding is None or other is None:
            return finding is other and _plain(skipped.reason) == _plain(case.reason)
        if finding.crash and _kind(finding.crash) != _kind(other.crash):
            return 0
        expected = _plain(finding.expected) == _plain(other.expected)
        came = _plain(finding.came) == _plain(other.came)
        return bool(finding.crash) + 2 * expected + (came and (expected or "`" in finding.came))

    best = max(failed, key=likeness, default=None)
    return best if best and likeness(best) else None


def _plain(text: str) -> str:
    return _PARTICULARS.sub("", text)


def _kind(crash: str) -> tuple[str, str]:
    """An exception's type and place, without its message, which may quote the input."""
    exception, _, place = crash.partition("`, ")
    return exception.partition(": ")[0].rstrip("`"), place
