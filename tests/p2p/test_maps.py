from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.p2p.scripted import EXAMPLE, MAPS
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import P2P
from trio_arena.p2p.maps import BadMap, draw, fleet_marks, load_map, parse_map

ROWS = (MAPS / "example.txt").read_text().split()
fleets = st.integers(0, 10**6).map(lambda seed: random_fleet(P2P, Random(seed)))


def changed(index, *rows):
    return "\n".join([*ROWS[:index], *rows, *ROWS[index + 1 :]])


@st.composite
def saved(draw_from, rows):
    """The rows as someone might have typed and saved them."""

    def pick(*choices):
        return draw_from(st.sampled_from(choices))

    gap, label = pick("", " ", "\t", " | "), pick("", "{} ", "{:2}|", "{}. ", "{}: ", "{}")
    lines = [label.format(n) + gap.join(row) for n, row in enumerate(rows, 1)]
    lines = pick(lines, ["".join(rows)], [gap.join("ABCDEFGHIJ"), *lines])
    title = pick([], ["Moja mapa żółta"], ["# map no. 1"], ["#### 2 ####"], ["#" * 30], ["10x10"])
    before, after, ending = pick("", "  ", "\t"), pick("", "  "), pick("\n", "\r\n", "\r", "\n\n")
    text = ending.join(before + line + after for line in [*title, *lines]) + pick("", ending)
    mark, encoding = pick(
        ("", "utf-8"), ("", "cp1250"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))
    )
    return (mark + text).encode(encoding)


@given(fleets, st.data())
def test_a_fleet_survives_any_way_of_saving_it(fleet, data):
    assert sorted(parse_map(data.draw(saved(draw(fleet_marks(fleet)))))) == sorted(fleet)


@given(st.integers(0, 109), st.characters(codec="utf-8"))
def test_one_slip_never_gives_another_fleet(index, character):
    text = "\n".join(ROWS) + "\n"
    try:
        fleet = parse_map((text[:index] + character + text[index + 1 :]).encode())
    except BadMap:
        return
    assert fleet == EXAMPLE


@given(st.binary() | st.text(".#\n 1A|x", max_size=150).map(str.encode))
def test_anything_else_is_refused_with_a_cause(data):
    with pytest.raises(BadMap, match=r"\w"):
        parse_map(data)


@pytest.mark.parametrize("path", sorted(MAPS.iterdir()), ids=lambda path: path.name)
def test_the_maps_that_we_ship_are_legal_and_plain(path):
    assert draw(fleet_marks(load_map(path))) == path.read_text().split()


def test_labels_may_stand_on_every_side():
    rows = [f"{n:2} {row} {n}" for n, row in enumerate(ROWS, 1)]
    assert parse_map("\n".join(["   ABCDEFGHIJ", *rows, "   ABCDEFGHIJ"]).encode()) == EXAMPLE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (changed(1, "#..#...#.."), "ships at C1 and D2 touch"),
        (changed(0, ".........."), r"3 of length 1 instead of 4 \(H2; J7; J9\)"),
        (changed(6, "..#......#"), "1 of length 7 instead of 0"),
        (changed(0, "..X......."), "line 1 has 'X' at C1"),
        ("".join(ROWS)[:-1] + "o", "line 1 has 'o' at J10"),
        (changed(4, "......##."), r"row 5 \(line 5\) has 9 cells instead of 10"),
        (changed(9), "9 rows instead of 10"),
        (changed(9, ROWS[9], "." * 10), "11 rows instead of 10"),
        (changed(4, "oops", ROWS[4]), "line 5 has 'o'"),
        ("".join(ROWS)[:-1], "99 cells instead of 100"),
        ("\n".join(f"{10 - n} {row}" for n, row in enumerate(ROWS)), "not labelled in order"),
        ("", "no grid"),
        ("\0\1\2", "not a text file"),
        ("." * 70_000, "too large"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_map_is_explained(text, cause):
    with pytest.raises(BadMap, match=cause):
        parse_map(text.encode())


def test_errors_name_the_file_and_are_safe_to_print(tmp_path):
    with pytest.raises(BadMap, match=r"absent\.txt: no such file"):
        load_map(tmp_path / "absent.txt")
    (tmp_path / "bad.txt").write_text(changed(0, "..\x1b......."))
    with pytest.raises(BadMap, match=r"bad\.txt: line 1 has '\\x1b' at C1"):
        load_map(tmp_path / "bad.txt")
