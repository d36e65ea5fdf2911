import attrs
import pytest

from tests.check.subjects import check_all, check_one, numbers, our_own, subject, unpassed
from trio_arena.check.subject import ROLES

# Faults that touch every message or every answer, with the cases that they fail.
PERVASIVE = {
    "pudlo": [3, 6],
    "capitals": [3, 6],
    "cp1250": [3, 6],
    "length-prefix": [3, 4],
    "two-lines": [5],
    "rows-from-0": [7, 11],
    "letters-as-rows": [10],
    "ignores-map": [8],
}
# Other faults, with the cases that they fail and those nearest to them, which they must not.
LOCAL = {
    "overwrites-map": ([9], [8]),
    "never-sinks": ([12], [13, 14]),
    "straight-only": ([13], [12]),
    "repeat-misses": ([14], [12, 15]),
    "repeat-damages": ([15], [14, 16]),
    "early-surrender": ([16], [3, 17, 18, 31, 35]),
    "never-surrenders": ([17], [3, 16, 18, 31]),
    "cell-after-last": ([18], [5, 17, 30]),
    "refuses-bare": ([19], [32, 34]),
    "no-resend": ([20], [21, 22, 23, 24]),
    "early-resend": ([21], [20]),
    "late-resend": ([21], []),
    "endless-resends": ([22, 27], [20, 23]),
    "one-resend": ([22, 27], [20, 23]),
    "no-error-line": ([23], [22]),
    "crashes-on-garbage": ([24], [20, 25, 26, 27, 28]),
    "crashes-on-bad-cell": ([25], [24]),
    "ignores-garbage": ([26], [24]),
    "never-forgets": ([28], [24]),
    "hides-its-map": ([29], [33, 35]),
    "quiet": ([30], [29]),
    "wrong-result": ([31, 32], [19, 33, 34, 36]),
    "no-halo": ([33], [34, 35]),
    "no-miss-marks": ([35], [33, 36]),
    "no-empty-line": ([36], [33, 35]),
    "unmarked-after-win": ([37], [34, 35]),
}
# Timed from above, so that each role is one more chance to see them on a busy machine.
TIMED = {"early-resend", "ignores-garbage"}


def in_alternate_roles(faults):
    return {
        fault: subject("p2p", fault, patience=3, roles=ROLES if fault in TIMED else (ROLES[n % 2],))
        for n, fault in enumerate(faults)
    }


async def test_our_program_the_tolerated_differences_and_the_options_pass():
    options = {"type_shots": True, "map_form": "line", "client_args": ("-host", "{host}")}
    subjects = {
        "tolerated": subject("p2p", "two-resends other-prefix says-more-after-last"),
        "options": subject("p2p", "typed one-line-map needs-host", **options),
        "slow": subject("p2p", "slow"),
    }
    cases = {"options": [1, 2, 7, 8, 19, 20, 24, *range(29, 38)], "slow": [1, 2]}
    async with our_own("p2p") as ours:
        reports = await check_all("p2p", {"ours": ours} | subjects, cases)
    for name, report in reports.items():
        assert unpassed(report) == [], name


async def test_each_fault_fails_the_cases_that_name_it_and_no_others():
    failing = PERVASIVE | {fault: own for fault, (own, _) in LOCAL.items()}
    cases = {fault: own + others for fault, (own, others) in LOCAL.items()}
    reports = await check_all("p2p", in_alternate_roles(failing), cases, jobs=20)
    assert {fault: numbers(report, "fail") for fault, report in reports.items()} == failing
    for fault in PERVASIVE:
        assert len(numbers(reports[fault], "pass")) >= (18 if fault == "ignores-map" else 27), fault


async def test_a_role_that_does_not_start_fails_one_case_with_its_stderr():
    report = await check_one("p2p", subject("p2p", "needs-host"), [1, 2, 6])
    assert [case.verdict for case in report.cases] == ["pass", "fail", "pass"]
    assert "a client needs -host" in [moment.text for moment in report.cases[1].transcript]


async def test_windows_line_endings_are_a_warning():
    report = await check_one("p2p", subject("p2p", "crlf"), [4, 5, 18])
    assert [case.verdict for case in report.cases] == ["warn", "pass", "pass"]


@pytest.mark.parametrize("role", ROLES)
async def test_a_failure_tells_the_role_the_expectation_and_the_transcript(role):
    program = attrs.evolve(subject("p2p", "repeat-misses"), roles=(role,))
    (case,) = (await check_one("p2p", program, [14])).cases
    assert case.finding.expected == f"`trafiony` for a second shot at C2 (as the {role})"
    assert case.finding.came.startswith("`pudło;")
    sent = [moment.text for moment in case.transcript if moment.arrow == ">"]
    assert sent[-1].endswith(";C2")
    assert case.transcript[1].text.startswith("(C2 D2 E2 F2, ")
    times = [moment.seconds for moment in case.transcript]
    assert times == sorted(times)
