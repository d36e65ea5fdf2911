from itertools import product

import attrs
import pytest

from tests.games.battleships.play import answers, every_rule_set, finished_game
from trio_arena.games.battleships.board import Board, Shot
from trio_arena.games.battleships.bots import belief, tuning
from trio_arena.games.battleships.bots.belief import explain
from trio_arena.games.battleships.bots.chart import read_chart
from trio_arena.games.battleships.bots.evidence import gather
from trio_arena.games.battleships.bots.tables import table_for
from trio_arena.games.battleships.grid import CELLS, bits, mask
from trio_arena.games.battleships.rules import CLASSIC, P2P, ROOMS


@pytest.fixture
def no_limits(monkeypatch):
    for limit in ("EXPLANATIONS_KEPT", "WIDE_SEARCH", "NARROW_SEARCH"):
        monkeypatch.setattr(tuning, limit, 100_000)
    for rules, tuned in tuning.TUNINGS.items():
        monkeypatch.setitem(tuning.TUNINGS, rules, attrs.evolve(tuned, branching=100_000))


def beliefs(rules, shots):
    """The belief after each shot, each one taken from the last."""
    held = explain(gather(rules, ()))
    for shot in shots:
        held = held.given(held.evidence.after(shot))
        yield held


def would_answer_alike(rules, placement, shots):
    """Whether a ship there would have given the answers, worked out the slow way."""
    intact = set(placement.cells)
    for shot in shots:
        if shot.cell in intact:
            intact.remove(shot.cell)
            if shot.result != ("hit" if intact else "sunk"):
                return False
            if shot.length not in (None, len(placement.cells)):
                return False
        elif shot.result != "miss" and placement.claim >> shot.cell.number & 1:
            return False
    return True


@every_rule_set
def test_ships_are_compatible_when_neither_claims_a_cell_of_the_other(rules):
    table = table_for(rules)
    for (i, one), (j, other) in product(
        list(enumerate(table.placements))[::41], enumerate(table.placements)
    ):
        assert table.compatible[i] >> j & 1 == (not one.claim & other.mask)


@every_rule_set
def test_the_legal_ships_are_exactly_those_that_would_have_answered_alike(rules):
    table = table_for(rules)
    for seed, count in enumerate([10, 30, 100]):
        shots = finished_game(rules, "density", seed).shots[:count]
        alike = [i for i, p in enumerate(table.placements) if would_answer_alike(rules, p, shots)]
        assert bits(gather(rules, shots).legal) == alike


@pytest.mark.parametrize("rules", [P2P, CLASSIC], ids=["p2p", "classic"])
def test_the_truth_is_always_among_the_explanations(rules, no_limits):
    for seed in range(5):
        board = finished_game(rules, "density", seed)
        for held in beliefs(rules, board.shots):
            found = [mask(ship) for ship in board.ships if mask(ship) & held.evidence.hits]
            assert sum(found) in {explanation.covered for explanation in held.weights}


@every_rule_set
def test_shot_by_shot_and_afresh_agree_when_nothing_is_dropped(rules, no_limits):
    for held in beliefs(rules, finished_game(rules, "best", 2).shots[:25]):
        assert held.weights == pytest.approx(explain(held.evidence).weights)


def test_a_dropped_explanation_is_found_again(monkeypatch):
    monkeypatch.setattr(tuning, "EXPLANATIONS_KEPT", 1)
    board = finished_game(CLASSIC, "density", 0)
    held = list(beliefs(CLASSIC, board.shots))
    assert all(len(each.weights) == 1 for each in held)
    assert [e.covered for e in held[-1].weights] == [sum(map(mask, board.ships))]


def test_a_sinking_that_tells_no_length_is_read_both_ways():
    held = explain(gather(ROOMS, answers("xx#o", ".ooo")))
    assert {bool(explanation.wounded) for explanation in held.weights} == {True, False}


def test_the_order_of_the_answers_tells_which_ship_sank():
    # Had the ship been the two cells on the right, the second shot would have sunk it.
    shots = [Shot(0, 2, "hit"), Shot(0, 1, "hit"), *answers("...o", "ooo"), Shot(0, 0, "sunk")]
    evidence = gather(ROOMS, shots)
    assert [e.unfound.count(3) for e in explain(evidence).weights] == [2]
    assert read_chart(evidence).afloat == (5, 4, 4, 3, 3, 2, 2, 2, 2)


def test_the_chart_passes_over_a_reading_that_leaves_a_hit_without_a_ship():
    board = Board(ROOMS, finished_game(ROOMS, "density", 0).ships)
    for shot in finished_game(ROOMS, "density", 0).shots[:-1]:
        board.shoot(shot.cell)
        assert read_chart(gather(ROOMS, board.shots)).holds_together()


@every_rule_set
def test_impossible_answers_have_no_explanation(rules):
    assert not explain(gather(rules, answers("xo", "o."))).weights


def test_a_search_of_tangled_hits_stops_widening_at_the_step_limit(monkeypatch):
    sizes, cover = [], belief._cover

    def counting_cover(ways, number, evidence):
        sizes.append(len(ways))
        return cover(ways, number, evidence)

    monkeypatch.setattr(belief, "_cover", counting_cover)
    explain(gather(ROOMS, [Shot(*cell, "hit") for cell in CELLS[11::9]]))
    assert max(sizes) == tuning.WIDE_SEARCH
    assert sizes[-1] == tuning.NARROW_SEARCH


def test_scattered_hits_on_ships_that_bend_branch_within_the_limit():
    held = explain(gather(P2P, answers("", "", "", "...x...x")))
    on_first_hit = held.evidence.table.covering[33]
    first_ships = {ship for e in held.weights for ship in e.wounded if on_first_hit >> ship & 1}
    assert 0 < len(first_ships) <= tuning.TUNINGS[P2P].branching
