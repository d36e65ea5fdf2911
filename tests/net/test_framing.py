import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.net.framing import Lines, TooLong


def cut(chunks, limit=8):
    framer, messages = Lines(limit), []
    try:
        for chunk in chunks:
            framer.feed(chunk)
            messages.extend(iter(framer.next_message, None))
    except TooLong:
        return [*messages, TooLong]
    return [*messages, framer.flush()]


@given(st.lists(st.sampled_from([b"\n", b"\r\n", b"\r", b"a", b"\xc5\x82", b"word"])))
def test_lines_are_the_same_whole_glued_or_byte_by_byte(pieces):
    data = b"".join(pieces)
    assert cut([data]) == cut(pieces) == cut(bytes([byte]) for byte in data)


def test_lines_come_without_their_endings():
    assert cut([b"a\r\n\nb\nc"]) == [b"a", b"", b"b", b"c"]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_the_limit_does_not_count_the_ending(ending):
    assert cut([b"12345678" + ending, b"123456789" + ending]) == [b"12345678", TooLong]
