"""Reports for other programs to read: JSON, JUnit XML and CSV."""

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
        "not_started": report.not_started or None,
        "cases": [
            {
                "id": case.id,
                "title": case.title,
                "verdict": case.verdict,
                "detail": case.detail,
                "expected": case.finding and case.finding.expected,
                "came": case.finding and case.finding.came,
                "transcript": [attrs.asdict(moment) for moment in case.transcript],
            }
            for case in report.cases
        ],
    }


def to_json(report: Report | ClassReport) -> str:
    if isinstance(report, Report):
        fields = _fields(report)
    else:
        duels = [attrs.asdict(duel) for duel in report.duels]
        fields = {"programs": list(map(_fields, report.reports)), "duels": duels}
    return json.dumps(fields, ensure_ascii=False, indent=2) + "\n"


def to_junit(*reports: Report) -> str:
    """One suite for each program. A warning passes, with its detail as the test's output."""
    root = ElementTree.Element("testsuites")
    for report in reports:
        broken = len(report.cases) if report.not_started else 0
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=report.subject,
            tests=str(len(report.cases)),
            failures=str(report.count("fail")),
            errors=str(broken),
            skipped=str(report.count("skip") - broken),
            time=f"{sum(case.seconds for case in report.cases):.3f}",
        )
        for case in report.cases:
            suite.append(_test_case(report, case))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _test_case(report: Report, case: CaseResult) -> ElementTree.Element:
    name, time = f"{case.id} {case.title}", f"{case.seconds:.3f}"
    element = ElementTree.Element("testcase", classname=report.protocol, name=name, time=time)
    story = "\n".join([case.detail, *map(str, case.transcript)])
    if report.not_started:
        ElementTree.SubElement(element, "error", message=case.detail).text = report.not_started
    elif case.verdict == "warn":
        ElementTree.SubElement(element, "system-out").text = f"Warning: {story}"
    elif case.verdict != "pass":
        tag = "failure" if case.verdict == "fail" else "skipped"
        ElementTree.SubElement(element, tag, message=case.detail).text = story
    return element


def to_csv(results: ClassReport) -> str:
    """A row for each program and a column for each case, then the counts."""
    out = io.StringIO()
    table = csv.writer(out, lineterminator="\n")
    ids = [case.id for case in results.reports[0].cases]
    duel_columns = ["duels won", "duels lost", "false answers"] if results.duels else []
    table.writerow(["name", *ids, *VERDICTS, "started", *duel_columns])
    for report in results.reports:
        table.writerow(
            [
                csv_cell(report.subject),
                *(case.verdict for case in report.cases),
                *map(report.count, VERDICTS),
                "no" if report.not_started else "yes",
                *(attrs.astuple(results.record(report.subject)) if results.duels else ()),
            ]
        )
    return out.getvalue()
