"""What `trio-arena check` prints and writes."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import click

from trio_arena.check.cases import Case
from trio_arena.check.exports import to_gradescope
from trio_arena.check.results import CaseResult, ClassReport, Duel, Report
from trio_arena.check.roster import Roster
from trio_arena.check.suites import SUITES
from trio_arena.terminal.printing import progress_bar, say, text_table
from trio_arena.text import printable

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "bright_black"}
_SIGNS = {"pass": ".", "warn": "w", "fail": "F", "skip": "-"}
_INDENT = " " * 6
_LONGEST_FILE_NAME = 60


@contextmanager
def class_progress(programs: int, duels: int) -> Iterator[Callable[[Report | Duel, bool], None]]:
    """Gives what to call with each result, and whether it was kept from an earlier run.

    Each program gets a line on stderr as it ends, so that a log shows progress as well.
    """
    count = itertools.count(1)
    with progress_bar(programs + duels, "programs and duels are judged") as advance:

        def tell(result: Report | Duel, kept: bool) -> None:
            advance(1, "")
            if isinstance(result, Report):
                line = f"[{next(count)}/{programs}] {result.subject}: {result.score_text}"
                say(f"{line}, {result.summary}{' (unchanged)' if kept else ''}")

        yield tell


def print_omissions(roster: Roster, cases_run: int) -> None:
    """Say what a teacher might not notice to be missing from the class's table."""
    if roster.left_out:
        names = ", ".join(roster.left_out)
        click.echo(f"Left out, as they are no folders, archives or sources: {names}", err=True)
    if cases_run < (cases := len(SUITES[roster.protocol].cases)):
        click.echo(
            f"These scores, files and pages cover only {cases_run} of the {cases} cases. "
            "For the full marks, run it again without --case.",
            err=True,
        )


def print_doubts(results: ClassReport, class_file: Path) -> None:
    """List those who have no score, as lines that can be pasted into the class file."""
    if not (waiting := [report for report in results.reports if report.doubt]):
        return
    lines = [
        f"\n# No score yet for {len(waiting)} of {len(results.reports)}. For each, install what "
        f"is missing, or paste its lines into {printable(class_file.name)}",
        "# and take the # off those that you correct. Then run this again.",
    ]
    for report in waiting:
        lines += ["", f"# {report.subject}: {report.doubt}", "[[program]]"]
        for key, value in (("name", report.subject), *report.settings):
            line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
            lines.append(line if key in ("name", "main") else f"# {line}")
        lines.append("# score = 0")
    click.echo("\n".join(lines), err=True)


def print_cases(cases: Sequence[Case[Any]]) -> None:
    for case in cases:
        facts = {
            "warning only": case.advice,
            "not with --connect": case.fresh,
            f"weighs {case.weight:g}": case.weight > 1,
        }
        notes = [note for note, holds in facts.items() if holds]
        click.echo(f"{case.id}  {case.title}" + (f"  ({', '.join(notes)})" if notes else ""))


def print_report(report: Report, *, in_full: bool) -> None:
    """A line for each case, then each failure and warning with its transcript and its skips.

    A report `in_full` has the transcripts of the skipped cases that no failure explains.
    """
    for case in report.cases:
        click.echo(_headline(case))
    skips = report.skips_by_cause()
    for case in report.cases:
        if case.verdict in ("fail", "warn"):
            _print_story(case)
            if stopped := skips.pop(case.id, []):
                click.echo(f"{_INDENT}Skipped because of this: {_ids(stopped)}")
    for group in skips.values():
        if in_full:
            for case in group:
                _print_story(case)
        else:
            click.echo(f"\nSkipped {_ids(group)}\n{_INDENT}{group[0].detail}")
    click.echo()
    for note in report.notes:
        click.echo(note)
    click.echo(f"Score: {report.score_text}" + ("" if report.score is None else " of 100"))
    if report.doubt:
        click.echo(f"There is no score, as {report.doubt}.")
    click.echo(report.summary)
    failures = [case.id for case in report.cases if case.verdict == "fail"]
    if failures and not in_full:
        click.echo(f"To run one case again, add --case {failures[0]}")


