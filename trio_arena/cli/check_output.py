"""What `trio-arena check` prints."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from trio_arena.check.cases import Case
from trio_arena.check.results import CaseResult, ClassReport, Report

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "bright_black"}
_SIGNS = {"pass": ".", "warn": "w", "fail": "F", "skip": "-"}
_INDENT = " " * 6


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """A bar on stderr while the block runs, if that is a terminal. Gives what advances it."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Checking", total=total)
        yield lambda: bar.advance(task)


def print_cases(cases: Sequence[Case[Any]]) -> None:
    for case in cases:
        notes = ["warning only"] * case.advice + ["not with --connect"] * case.fresh
        click.echo(f"{case.id}  {case.title}" + (f"  ({', '.join(notes)})" if notes else ""))


def print_report(report: Report, *, in_full: bool) -> None:
    """A line for each case, then each failure and warning with its transcript.

    A report `in_full` has the transcripts of skipped cases too.
    """
    for case in report.cases:
        click.echo(_headline(case))
        if case.verdict == "skip" and not in_full:
            click.secho(_INDENT + case.detail, fg=_COLOURS["skip"])
    for case in report.cases:
        if case.verdict in ("fail", "warn") or (in_full and case.verdict == "skip"):
            _print_story(case)
    click.echo(f"\n{report.summary}")
    failures = [case.id for case in report.cases if case.verdict == "fail"]
    if failures and not in_full:
        click.echo(f"To run one case again, add --case {failures[0]}")


def _headline(case: CaseResult) -> str:
    verdict = click.style(case.verdict, fg=_COLOURS[case.verdict], bold=case.verdict == "fail")
    return f"{verdict}  {case.id}  {case.title}"


def _print_story(case: CaseResult) -> None:
    click.echo(f"\n{_headline(case)}")
    if case.reason:
        click.echo(_INDENT + case.reason)
    if case.finding is not None:
        click.echo(f"{_INDENT}Expected: {case.finding.expected}")
        click.echo(f"{_INDENT}Came:     {case.finding.came}")
    for moment in case.transcript:
        click.secho(f"{_INDENT[2:]}{moment}", dim=True)


def print_class(results: ClassReport) -> None:
    """A row for each program and a column for each case, headed by the digits of its number."""
    ids = [case.id for case in results.reports[0].cases]
    for place in (-2, -1):
        click.echo("".join(case_id[place] for case_id in ids))
    for report in results.reports:
        signs = (click.style(_SIGNS[c.verdict], fg=_COLOURS[c.verdict]) for c in report.cases)
        click.echo(f"{''.join(signs)}  {report.subject}: {report.summary}")
    click.echo("  ".join(f"{sign} {verdict}" for verdict, sign in _SIGNS.items()))
    for report in results.reports:
        if report.not_started:
            cause = report.not_started.replace("\n", f"\n{_INDENT}")
            click.echo(f"\n{report.subject} could not be started. {cause}")
    if results.duels:
        _print_duels(results)


def _print_duels(results: ClassReport) -> None:
    click.echo("\nwon  lost  false answers")
    records = {report.subject: results.record(report.subject) for report in results.reports}
    for name, record in sorted(records.items(), key=lambda item: -item[1].wins):
        click.echo(f"{record.wins:3}  {record.losses:4}  {record.false_answers:13}  {name}")
    click.echo()
    for name in records:
        forfeits = [duel for duel in results.duels if duel.culprit == name]
        if forfeits:
            first = max(forfeits, key=lambda duel: duel.false_answer)
            click.echo(f"{first.detail} (forfeits in all: {len(forfeits)})")
