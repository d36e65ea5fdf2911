import pytest

from tests.games.battleships.play import aim, answers, every_rule_set, finished_game, started
from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.bots.heat import heat_map
from trio_arena.games.battleships.grid import CELLS
from trio_arena.games.battleships.rules import P2P


@every_rule_set
def test_the_hottest_cell_is_where_best_shoots_and_shot_cells_are_cold(rules):
    game = finished_game(rules, "best", 0).shots
    for count in range(0, len(game), 6):
        shots = game[:count]
        heat = heat_map(rules, shots)
        assert len(heat) == len(CELLS)
        assert 0 <= min(heat) < max(heat) == 1
        assert not any(heat[shot.cell.number] for shot in shots)
        assert heat[aim(started(rules, "best"), shots).number] == pytest.approx(1)


@every_rule_set
def test_a_finished_game_is_cold_all_over(rules):
    assert heat_map(rules, finished_game(rules, "best", 0).shots) == [0] * len(CELLS)


def test_water_that_can_hold_no_ship_is_cold():
    heat = heat_map(P2P, answers("#"))
    assert [number for number, value in enumerate(heat) if not value] == [0, 1, 10, 11]


@every_rule_set
def test_impossible_answers_still_give_a_map(rules):
    assert heat_map(rules, [Shot(*cell, "miss") for cell in CELLS[:-1]]) == [0] * 99 + [1]
    assert heat_map(rules, [Shot(*cell, "hit") for cell in CELLS]) == [0] * 100
