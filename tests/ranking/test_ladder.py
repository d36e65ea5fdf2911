"""The ladder's pairing, on simulated games."""

from random import Random
from statistics import fmean

from scripts import simulate_ladder as simulation
from trio_arena.engine.game import Result
from trio_arena.ranking.field import Field
from trio_arena.ranking.ladder import PAIR_GAMES, next_tables


def tables_for(field, count=4):
    return next_tables(field, field.estimates(), count=count, games=2, rng=Random(1))


def test_half_the_games_rank_as_well_as_a_round_robin_and_a_new_version_is_soon_known():
    gains, needed = [], []
    for seed in range(3):
        strengths = simulation.draw_field(60, rng := Random(seed))
        whole, ladder = simulation.round_robin(strengths, rng), Field(strengths)
        results = simulation.climb(ladder, strengths, whole.board.games_played / 2, rng)
        ours, theirs = (simulation.rank_correlation(each, strengths) for each in (ladder, whole))
        gains.append(ours - theirs)
        results += simulation.climb(ladder, strengths, float("inf"), rng)
        needed.append(simulation.games_to_narrow(strengths, results, rng) or 1000)
    assert fmean(gains) >= 0
    assert sorted(needed)[1] <= 300


def test_the_seed_settles_ties_however_the_processor_rounds():
    def chosen(rounding):
        estimates = {name: (1500 + rounding.gauss(0, 1e-9), None, None) for name in names}
        return next_tables(field, estimates, count=20, games=2, rng=Random(1))

    names = [f"bot{n}" for n in range(12)]
    for seats in (2, 4):
        field = Field(names, seats=seats)
        assert chosen(Random(1)) == chosen(Random(2))


def test_a_new_version_plays_first_against_those_near_it():
    strengths = {f"bot{n}": 100 * n for n in range(10)}
    results = simulation.climb(Field(strengths), strengths, float("inf"), Random(1))
    field = Field([*strengths, "new"])
    for result in (*results, ("new", "bot8", 10, 10)):
        simulation.add(field, *result)
    tables = tables_for(field)
    assert [table.count("new") for table in tables] == [1] * 4
    assert {name for table in tables for name in table} <= {"new", "bot6", "bot7", "bot8", "bot9"}


def test_it_rests_alone_when_the_order_is_plain_and_when_two_are_level():
    assert tables_for(Field(["ann"])) == []
    for wins, losses in ((30, 0), (PAIR_GAMES // 2, PAIR_GAMES // 2)):
        field = Field(["ann", "bob"])
        assert tables_for(field)
        simulation.add(field, "ann", "bob", wins, losses)
        assert tables_for(field) == []


def test_a_pair_whose_games_are_aborted_is_not_chosen_for_ever():
    for by_score in (False, True):
        field = Field("abc", by_score=by_score)
        field.add([("ab", Result(None, aborted=True))], PAIR_GAMES)
        assert set(map(frozenset, tables_for(field, 20))) == {frozenset("ac"), frozenset("bc")}


def test_scores_need_all_to_meet_all_and_more_seats_are_filled():
    assert len(set(map(frozenset, tables_for(Field("abcd", by_score=True), 6)))) == 6
    assert {len(set(table)) for table in tables_for(Field("abcdef", seats=4))} == {4}
    assert {(len(t), len(set(t))) for t in tables_for(Field("ab", seats=3))} == {(3, 2)}
