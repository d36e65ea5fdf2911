from collections import Counter
from itertools import combinations, permutations
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from trio_arena.ranking.pairing import (
    Round,
    double_round_robin,
    most_swiss_rounds,
    round_robin,
    swiss_round,
    usual_swiss_rounds,
)

SIZES = range(2, 65)


def games_of(rounds):
    return [game for each in rounds for game in each.games]


def widest_colour_gap(rounds):
    gaps = Counter(white for white, _ in games_of(rounds))
    gaps.subtract(black for _, black in games_of(rounds))
    return max(map(abs, gaps.values()))


def assert_everyone_appears_once_a_round(rounds, players):
    for each in rounds:
        present = [player for game in each.games for player in game]
        present += [] if each.bye is None else [each.bye]
        assert sorted(present) == list(players)


def play_swiss(size, count, dice):
    players, rounds = range(size), []
    points = dict.fromkeys(players, 0)
    for _ in range(count):
        rounds.append(latest := swiss_round(players, rounds, points))
        for white, black in latest.games:
            gains = dice.choice([(3, 0), (0, 3), (1, 1), (0, 0)])
            points[white] += gains[0]
            points[black] += gains[1]
        if latest.bye is not None:
            points[latest.bye] += 3
    return rounds


def assert_swiss_rules_hold(rounds, size):
    assert_everyone_appears_once_a_round(rounds, range(size))
    assert len(set(map(frozenset, games_of(rounds)))) == len(rounds) * (size // 2)
    assert len({each.bye for each in rounds} - {None}) == len(rounds) * (size % 2)
    assert widest_colour_gap(rounds) <= 2


def test_round_robin_pairs_everyone_once_with_even_colours():
    for size in SIZES:
        rounds = round_robin(range(size))
        assert_everyone_appears_once_a_round(rounds, range(size))
        met = sorted(tuple(sorted(game)) for game in games_of(rounds))
        assert met == list(combinations(range(size), 2))
        assert widest_colour_gap(rounds) <= 1


def test_double_round_robin_pairs_everyone_once_with_each_colour():
    for size in SIZES:
        rounds = double_round_robin(range(size))
        assert_everyone_appears_once_a_round(rounds, range(size))
        assert sorted(games_of(rounds)) == list(permutations(range(size), 2))


def test_the_first_to_join_opens_as_white():
    assert games_of(round_robin("ab")) == [("a", "b")]
    assert games_of(round_robin("abc")) == [("a", "b"), ("c", "a"), ("b", "c")]


def test_swiss_rules_hold_for_every_number_of_players():
    for size in SIZES:
        assert_swiss_rules_hold(play_swiss(size, min(2, size - 1), Random(size)), size)


@settings(max_examples=30)
@given(size=st.integers(2, 20), seed=st.integers(0, 1000))
@example(size=63, seed=1)
def test_swiss_rules_hold_to_the_last_round_allowed(size, seed):
    assert_swiss_rules_hold(play_swiss(size, most_swiss_rounds(size), Random(seed)), size)


def test_swiss_pairs_like_scores_and_swaps_colours():
    first = Round((("a", "b"), ("c", "d")))
    second = swiss_round("abcd", [first], {"a": 3, "b": 0, "c": 0, "d": 3})
    assert second == Round((("d", "a"), ("b", "c")))


def test_swiss_bye_goes_to_the_lowest_score_that_has_had_none():
    first = Round((("a", "b"), ("c", "d")), bye="e")
    assert swiss_round("abcde", [first], {"a": 3, "b": 1, "c": 3, "d": 2, "e": 0}).bye == "b"


def test_swiss_refuses_a_round_that_might_need_a_rematch():
    with pytest.raises(ValueError, match="4 players can play at most 2 Swiss rounds"):
        play_swiss(4, 3, Random(0))


def test_the_usual_number_of_swiss_rounds_is_always_allowed():
    assert [usual_swiss_rounds(size) for size in (2, 3, 8, 9, 64)] == [1, 2, 3, 4, 6]
    assert all(usual_swiss_rounds(size) <= most_swiss_rounds(size) for size in SIZES)
