import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tournament.relay import game_file
from trio_arena.net.framing import TooLong
from trio_arena.tournament.framing import Bare, Dotted

FIRST, SECOND = game_file("a", "b", data="NOTE: GAMEFILE\n\n"), game_file("a", "b", done=1)
FILES = st.lists(st.text(".\r\n x").map(lambda text: f"GAMEFILE\n{text}\n".encode()), max_size=4)


def cut(framer, data, size):
    messages = []
    for start in range(0, len(data), size):
        framer.feed(data[start : start + size])
        messages += iter(framer.next_message, None)
    return messages


@given(FILES, st.integers(1, 50))
def test_dotted_files_come_back_however_the_bytes_are_split(files, size):
    framer = Dotted(10_000)
    assert cut(framer, b"\n" + b"".join(map(framer.frame, files)), size) == files


def test_dotted_doubles_leading_dots_and_ends_with_a_lone_one():
    assert Dotted(99).frame(b".a\n.\nb.") == b"..a\n..\nb.\n.\n"


@pytest.mark.parametrize("size", [1, 100])
def test_dotted_takes_crlf_and_an_empty_file(size):
    assert cut(Dotted(99), b"A\r\n..\r\n.\r\n.\nB\n.\nC", size) == [b"A\r\n.\r\n", b"", b"B\n"]


def test_dotted_drops_half_a_file_but_not_an_early_refusal():
    for data, kept in [(FIRST, None), (b"ERROR_LOG\nX\ny\n", b"ERROR_LOG\nX\ny\n")]:
        framer = Dotted(999)
        assert cut(framer, data, 7) == []
        assert framer.flush() == kept


@pytest.mark.parametrize("size", [1, 10_000])
def test_added_dots_do_not_count_against_the_limit(size):
    file = b"A\n" + b".\n" * 499
    assert cut(Dotted(1000), Dotted(0).frame(file), size) == [file]
    with pytest.raises(TooLong):
        cut(Dotted(999), Dotted(0).frame(file), size)


@pytest.mark.parametrize("framer", [Bare, Dotted])
def test_endless_file_is_too_long(framer):
    with pytest.raises(TooLong):
        cut(framer(1000), b"x" * 1100, 10)


@given(st.integers(1, 300), st.sampled_from([b"", b"\xef\xbb\xbf"]), st.booleans())
def test_bare_file_ends_at_the_next_keyword_line(size, mark, crlf):
    first, second = (mark + f.replace(b"\n", b"\r\n" if crlf else b"\n") for f in (FIRST, SECOND))
    framer = Bare(len(first))
    assert cut(framer, b"\r\n" + first + second, size) == [first]
    assert (framer.patience(), framer.flush()) == (0.05, second)


def test_bare_waits_longer_for_a_file_that_lacks_keys():
    framer = Bare(999)
    assert cut(framer, b"\n\n", 1) == []
    assert framer.patience() == math.inf
    assert cut(framer, FIRST + SECOND[:-25], 1) == [FIRST]
    assert framer.patience() == 1


@pytest.mark.parametrize(("length", "padded"), [(1, 1024), (1024, 1024), (1025, 2048)])
def test_padding_fills_whole_reads(length, padded):
    assert Bare(0, padded=True).frame(b"x" * length) == (b"x" * length).ljust(padded, b"\n")
