"""Reports as HTML pages, each a single file with no script."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

import attrs

from trio_arena.check.results import CaseResult, ClassReport, Duel, Moment, Report

_SIGNS = {"pass": "✓", "warn": "!", "fail": "✗", "skip": "–"}
_CODE = re.compile(r"`([^`]+)`")
_HOW_TO_READ = (
    "Each line of a transcript starts with its time in seconds, and any name in it is one of the "
    "checker's players. `>` went to your program, and `<` came from it. The fault is near the end."
)


def program_page(report: Report) -> str:
    head = f"<p><code>{escape(report.subject)}</code></p>"
    return _page(f"{report.protocol} check", head + _own_results(report))


def feedback_page(report: Report) -> str:
    """What one student gets. It names nobody else."""
    title = f"{report.subject}: {report.protocol} check"
    return _page(title, _own_results(report))


def class_page(results: ClassReport) -> str:
    first = results.reports[0]
    legend = " ".join(f"{_sign(verdict)} {verdict}" for verdict in _SIGNS)
    parts = [f"<p class=legend>{legend}</p>", _matrix(results), _case_list(results)]
    if results.duels:
        parts += ["<h2>Duels</h2>", *map(_duel, sorted(results.duels, key=lambda d: not d.culprit))]
    for number, report in enumerate(results.reports):
        parts.append(f'<h2 id="p{number}">{escape(report.subject)}</h2>')
        parts.append(_findings(report, f"p{number}"))
    return _page(f"{first.protocol} check of {len(results.reports)} programs", "".join(parts))


def _page(title: str, body: str) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>\n{style}</style>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}</body></html>\n"
    )


def _own_results(report: Report) -> str:
    has_transcript = any(case.transcript for case in report.cases if case.verdict != "pass")
    key = f"<p>{_prose(_HOW_TO_READ)}</p>\n" if has_transcript else ""
    return _findings(report, "case", key) + _passes(report)


def _prose(text: str) -> str:
    return _CODE.sub(r"<code>\1</code>", escape(text))


def _sign(verdict: str) -> str:
    return (
        f'<span class="sign {verdict}" role="img" aria-label="{verdict}">{_SIGNS[verdict]}</span>'
    )


def _transcript(moments: Iterable[Moment]) -> str:
    lines = "\n".join(escape(str(moment)) for moment in moments)
    return f"<pre>{lines}</pre>" if lines else ""


def _findings(report: Report, anchor: str, key: str = "") -> str:
    """The score, then each fault with the cases that it stopped, then the other skips."""
    score = "No score" if report.score is None else f"Score {report.score_text} of 100"
    parts = [f"<p class=summary>{score}: {report.summary}</p>\n"]
    if report.doubt:
        parts.append(f"<p>{_prose(f'The teacher must look at this one: {report.doubt}.')}</p>\n")
    if report.notes:
        parts.append(f"<ul>{''.join(f'<li>{_prose(note)}' for note in report.notes)}</ul>\n")
    if report.not_started:
        return f'{"".join(parts)}<pre id="{anchor}-start">{escape(report.not_started)}</pre>\n'
    parts.append(key)
    skips = report.skips_by_cause()
    for verdict in ("fail", "warn"):
        for case in report.cases:
            if case.verdict == verdict:
                parts.append(_fault(report, case, skips.pop(case.id, []), anchor))
    for first, *others in skips.values():
        parts.append(_fault(report, first, others, anchor))
    return "".join(parts)


def _head(case: CaseResult) -> str:
    return (
        f'<span class="verdict {case.verdict}">{case.verdict}</span>'
        f"<span class=id>{case.id}</span><span>{_prose(case.title)}</span>"
    )


def _rows(cases: Iterable[CaseResult], anchor: str) -> str:
    return "".join(f'<div class=row id="{anchor}-{c.id}">{_head(c)}</div>\n' for c in cases)


def _passes(report: Report) -> str:
    rows = _rows((case for case in report.cases if case.verdict == "pass"), "case")
    return rows and f"<h2>Passed</h2>\n{rows}"


def _fault(report: Report, case: CaseResult, stopped: Sequence[CaseResult], anchor: str) -> str:
    lost = report.points(sum(each.worth - each.earned for each in (case, *stopped)))
    cost = f"<span class=cost>costs {lost:.1f}</span>" if lost else ""
    body = f"<p>{_prose(case.reason)}</p>" if case.reason else ""
    if case.finding is not None:
        terms = (f"<dt>{label}<dd>{_prose(text)}" for label, text in case.finding.parts)
        body += f"<dl>{''.join(terms)}</dl>"
    body += _transcript(case.transcript)
    if stopped:
        body += (
            f"<p>Skipped for the same cause:</p><div class=stopped>{_rows(stopped, anchor)}</div>"
        )
    return (
        f'<details id="{anchor}-{case.id}" open>'
        f"<summary class=row>{_head(case)}{cost}</summary>{body}</details>\n"
    )


def _matrix(results: ClassReport) -> str:
    heads = "".join(
        f'<th class=case title="{escape(case.title)}">{case.id.rpartition("-")[2]}'
        for case in results.reports[0].cases
    )
    totals = ["Score", "Passed", "Failed"]
    if results.duels:
        totals += ["Won by play", "Won by forfeit", "Lost", "False answers"]
    rows = []
    for number, report in enumerate(results.reports):
        cells = "".join(_cell(case, f"p{number}") for case in report.cases)
        if report.not_started:
            link = f'<a href="#p{number}-start">{report.summary}</a>'
            cells = f'<td class="fail broken" colspan={len(report.cases)}>{link}'
        counts = [f"<b>{report.score_text}</b>", report.count("pass"), report.count("fail")]
        if results.duels:
            counts += attrs.astuple(results.record(report.subject))
        name = f'<th scope=row><a href="#p{number}">{escape(report.subject)}</a>'
        rows.append(f"<tr>{name}{''.join(f'<td class=count>{n}' for n in counts)}{cells}\n")
    return (
        f"<div class=wide><table><tr><th>Program{''.join(f'<th class=count>{t}' for t in totals)}"
        f"{heads}\n{''.join(rows)}</table></div>\n"
    )


def _cell(case: CaseResult, anchor: str) -> str:
    if case.verdict == "pass":
        return f"<td>{_sign('pass')}"
    hint = escape(f"{case.id} {case.title}\n{case.detail}")
    return f'<td><a href="#{anchor}-{case.id}" title="{hint}">{_sign(case.verdict)}</a>'


def _case_list(results: ClassReport) -> str:
    rows = []
    for column in zip(*(report.cases for report in results.reports), strict=True):
        failures = sum(case.verdict == "fail" for case in column)
        note = f'<span class="verdict fail">{failures} failed</span>' if failures else ""
        rows.append(
            f"<div class=row><span class=id>{column[0].id}</span>"
            f"<span>{_prose(column[0].title)}</span>{note}</div>\n"
        )
    return f"<details><summary>What the cases are</summary>{''.join(rows)}</details>\n"


def _duel(duel: Duel) -> str:
    pair = escape(f"{duel.server} (server) against {duel.client} (client)")
    head = f"<span><b>{pair}.</b> {_prose(duel.detail)}</span>"
    if not duel.culprit:
        return f"<div class=row>{head}</div>\n"
    return (
        f'<details><summary class=row><span class="verdict fail">forfeit</span>{head}</summary>'
        f"{_transcript(duel.transcript)}</details>\n"
    )
