from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.games.battleships.grid import CELLS, Cell
from trio_arena.p2p import wire

cells = st.sampled_from(CELLS)
messages = st.builds(wire.Start, cells) | st.builds(
    wire.Reply, st.sampled_from(["miss", "hit", "sunk"]), cells
)
spaces = st.text(" \t", max_size=2)


def read(data):
    return wire.parse(wire.decode(data))


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (wire.Start(Cell(0, 0)), "start;A1"),
        (wire.Reply("miss", Cell(5, 3)), "pudło;D6"),
        (wire.Reply("hit", Cell(9, 0)), "trafiony;A10"),
        (wire.Reply("sunk", Cell(0, 9)), "trafiony zatopiony;J1"),
    ],
)
def test_messages_are_spelt_exactly(message, text):
    assert wire.spell(message) == text


@given(
    messages,
    st.booleans(),
    st.sampled_from([str, str.upper, str.lower, str.title]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1250", "ascii"]),
    spaces,
)
def test_a_message_survives_any_case_spacing_and_encoding(message, ascii, case, encoding, gap):
    text = gap + case(wire.spell(message, ascii=ascii)).replace(";", f"{gap};{gap}") + gap
    assert read(text.encode(encoding, errors="replace")) == message


@given(st.binary() | st.text("startpudłofny ;AJK019\x1b").map(str.encode))
def test_any_bytes_are_a_message_or_garbage_that_is_safe_to_show(data):
    line = read(data)
    if isinstance(line, wire.Garbage):
        assert not set(line.text) & set(map(chr, range(32)))
    else:
        assert line == wire.Surrender() or read(wire.spell(line).encode()) == line


@pytest.mark.parametrize(
    "text", ["start", "start;", ";A1", "pudło;K1", "pudło;A0", "pudło;A11", "pudło;A1;B2", "hit;A1"]
)
def test_near_misses_are_garbage(text):
    assert read(text.encode()) == wire.Garbage(text)


@given(st.lists(st.integers(0, 40), max_size=6))
def test_only_whole_lines_come_out_however_the_input_is_split(cuts):
    data, framer, lines = "start;A1\r\npudło;A10\npudło;A1".encode(), wire.WholeLines(100), []
    edges = [0, *sorted(cuts), 40]
    for begin, end in pairwise(edges):
        framer.feed(data[begin:end])
        lines += iter(framer.next_message, None)
    assert (lines, framer.flush()) == ([b"start;A1", "pudło;A10".encode()], None)
