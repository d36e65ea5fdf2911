import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.check.subjects import check_all, subject
from trio_arena.check.results import VERDICTS, CaseResult, Report

CASES = st.builds(
    CaseResult,
    id=st.just("x"),
    title=st.just(""),
    verdict=st.sampled_from(VERDICTS),
    advice=st.booleans(),
    weight=st.sampled_from([0.0, 0.1, 1.0, 1000.0]),
)


def score(*cases):
    return Report(protocol="p2p", subject="", cases=cases).score


def case(verdict, **fields):
    return CaseResult(id="x", title="", verdict=verdict, **fields)


@pytest.mark.parametrize(
    ("other", "due"),
    [
        (case("warn"), 100),
        (case("fail", weight=3), 25),
        (case("skip"), 50),
        (case("skip", excused=True), 100),
        (case("warn", advice=True, weight=0), 100),
        (case("warn", advice=True, weight=1), 50),
        (case("fail", weight=0.0001), 99.9),
    ],
)
def test_what_a_case_earns_beside_one_that_passes(other, due):
    assert score(case("pass"), other) == due


def test_there_is_no_score_when_nothing_was_judged():
    assert score(case("skip", excused=True)) is None


@given(CASES, st.lists(CASES), st.sampled_from(["fail", "skip"]))
def test_a_worse_verdict_never_raises_the_score(first, others, worse):
    cases = [case("pass"), *others]
    assert 0 <= score(attrs.evolve(first, verdict=worse), *cases) <= score(first, *cases) <= 100


@pytest.mark.parametrize(
    ("fault", "another", "cases"),
    [
        ("never-sinks", "no-client", [4, 6, 9, 12]),
        ("ignores-garbage", "early-resend", [26]),
        ("cell-after-last", "never-surrenders", [18]),
        ("one-line-map", "ignores-map", [42]),
    ],
)
async def test_one_fault_does_not_hide_another(fault, another, cases):
    subjects = {"one": subject("p2p", fault), "both": subject("p2p", f"{fault} {another}")}
    reports = await check_all("p2p", subjects, cases)
    assert reports["both"].score == 0
    assert reports["one"].count("fail") == 1
