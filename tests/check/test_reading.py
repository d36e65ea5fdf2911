"""The checker's own readings of the wire formats."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.check.p2p import maps
from trio_arena.check.p2p import wire as p2p
from trio_arena.check.subject import fill
from trio_arena.check.tictactoe.wire import Objects
from trio_arena.check.tournament.wire import File, Files
from trio_arena.check.warfare.wire import read_rows
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.rules import P2P

DIALECTS = st.builds(
    p2p.Dialect,
    prefix_width=st.sampled_from([0, 2, 4]),
    separator=st.sampled_from([b";", b" ; ", b","]),
    ending=st.sampled_from([b"\n", b"\r\n"]),
)


def cut(framer, data, size):
    messages = []
    for start in range(0, len(data), size):
        framer.feed(data[start : start + size])
        messages += iter(framer.next_message, None)
    return messages


@given(DIALECTS, st.lists(st.sampled_from(list(p2p.WORDS)), min_size=1), st.integers(1, 40))
def test_p2p_messages_are_read_in_any_dialect_which_is_then_recognised(dialect, words, size):
    data = b"".join(dialect.write(word, "J10") for word in words)
    messages = list(map(p2p.read, cut(p2p.Frames(1000, 1), data, size)))
    assert [(message.word, message.cell) for message in messages] == [(w, (9, 9)) for w in words]
    assert p2p.Dialect.of(messages) == dialect


@given(st.binary(max_size=30), st.sampled_from([b"", b"pudlo", b"start"]), st.binary(max_size=30))
def test_a_p2p_message_keeps_every_byte(before, word, after):
    raw = before + word + after
    if (m := p2p.read(raw)) is None:
        assert not word
    else:
        assert m.before + m.spelling + m.separator + m.name.encode() + m.after + m.ending == raw


@given(st.lists(st.dictionaries(st.text('{}"\\ał'), st.text('{}"\\ał'))), st.integers(1, 40))
def test_json_objects_are_cut_with_nothing_between_them(objects, size):
    data = "".join(json.dumps(value, ensure_ascii=False) for value in objects).encode()
    assert list(map(json.loads, cut(Objects(10_000), data, size))) == objects


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_tournament_files_are_cut_at_keywords(size):
    data = b"TOURNAMENTFILE\r\nPLAYERSCORE: a 0.5 \nNEXTPLAYERS: b:B a:WENDFILE\n\n\n"
    framer = Files(1000, 1)
    first, last = map(File, [*cut(framer, data, size), framer.flush()])
    assert (first.scores, first.seats) == ([("a", 0.5)], {"W": "a", "B": "b"})
    assert last.lines == ["ENDFILE"]


@pytest.mark.parametrize(
    ("line", "scores"),
    [
        ("|ahmed | dead | -1 |", {"ahmed": -1}),
        ("2. AHMED (out): -1 points", {"ahmed": -1}),
        ("-1 ahmed dead", {"ahmed": -1}),
        ("ahmed=-1, fatma=2", {"ahmed": -1, "fatma": 2}),
        ("ahmed is dead", {}),
    ],
)
def test_scoreboard_rows_are_read_in_any_wording(line, scores):
    rows = read_rows(line, ["ahmed", "fatma"])
    assert {name: row.score for name, row in rows.items()} == scores


def test_the_opponents_map_shows_the_cells_around_a_sunk_ship_only():
    board = Board(P2P, maps.STRAIGHT)
    for cell in maps.cells("A1 D2 G1"):
        board.shoot(cell)
    assert maps.opponents_map(board)[:3] == ["#.????.???", "..?#??????", "??????????"]


def test_only_known_placeholders_are_filled_and_only_once():
    assert fill(["-p{port}", "{x} {}", "{map}"], port=1, map="{port}") == [
        "-p1",
        "{x} {}",
        "{port}",
    ]
