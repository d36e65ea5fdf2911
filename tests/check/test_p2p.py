import attrs
import pytest

from tests.check.subjects import check_all, check_one, numbers, our_own, subject, unpassed
from trio_arena.check.subject import ROLES
from trio_arena.check.suites import SUITES

# Faults that touch every message or every answer, with the cases that they fail.
PERVASIVE = {
    "pudlo": [3, 6],
    "capitals": [3, 6],
    "cp1250": [3, 6],
    "length-prefix": [3, 4],
    "two-lines": [3, 5],
    "english": [3, 6],
    "echoes": [3, 5],
    "rows-from-0": [11],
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
    "repeat-sinks-again": ([38], [14, 15, 16]),
    "crashes-after-resend": ([39], [20, 24]),
    "crashes-at-the-end": ([40], [31, 35]),
    "echoes-first": ([5], [1, 2, 4, 6, 12]),
    "german": ([6], [1, 2, 5, 12]),
    "leads-its-shot": ([5], [8, 12]),
    "lettered-rows": ([], [29, 33, 35]),
    "side-by-side": ([36], [29, 34, 35]),
    "marks-their-map": ([33], [34, 36]),
    "draws-turned": ([29], [33, 37]),
    "crashes-at-a-hang-up": ([], [40]),
}
# The cases that judge an answer, or the output, by how the program writes and counts.
BY_ITS_HABITS = {"letters-as-rows": [12, 33, 34, 35], "rows-from-0": [7, 12, 33]}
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
        "options": subject("p2p", "typed one-line-map no-newline-in-map needs-host", **options),
        "slow": subject("p2p", "slow"),
    }
    cases = {
        "tolerated": [3, 17, 18, 22, 23, 27, 30, 31, 36],
        "options": [1, 2, 7, 8, 19, 20, 24, 29, 32, 33],
        "slow": [1, 2],
    }
    async with our_own("p2p") as ours:
        reports = await check_all("p2p", {"ours": ours} | subjects, cases)
    for name, report in reports.items():
        assert (unpassed(report), report.score) == ([], 100), name


async def test_each_fault_fails_the_cases_that_name_it_and_no_others():
    failing = PERVASIVE | {fault: own for fault, (own, _) in LOCAL.items()}
    cases = {fault: own + others for fault, (own, others) in LOCAL.items()}
    # Together, the pervasive faults meet every case twice.
    for number, (fault, own) in enumerate(PERVASIVE.items()):
        cases[fault] = [*own, *BY_ITS_HABITS.get(fault, ()), *range(number % 5 + 1, 44, 5)]
    reports = await check_all("p2p", in_alternate_roles(failing), cases, jobs=20)
    assert {fault: numbers(report, "fail") for fault, report in reports.items()} == failing
    for fault in ("early-surrender", "never-surrenders", "no-resend", "crashes-on-garbage"):
        causes = {case.cause for case in reports[fault].cases if case.verdict == "skip"}
        assert causes == {f"p2p-{failing[fault][0]}"}, fault
    for fault, report in reports.items():
        skips = [case for case in report.cases if case.verdict == "skip" and not case.excused]
        assert all(case.cause for case in skips), fault
        assert not skips or fault == "ignores-map" or fault in LOCAL, fault
    assert "no such map" not in reports["marks-their-map"].cases[0].detail


def test_a_whole_game_with_a_plain_peer_weighs_as_much_as_all_else():
    weights = {case.number: case.weight for case in SUITES["p2p"].cases}
    assert weights.pop(3) == sum(weights.values())


async def test_a_program_that_a_plain_peer_understands_beats_any_that_it_does_not():
    subjects = {f: subject("p2p", f, roles=("server",)) for f in ("ignores-map", "two-lines")}
    reports = await check_all("p2p", subjects, [3, 8, 12])
    assert reports["ignores-map"].score > 50 > reports["two-lines"].score


async def test_a_crash_that_follows_the_checkers_hanging_up_is_not_reported():
    program = subject("p2p", "letters-as-rows no-halo crashes-at-a-hang-up", roles=("server",))
    report = await check_one("p2p", program, [10, 33])
    assert [(case.verdict, case.finding.crash) for case in report.cases] == [("fail", "")] * 2


async def test_a_role_that_does_not_start_fails_its_case_and_lets_no_other_pass():
    report = await check_one("p2p", subject("p2p", "no-client never-sinks"), [1, 2, 6, 12, 13])
    assert [case.verdict for case in report.cases] == ["pass", "fail", "skip", "fail", "skip"]
    assert "the client is not written yet" in [m.text for m in report.cases[1].transcript]
    assert [case.cause for case in report.cases[2::2]] == ["p2p-02", "p2p-12"]


async def test_a_missing_final_map_is_reported_as_missing():
    faults = {"no-opponents-map": [33, 34], "no-own-final-map": [35, 37]}
    subjects = {f: subject("p2p", f"{f} map-each-turn", roles=("server",)) for f in faults}
    for fault, report in (await check_all("p2p", subjects, [33, 34, 35, 37])).items():
        assert numbers(report, "fail") == faults[fault]
        assert {case.finding.came for case in report.cases if case.finding} == {"no such map"}


async def test_a_crash_fails_a_case_even_when_another_fault_has_failed_one():
    program = subject("p2p", "never-sinks crashes-on-garbage", roles=("client",))
    report = await check_one("p2p", program, [12, 26, 28])
    assert [case.verdict for case in report.cases] == ["fail", "fail", "skip"]
    assert report.cases[1].finding.crash.startswith("`ValueError: abrakadabra`, in p2p.py at line")
    assert report.cases[2].cause == "p2p-26"


async def test_the_way_to_drive_a_program_is_found_and_each_departure_is_its_own_case():
    departures = {
        "needs-host": ([41], ["As the client it needs `-host HOST`."]),
        "two-dashes": ([41], ["It takes its flags with two dashes."]),
        "positional": (
            [41],
            ["server it takes `MODE PORT MAP`", "client it takes `MODE PORT MAP`"],
        ),
        "one-line-map no-newline-in-map": ([42], ["one line of 100"]),
        "always-needs-address one-line-map typed": (
            [41, 42, 43],
            ["In both roles it needs `-address HOST`.", "one line of 100", "to be typed"],
        ),
    }
    subjects = {switches: subject("p2p", switches, patience=2) for switches in departures}
    for switches, report in (await check_all("p2p", subjects, [1, 2, 12, 41, 42, 43])).items():
        cases, notes = departures[switches]
        assert numbers(report, "fail", "warn", "skip") == cases, unpassed(report)
        assert all(part in note for part, note in zip(notes, report.notes, strict=True))


async def test_a_departure_that_the_user_allows_does_not_count():
    program = subject("p2p", "one-line-map", map_form="line", roles=("server",))
    report = await check_one("p2p", program, [1, 2, 42])
    assert ([case.excused for case in report.cases], report.score) == ([False, True, True], 100)


async def test_a_silent_program_has_its_output_and_the_likely_cause_shown():
    program = subject("p2p", "typed", type_shots=False, roles=("server",), patience=2)
    (case,) = (await check_one("p2p", program, [1])).cases
    assert "waits for something to be typed" in case.finding.hint
    assert (case.transcript[-1].who, case.transcript[-1].text) == ("stdout", "Strzał: ")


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
