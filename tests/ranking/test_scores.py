"""The statistics, checked by seeded simulation. Each bound leaves room for sampling error."""

import math
from functools import cache
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.ranking.scores import Rotations, Sprt, elo_of, score_of


def pairs_of(points):
    pairs = Rotations()
    for each in points:
        pairs.add(each)
    return pairs


def game(dice, number, score, draws=0.0, first_move=0.0):
    """One game's points for a bot that expects `score`, more or less by its seat."""
    wins = score - draws / 2 + (-first_move if number % 2 else first_move)
    roll = dice.random()
    return 1 if roll < wins else 0.5 if roll < wins + draws else 0


def in_one_order(points):
    """The games with their rotations sorted, so that like samples are worked out only once."""
    sums = sorted(map(sum, zip(points[::2], points[1::2], strict=False)))
    return (*(total / 2 for total in sums for _ in range(2)), *points[2 * len(sums) :])


def test_elo_follows_the_logistic_curve():
    assert elo_of(10 / 11) == pytest.approx(400)
    assert score_of(-400) == pytest.approx(1 / 11)
    assert (elo_of(0), elo_of(0.5), elo_of(1)) == (-math.inf, 0, math.inf)


@given(st.lists(st.sampled_from([0, 0.5, 1]), min_size=1, max_size=40))
def test_the_interval_holds_the_score_and_mirrors_for_the_opponent(points):
    pairs = pairs_of(points)
    low, high = pairs.interval()
    assert pairs.score == pytest.approx(sum(points) / len(points))
    assert 0 <= low <= pairs.score <= high <= 1
    assert low < high
    mirrored = pairs_of(1 - each for each in points).interval()
    assert mirrored == pytest.approx((1 - high, 1 - low), abs=1e-6)


def test_a_large_sample_gives_the_textbook_interval():
    low, high = pairs_of([1, 1, 1, 0, 0, 1, 0, 0] * 1250).interval()
    assert (0.5 - low, high - 0.5) == pytest.approx([1.96 * 0.5 / 100] * 2, rel=0.01)


@pytest.mark.parametrize(
    ("games", "score", "draws", "first_move"),
    [(40, 0.5, 0, 0), (61, 0.6, 0.3, 0), (200, 0.95, 0, 0), (60, 0.5, 0.13, 0.3)],
)
def test_the_interval_covers_the_truth_19_times_in_20(games, score, draws, first_move):
    dice, trials, covered = Random(1), 600, 0
    interval = cache(lambda points: pairs_of(points).interval())
    for _ in range(trials):
        low, high = interval(
            in_one_order([game(dice, n, score, draws, first_move) for n in range(games)])
        )
        covered += low <= score <= high
    assert 0.925 <= covered / trials <= 0.975


@pytest.mark.parametrize("true_elo", [0, 80])
@pytest.mark.parametrize(("draws", "first_move"), [(0, 0), (0.3, 0.2)])
def test_the_sprt_errs_at_most_one_time_in_20(true_elo, draws, first_move):
    dice, sprt, trials, wrong = Random(2), Sprt(0, 80), 400, 0
    for _ in range(trials):
        pairs = Rotations()
        while (accepted := sprt.accepted(pairs)) is None:
            pairs.add(game(dice, pairs.games, score_of(true_elo), draws, first_move))
        wrong += accepted != true_elo
    assert 0.015 <= wrong / trials <= 0.07


@pytest.mark.parametrize(("points", "accepted"), [(0.5, 0), (1, 20), (0, 0)])
def test_the_sprt_ends_when_every_game_has_one_result(points, accepted):
    assert Sprt(0, 20).accepted(pairs_of([points] * 10)) is None
    assert Sprt(0, 20).accepted(pairs_of([points] * 200)) == accepted
