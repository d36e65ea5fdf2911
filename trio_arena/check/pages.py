"""Reports as HTML pages, each a single file with no script."""

import re
from collections.abc import Iterable
from html import escape
from importlib.resources import files

import attrs

from trio_arena.check.results import CaseResult, ClassReport, Duel, Moment, Report

_SIGNS = {"pass": "✓", "warn": "!", "fail": "✗", "skip": "–"}
_CODE = re.compile(r"`([^`]+)`")


def program_page(report: Report) -> str:
    head = f"<p><code>{escape(report.subject)}</code></p>"
    return _page(f"{report.protocol} check", head + _findings(report, report.cases, "case"))


def class_page(results: ClassReport) -> str:
    first = results.reports[0]
    legend = " ".join(f"{_sign(verdict)} {verdict}" for verdict in _SIGNS)
    parts = [f"<p class=legend>{legend}</p>", _matrix(results), _case_list(results)]
    if results.duels:
        parts += ["<h2>Duels</h2>", *map(_duel, sorted(results.duels, key=lambda d: not d.culprit))]
    for number, report in enumerate(results.reports):
        unpassed = [case for case in report.cases if case.verdict != "pass"]
        parts.append(f'<h2 id="p{number}">{escape(report.subject)}</h2>')
        parts.append(_findings(report, unpassed, f"p{number}"))
    return _page(f"{first.protocol} check of {len(results.reports)} programs", "".join(parts))


def _page(title: str, body: str) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>\n{style}</style>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}</body></html>\n"
    )


def _prose(text: str) -> str:
    return _CODE.sub(r"<code>\1</code>", escape(text))


def _sign(verdict: str) -> str:
    return (
        f'<span class="sign {verdict}" role="img" aria-label="{verdict}">{_SIGNS[verdict]}</span>'
    )


def _transcript(moments: Iterable[Moment]) -> str:
    lines = "\n".join(escape(str(moment)) for moment in moments)
    return f"<pre>{lines}</pre>" if lines else ""


def _findings(report: Report, cases: Iterable[CaseResult], anchor: str) -> str:
    summary = f"<p class=summary>{report.summary.capitalize()}</p>\n"
    if report.not_started:
        return f'{summary}<pre id="{anchor}-start">{escape(report.not_started)}</pre>\n'
    return summary + "".join(_case(case, f"{anchor}-{case.id}") for case in cases)


def _case(case: CaseResult, anchor: str) -> str:
    head = (
        f'<span class="verdict {case.verdict}">{case.verdict}</span>'
        f"<span class=id>{case.id}</span><span>{_prose(case.title)}</span>"
    )
    if case.verdict == "pass":
        return f'<div class="row" id="{anchor}">{head}</div>\n'
    body = f"<p>{_prose(case.reason)}</p>" if case.reason else ""
    if case.finding is not None:
        body += (
            f"<dl><dt>Expected<dd>{_prose(case.finding.expected)}"
            f"<dt>Came<dd>{_prose(case.finding.came)}</dl>"
        )
    return (
        f'<details id="{anchor}"{" open" * (case.verdict != "skip")}>'
        f"<summary class=row>{head}</summary>{body}{_transcript(case.transcript)}</details>\n"
    )


def _matrix(results: ClassReport) -> str:
    heads = "".join(
        f'<th class=case title="{escape(case.title)}">{case.id.rpartition("-")[2]}'
        for case in results.reports[0].cases
    )
    totals = ["Passed", "Failed", *(["Won", "Lost", "False answers"] if results.duels else [])]
    rows = []
    for number, report in enumerate(results.reports):
        cells = "".join(_cell(case, f"p{number}") for case in report.cases)
        if report.not_started:
            link = f'<a href="#p{number}-start">{report.summary}</a>'
            cells = f'<td class="fail broken" colspan={len(report.cases)}>{link}'
        counts = [report.count("pass"), report.count("fail")]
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