def _ids(cases: Sequence[CaseResult]) -> str:
    return ", ".join([cases[0].id, *(case.id.rpartition("-")[2] for case in cases[1:])])


def _headline(case: CaseResult) -> str:
    verdict = click.style(case.verdict, fg=_COLOURS[case.verdict], bold=case.verdict == "fail")
    return f"{verdict}  {case.id}  {case.title}"


def _print_story(case: CaseResult) -> None:
    click.echo(f"\n{_headline(case)}")
    if case.reason:
        click.echo(_INDENT + case.reason)
    for label, text in case.finding.parts if case.finding else ():
        click.echo(f"{_INDENT}{label + ':':9} {text}")
    for moment in case.transcript:
        click.secho(f"{_INDENT[2:]}{moment}", dim=True)


def print_class(results: ClassReport) -> None:
    """A row for each program and a column for each case, headed by the digits of its number."""
    ids = [case.id for case in results.reports[0].cases]
    for place, heading in ((-2, ""), (-1, "  score")):
        click.echo("".join(case_id[place] for case_id in ids) + heading)
    for report in results.reports:
        signs = (click.style(_SIGNS[c.verdict], fg=_COLOURS[c.verdict]) for c in report.cases)
        click.echo(f"{''.join(signs)}  {report.score_text:>5}  {report.subject}: {report.summary}")
    click.echo("  ".join(f"{sign} {verdict}" for verdict, sign in _SIGNS.items()))
    if noted := [report for report in results.reports if report.notes]:
        click.echo("\n" + "\n".join(f"{r.subject}: {' '.join(r.notes)}" for r in noted))
    for report in results.reports:
        if report.not_started:
            cause = report.not_started.replace("\n", f"\n{_INDENT}")
            click.echo(f"\n{report.subject} {report.summary}. {cause}")
    if results.duels:
        _print_duels(results)


def _print_duels(results: ClassReport) -> None:
    records = {report.subject: results.record(report.subject) for report in results.reports}
    heads = ("won by play", "by forfeit", "lost", "false answers", "")
    ranked = sorted(records.items(), key=lambda item: -item[1].wins)
    rows = [(*attrs.astuple(record), name) for name, record in ranked]
    click.echo(f"\n{text_table(heads, rows, left=[''])}\n")
    for name in records:
        forfeits = [duel for duel in results.duels if duel.culprit == name]
        if forfeits:
            first = max(forfeits, key=lambda duel: duel.false_answer)
            click.echo(f"{first.detail} (forfeits in all: {len(forfeits)})")


class Files:
    """Writes reports. If one fails, that is said, and the others are still written."""

    def __init__(self) -> None:
        self.failed = False

    def write(self, path: Path | None, render: Callable[[], str], *, quietly: bool = False) -> None:
        if path is None:
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(render(), "utf-8")
        except OSError as error:
            self.failed = True
            cause = (error.strerror or str(error)).lower()
            say(printable(f"could not write {path}: {cause}"))
        else:
            if not quietly:
                click.echo(printable(f"wrote {path}"), err=True)

    def write_gradescope(self, path: Path | None, report: Report) -> None:
        """Gradescope has no way to say "no mark", and would take it for a zero."""
        if path is None or report.score is not None:
            return self.write(path, partial(to_gradescope, report))
        self.failed = True
        with suppress(OSError):
            path.unlink()  # an earlier run's
        return click.echo(printable(f"did not write {path}: there is no score"), err=True)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each student, a name that any system allows for a file and tells from the others."""
    chosen: dict[str, str] = {}
    taken = {"con", "prn", "aux", "nul"}
    for name in names:
        plain = re.sub(r"[^\w .-]", "_", name).strip(". ")[:_LONGEST_FILE_NAME] or "_"
        tries = itertools.chain([plain], (f"{plain}-{number}" for number in itertools.count(2)))
        chosen[name] = next(each for each in tries if each.casefold() not in taken)
        taken.add(chosen[name].casefold())
    return chosen
