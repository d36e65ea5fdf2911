"""Whatever befalls the host, a term keeps its hand-ins and ends with the same table and marks."""

import pytest

from tests.contest.bad_terms import NO_FAULTS, Term
from tests.contest.hosting import needs_sandbox

pytestmark = needs_sandbox


@pytest.fixture
def play(processes, tmp_path_factory):
    def play(faults=None, **draw):
        return Term(processes, tmp_path_factory.mktemp("term"), **draw).play(faults)

    return play


def test_the_hosts_faults_change_nothing(play):
    term = play(seed=1)
    assert [
        (row["name"], row["mark"], row["vs house"], row["note"].count("forfeit"))
        for row in term["marks"]
    ] == [
        ("ann", 10, 1, 0),
        ("bob", 0, 0, 0),
    ]
    names = [each["name"] for each in term["standings"]]
    ann, bob, house = map(names.index, ("ann", "bob", "house"))
    assert [
        term["cross_table"][one][other]["wins"] for one, other in ((ann, house), (house, bob))
    ] == [2, 2]
    assert not any(each["forfeits"] for each in term["standings"])
    assert (term["games_played"], term["dropped"]) == (12, [])


@pytest.mark.parametrize(
    ("fault", "bug", "noticed"),
    [
        ("full_disk", "acknowledges_what_it_did_not_store", "a hand-in was lost"),
        ("missing_runtime", "blames_the_student_for_a_failed_trial", "a sound hand-in failed"),
    ],
)
def test_a_host_with_a_bug_is_noticed(play, fault, bug, noticed):
    with pytest.raises(AssertionError, match=noticed):
        play([fault, *NO_FAULTS[1:]], bug=bug)
