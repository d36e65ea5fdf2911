"""Tracing each case that another fault stopped to the failed case that names that fault."""

import re
from collections.abc import Sequence

import attrs

from trio_arena.check.results import CaseResult, Finding

_BLOCKED = "Another fault stopped this case before it got to its rule."
_UNEXPLAINED = "The program broke down before this case got to its rule."
# What differs between two meetings with one fault: the role, a cell, a port, a count.
_PARTICULARS = re.compile(r" \(as the \w+\)|\b[A-J]?[0-9]+")


def assign_causes(results: Sequence[CaseResult]) -> tuple[CaseResult, ...]:
    """Give each blocked case, which is a skip with a finding, its reason.

    No fault may get through as skips alone. So the first case that a crash stopped fails, unless a
    failed case shows that crash. And if no case has failed at all, the first blocked one does.
    """
    failed = [result for result in results if result.verdict == "fail"]
    settled = {}
    for result in sorted(results, key=lambda result: result.advice):
        if result.verdict != "skip" or result.finding is None:
            continue
        if cause := _cause(result.finding, failed):
            reason = f"The fault that fails {cause.id} stopped this case."
            settled[result.id] = attrs.evolve(result, reason=reason, cause=cause.id)
        elif (result.finding.crash or not failed) and not result.advice:
            settled[result.id] = attrs.evolve(result, verdict="fail", reason=_UNEXPLAINED)
            failed.append(settled[result.id])
        elif result.finding.crash:
            settled[result.id] = attrs.evolve(result, verdict="warn", reason=_UNEXPLAINED)
        else:
            settled[result.id] = attrs.evolve(result, reason=_BLOCKED)
    return tuple(settled.get(result.id, result) for result in results)


def _cause(finding: Finding, failed: Sequence[CaseResult]) -> CaseResult | None:
    def likeness(case: CaseResult) -> int:
        other = case.finding
        assert other is not None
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
