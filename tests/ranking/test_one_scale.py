"""Ratings that are fixed by baselines, fields too large to write out, and beating a baseline."""

from itertools import combinations
from random import Random

import pytest

from scripts.simulate_ladder import add, play
from trio_arena.engine.game import Result
from trio_arena.ranking import matrices
from trio_arena.ranking.baselines import BEATEN, NOT_BEATEN, TOO_CLOSE, Duel, Pass
from trio_arena.ranking.field import Field


def test_a_rating_does_not_fall_because_others_improve():
    dice, strengths = Random(1), {"easy": 0, "hard": 900, "ann": 150, "starter": -300}
    fields = [Field(strengths, anchors=anchors) for anchors in (["hard", "easy"], [])]

    def meet(pairs):
        for pair in pairs:
            result = play(strengths, *pair, 100, dice)
            for field in fields:
                field.board.enter(pair[0])
                add(field, *pair, *result)
        return [field.estimates()["ann"][0] for field in fields]

    fixed, floating = meet(combinations(list(strengths), 2))
    better = {f"better {n}": 500 + 20 * n for n in range(20)}
    strengths |= better
    later = meet((name, other) for name in better for other in ("easy", "hard", "ann"))
    assert (fixed, later[0]) == (pytest.approx(1650, abs=40), pytest.approx(1650, abs=40))
    assert later[1] < floating - 300


def test_a_mean_score_is_against_the_baselines():
    field = Field(["easy", "ann", "bob"], by_score=True, anchors=["easy"])
    field.add([(("ann", "easy"), Result.from_scores([1, -1]))], count=10)
    assert field.estimates()["ann"][0] == 1
    field.add([(("bob", "ann"), Result.from_scores([5, -5]))], count=10)
    assert [field.estimates()[name][0] for name in ("easy", "ann", "bob")] == [0, 1, 6]


def fitted(size, by_score=False):
    names = [str(number) for number in range(size)]
    dice, field = Random(1), Field(names, by_score=by_score)
    for place, name in enumerate(names):  # each meets those near it, as on a ladder
        for other in dice.sample(names[max(place - 40, 0) : place + 40], 6):
            for _ in range(3 if other != name else 0):
                lead = dice.gauss(place - int(other), 100)
                field.add([((name, other), Result.from_scores([lead, -lead]))], count=4)
    return field.estimates()


def test_intervals_past_1000_versions_are_as_narrow_as_the_manual_says(monkeypatch):
    approximate = fitted(1200)
    monkeypatch.setattr(matrices, "MOST_WRITTEN_OUT", 1200)
    for name, (value, low, _) in fitted(1200).items():
        assert 0.75 < (approximate[name][0] - approximate[name][1]) / (value - low) <= 1


@pytest.mark.parametrize("by_score", [False, True])
def test_a_large_field_is_fitted_as_a_small_one_is(monkeypatch, by_score):
    exact = fitted(400, by_score)
    monkeypatch.setattr(matrices, "MOST_WRITTEN_OUT", 100)
    monkeypatch.setattr(matrices, "_GROUPS", 25)
    for name, (value, low, _) in fitted(400, by_score).items():
        assert value == pytest.approx(exact[name][0], abs=0.11)
        assert value - low == pytest.approx(exact[name][0] - exact[name][1], rel=0.15)


def duel_of(wins, losses, draws=0):
    """Each count is of rotations, in both of whose games the bot did so."""
    duel = Duel(2, by_score=False)
    for winners, times in (((0, 1), wins), ((1, 0), losses), ((None, None), draws)):
        duel.add([Result(winner) for winner in winners], times=times)
    return duel.score()


@pytest.mark.parametrize(
    ("rotations", "is_met", "outlook"),
    [
        ((30, 20), True, TOO_CLOSE),
        ((10, 0, 40), True, TOO_CLOSE),
        ((29, 20, 1), False, TOO_CLOSE),
        ((45, 5), True, BEATEN),
        ((0, 0, 50), False, NOT_BEATEN),
        ((1, 0), True, TOO_CLOSE),
    ],
)
def test_exactly_the_pass_score_beats_a_baseline(rotations, is_met, outlook):
    score = duel_of(*rotations)
    assert (Pass(0.6).is_met(score), Pass(0.6).outlook(score)) == (is_met, outlook)


@pytest.mark.parametrize(
    ("leads", "outlook"),
    [
        ([1, 2, 1, 2, 1], BEATEN),
        ([9, -5, 4, -3, 1], TOO_CLOSE),
        ([0] * 5, NOT_BEATEN),
        ([9], TOO_CLOSE),
    ],
)
def test_a_lead_in_score_must_be_sure(leads, outlook):
    duel = Duel(2, by_score=True)
    for lead in leads:
        duel.add([Result.from_scores([0, lead]), Result.from_scores([lead, 0])], first_seat=1)
    assert Pass(None).outlook(duel.score()) == outlook
    assert Pass(None).is_met(duel.score()) == (outlook == BEATEN)


def test_an_aborted_game_counts_for_nobody_and_a_forfeit_is_its_seats():
    duel = Duel(2, by_score=False)
    duel.add([Result(None, aborted=True)] * 2)
    assert (duel.played, duel.score()) == (2, None)
    duel.add([Result(None, aborted=True), Result(1, forfeited=(0,))], times=3)
    score = duel.score()
    assert (score.score, score.games, score.forfeits, score.baseline_forfeits) == (1, 3, 0, 3)
