import math
from itertools import combinations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.engine.game import Result
from trio_arena.ranking.ratings import AVERAGE, fit_elo
from trio_arena.ranking.scores import score_of
from trio_arena.ranking.standings import Points, Scoreboard


def rate(names, games):
    board = Scoreboard(names, Points())
    for first, second, winner in games:
        board.add(first, second, Result(winner))
    return fit_elo(board.pair_points())


def test_three_wins_in_four_are_191_elo():
    ratings = rate("ab", [("a", "b", 0), ("a", "b", 0), ("a", "b", None), ("a", "b", None)] * 1000)
    assert ratings["a"][0] - ratings["b"][0] == pytest.approx(190.8, abs=0.5)


def test_bots_that_never_met_are_compared_through_those_they_did():
    games = [(a, b, n % 4 == 0) for a, b in ("ab", "bc") for n in range(2000)]
    ratings = rate("abc", games)
    assert ratings["a"][0] - ratings["c"][0] == pytest.approx(2 * 190.8, abs=2)


def test_a_bot_without_games_has_no_rating():
    assert set(rate("abc", [("a", "b", 0)])) == {"a", "b"}
    assert rate("ab", []) == {}


@given(
    st.lists(
        st.tuples(st.permutations("abcde"), st.sampled_from([0, 1, None]), st.integers(1, 2000)),
        min_size=1,
        max_size=6,
    )
)
def test_any_results_give_finite_ratings_around_the_average(series):
    ratings = rate("abcde", [(a, b, w) for (a, b, *_), w, count in series for _ in range(count)])
    assert all(-math.inf < low < elo < high < math.inf for elo, low, high in ratings.values())
    assert sum(elo for elo, _, _ in ratings.values()) / len(ratings) == pytest.approx(
        AVERAGE, abs=0.1
    )


def test_the_intervals_cover_the_truth_19_times_in_20():
    dice, truth = Random(3), dict(zip("abcde", (-250, -80, 0, 130, 200), strict=True))
    covered = []
    for _ in range(200):
        games = [
            (a, b, int(dice.random() > score_of(truth[a] - truth[b])))
            for a, b in combinations(truth, 2)
            for _ in range(20)
        ]
        for name, (_, low, high) in rate(truth, games).items():
            covered.append(low <= AVERAGE + truth[name] <= high)
    assert 0.93 <= sum(covered) / len(covered) <= 0.975
