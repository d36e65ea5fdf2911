import subprocess
import sys
from collections import Counter
from itertools import combinations
from random import Random
from statistics import fmean

import pytest

from trio_arena.engine.game import Result
from trio_arena.ranking.field import Field
from trio_arena.ranking.means import Mean
from trio_arena.ranking.repeats import Repeats
from trio_arena.ranking.scores import Sprt
from trio_arena.ranking.seating import balanced_tables


@pytest.mark.parametrize(("size", "seats"), [(2, 3), (3, 8), (4, 4), (6, 3), (12, 4), (60, 6)])
def test_everyone_sits_equally_often_and_all_pairs_meet(size, seats):
    tables = balanced_tables([str(n) for n in range(size)], seats)
    assert {len(table) for table in tables} == {seats}
    assert len(set(Counter(name for table in tables for name in table).values())) == 1
    met = Counter(pair for table in tables for pair in combinations(sorted(set(table)), 2))
    assert len(met) == size * (size - 1) // 2
    assert max(met.values()) <= 3 * min(met.values())


def test_the_intervals_of_four_seats_cover_the_truth_19_times_in_20():
    dice, covered = Random(1), []
    for _ in range(100):
        field = Field("abcde", seats=4)
        for table in balanced_tables("abcde", 4) * 6:
            field.add([(table, Result.from_scores(dice.random() for _ in table))])
        covered += [low <= 1500 <= high for _, low, high in field.estimates().values()]
    assert 0.92 <= fmean(covered) <= 0.98


def test_mean_scores_are_the_plain_means_where_all_have_met_equally():
    dice, field, scores = Random(1), Field("abcde", seats=3, by_score=True), {}
    for table in balanced_tables("abcde", 3) * 2:
        result = Result.from_scores(dice.randint(0, 50) for _ in table)
        field.add([(table, result)])
        for name, score in zip(table, result.scores, strict=True):
            scores.setdefault(name, []).append(score)
    fitted = {name: estimate[0] for name, estimate in field.estimates().items()}
    assert fitted == pytest.approx({name: fmean(own) for name, own in scores.items()}, abs=1e-3)


def test_mean_scores_allow_for_the_strength_of_opponents():
    field = Field("abc", by_score=True)
    field.add([("ab", Result.from_scores([1, -1]))], count=10)
    field.add([("bc", Result.from_scores([5, -5]))], count=30)
    assert [field.estimates()[name][0] for name in "abc"] == [3.5, 2, -5.5]


def test_a_means_interval_and_test_are_wrong_about_one_time_in_20():
    dice, covered, wrong = Random(1), [], []
    for _ in range(400):
        mean, sprt = Mean(), Sprt(0, 0.5)
        while (accepted := sprt.accepted(mean)) is None:
            mean.add(dice.gauss(0, 2))
            if mean.count == 8:
                covered.append(abs(mean.value) < mean.margin())
        wrong.append(accepted == 0.5)
    assert 0.92 <= fmean(covered) <= 0.98
    assert fmean(wrong) <= 0.07


@pytest.mark.parametrize(
    ("distinct", "games", "moves", "too_few"),
    [
        (2, 200, 7, True),  # no dice
        (7, 200, 60, True),  # no dice, but searching by the clock
        (2, 2, 60, False),
        (6, 200, 2, False),  # dice, in rock-paper-scissors
        (40, 100_000, 7, False),
    ],
)
def test_games_are_too_few_only_if_dice_would_have_made_more(distinct, games, moves, too_few):
    repeats = Repeats(seats=2)
    for number in range(games):
        repeats.add(number % distinct, moves)
    assert (repeats.distinct, repeats.too_few) == (distinct, too_few)


def test_numpy_is_imported_only_to_fit_and_starts_no_threads():
    code = """
import os, sys, psutil, trio_arena.cli.commands.league
from trio_arena.ranking.field import Field
early, before = "numpy" in sys.modules, (psutil.Process().num_threads(), dict(os.environ))
Field("ab").estimates()
print(early, before == (psutil.Process().num_threads(), dict(os.environ)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False True\n"
