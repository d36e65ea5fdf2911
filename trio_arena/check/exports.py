"""Reports for other programs to read: JSON, JUnit XML, CSV and Gradescope's results."""

import csv
import io
import json
from typing import Any
from xml.etree import ElementTree

import attrs

from trio_arena.check.results import VERDICTS, CaseResult, ClassReport, Report
from trio_arena.text import csv_cell


def _fields(report: Report) -> dict[str, Any]:
    return {
        "protocol": report.protocol,
        "program": report.subject,
        "score": report.score,
        "doubt": report.doubt or None,
        "not_started": report.not_started or None,
        "not_built": report.not_built,
        "notes": report.notes,
        "cases": [
            {
                "id": case.id,
                "title": case.title,
                "verdict": case.verdict,
                "detail": case.detail,
                "expected": case.finding and case.finding.expected,
                "came": case.finding and case.finding.came,
                "cause": case.cause or None,
                "weight": case.worth,
                "earned": case.earned,
                "transcript": [attrs.asdict(moment) for moment in case.transcript],
            }
            for case in report.cases
        ],
    }


def to_json(report: Report | ClassReport, **more: object) -> str:
    if isinstance(report, Report):
        fields = _fields(report)
    else:
        duels = [attrs.asdict(duel) for duel in report.duels]
        fields = {"programs": list(map(_fields, report.reports)), "duels": duels}
    return _dump(fields | more)


def _dump(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, indent=2) + "\n"


def _story(case: CaseResult) -> str:
    return "\n".join([case.detail, *map(str, case.transcript)])


def to_gradescope(report: Report) -> str:
    """The `results.json` of a Gradescope autograder for an assignment of 100 points.

    The report must have a score.
    """
    tests = [
        {
            "number": case.id.rpartition("-")[2],
            "name": f"{case.id} {case.title}",
            "score": round(report.points(case.earned), 2),
            "max_score": round(report.points(case.worth), 2),
            "status": "passed" if case.verdict in ("pass", "warn") or case.excused else "failed",
            "output": case.reason if case.cause else _story(case),
            "output_format": "text",
            "visibility": "visible",
        }
        for case in report.cases
    ]
    output = "\n".join(
        filter(None, [report.summary.capitalize(), *report.notes, report.not_started])
    )
    return _dump({"score": report.score, "output": output, "output_format": "text", "tests": tests})


def to_junit(results: Report | ClassReport) -> str:
    """One suite for each program. A warning passes, with its detail as the test's output."""
    of_class = isinstance(results, ClassReport)
    reports = results.reports if isinstance(results, ClassReport) else (results,)
    root = ElementTree.Element("testsuites")
    for report in reports:
        broken = len(report.cases) if report.not_started else 0
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=report.subject,
            tests=str(len(report.cases)),
            failures=str(0 if broken else report.count("fail")),
            errors=str(broken),
            skipped=str(0 if broken else report.count("skip")),
            time=f"{sum(case.seconds for case in report.cases):.3f}",
        )
        for case in report.cases:
            suite.append(_test_case(report, case, report.subject if of_class else report.protocol))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _test_case(report: Report, case: CaseResult, classname: str) -> ElementTree.Element:
    name, time = f"{case.id} {case.title}", f"{case.seconds:.3f}"
    element = ElementTree.Element("testcase", classname=classname, name=name, time=time)
    story = _story(case)
    if report.not_started:
        ElementTree.SubElement(element, "error", message=case.detail).text = report.not_started
    elif case.verdict == "warn":
        ElementTree.SubElement(element, "system-out").text = f"Warning: {story}"
    elif case.verdict != "pass":
        tag = "failure" if case.verdict == "fail" else "skipped"
        ElementTree.SubElement(element, tag, message=case.detail).text = story
    return element


def to_csv(results: ClassReport) -> str:
    """A row for each program, with its score, a column for each case, and the counts.

    It begins with a byte order mark, without which Excel does not take it for UTF-8.
    """
    out = io.StringIO()
    table = csv.writer(out, lineterminator="\n")
    ids = [case.id for case in results.reports[0].cases]
    duel_columns = ["duels won", "won by play", "won by forfeit", "duels lost", "false answers"]
    table.writerow(
        ["name", "score", *ids, *VERDICTS, "started", *(duel_columns if results.duels else ())]
    )
    for report in results.reports:
        record = results.record(report.subject)
        duels = (record.wins + record.wins_by_forfeit, *attrs.astuple(record))
        table.writerow(
            [
                csv_cell(report.subject),
                "" if report.score is None else report.score_text,
                *(case.verdict for case in report.cases),
                *map(report.count, VERDICTS),
                "no" if report.not_started else "yes",
                *(duels if results.duels else ()),
            ]
        )
    return "\N{BYTE ORDER MARK}" + out.getvalue()
