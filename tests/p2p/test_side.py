import pytest

from tests.p2p.scripted import EXAMPLE, MAPS, SHIP_CELLS
from trio_arena.games.battleships.rules import P2P
from trio_arena.p2p import wire
from trio_arena.p2p.side import Side

cell = P2P.parse_cell


def exchange(names):
    """Two sides on the example map, after the first has fired at `names` and the other at water."""
    shooter, owner = Side(EXAMPLE), Side(EXAMPLE)
    for name in names:
        owner.receive(shooter.fire(cell(name)))
        shooter.receive(wire.Surrender() if owner.won is False else owner.fire(cell("J10")))
    return shooter, owner


def told(answers):
    side = Side(EXAMPLE)
    for answer in answers.split():
        name, outcome = answer.split(":")
        side.fire(cell(name))
        side.receive(wire.Surrender() if outcome == "last" else wire.Reply(outcome, cell("J10")))
    return side


def test_a_loser_sees_hits_misses_and_the_water_around_each_wreck():
    shooter, owner = exchange(["A1", "C1", "A2", "H2", "G5"])
    assert shooter.report()[:12] == [
        "Przegrana",
        *["..#.??...?", "#...??.#.?", "??????...?", "??????????", "??????#???"],
        *["??????????"] * 5,
        "",
    ]
    assert owner.report()[12:17] == [
        "~.@.......",
        "@......@..",
        "#..#......",
        "..##......",
        "......@#..",
    ]


def test_a_winner_sees_the_whole_map():
    shooter, _ = exchange(["A1", *SHIP_CELLS])
    assert shooter.report()[:11] == ["Wygrana", *(MAPS / "example.txt").read_text().split()]
    assert len(shooter.report()) == 22


def test_true_answers_never_look_impossible():
    names = ["A1", "C1", "C1", "A2", "A2", *reversed(SHIP_CELLS[1:])]
    assert not any(exchange(names[:count])[0].contradiction() for count in range(len(names) + 1))


@pytest.mark.parametrize(
    ("answers", "found"),
    [
        ("A1:miss A1:hit", "A1 was both a hit and a miss"),
        ("A1:sunk B2:hit", "ships at A1 and B2 touch"),
        ("A1:hit A2:miss B1:miss", "the ship at A1 should have sunk"),
        ("A1:hit A2:hit A3:hit A4:hit", "the ship at A1 should have sunk"),
        ("A1:sunk A3:sunk A5:sunk A7:sunk A9:sunk", "too many ships of length 1 have sunk"),
        ("A1:hit A2:last", "it surrendered after 2 hits and 1 sinkings"),
    ],
)
def test_impossible_answers_are_named(answers, found):
    assert told(answers).contradiction() == found


def test_a_cell_is_barred_only_if_the_whole_line_would_repeat():
    side = Side(EXAMPLE)
    barred = [side.barred]
    for theirs in ["J10", "I10", "A2"]:
        side.fire(cell("E5"))
        side.receive(wire.Reply("miss", cell(theirs)))
        barred.append(side.barred)
    assert barred == [None, None, cell("E5"), None]
