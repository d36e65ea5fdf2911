import pytest

from trio_arena.check.cases import UnknownCase
from trio_arena.check.suites import SUITES


@pytest.mark.parametrize(
    ("wanted", "numbers"),
    [(["1-3"], [1, 2, 3]), (["p2p-09 - P2P-10", "2"], [2, 9, 10]), (["8, 2-1"], [1, 2, 8])],
)
def test_cases_are_chosen_by_ranges_and_lists(wanted, numbers):
    assert [case.number for case in SUITES["p2p"].select(wanted)] == numbers


@pytest.mark.parametrize("wanted", ["1-99", "3-", "1,,2", "1-2-3", ""])
def test_a_range_needs_a_case_at_each_end(wanted):
    with pytest.raises(UnknownCase):
        SUITES["p2p"].select([wanted])
