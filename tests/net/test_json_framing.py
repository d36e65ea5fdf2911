import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena.net.framing import TooLong
from trio_arena.net.json_framing import JsonObjects
from trio_arena.text import BadText, json_object

JUNK = "junk"
MOVE = {"line": 1}


def cut(pieces, limit=4096):
    framer, messages = JsonObjects(limit), []
    try:
        for piece in pieces:
            framer.feed(piece)
            messages.extend(iter(framer.next_message, None))
    except TooLong:
        return [*messages, TooLong]
    return messages + list(iter(framer.flush, None))


def bytewise(data):
    return [bytes([byte]) for byte in data]


def meaning(message):
    try:
        return json_object(message)
    except BadText:
        return JUNK


texts = st.text('{}[]",:\\\n aż', max_size=6)
values = st.recursive(
    st.none() | st.integers(-9, 99) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
gaps = st.sampled_from(["", "\n", "\r\n", ",", " ,\n"])
sendings = st.tuples(st.dictionaries(texts, values, max_size=3), st.sampled_from([None, 1]), gaps)
scraps = st.sampled_from([*bytewise(b'{}[]",:\\\n x\xff'), b'{"a":1}', b'{"a":', b'"b"', b"xx"])


@given(st.lists(sendings, max_size=4))
def test_objects_are_the_same_whole_byte_by_byte_or_glued(sent):
    whole = [
        (json.dumps(value, indent=indent, ensure_ascii=False) + gap).encode()
        for value, indent, gap in sent
    ]
    glued = b"".join(whole)
    assert cut(whole) == cut([glued]) == cut(bytewise(glued))
    assert [json.loads(message) for message in cut(whole)] == [value for value, _, _ in sent]


@given(st.lists(scraps, max_size=30), st.sampled_from([7, 12, 4096]))
def test_any_bytes_give_the_same_messages_however_they_are_split(pieces, limit):
    glued = b"".join(pieces)
    assert cut(pieces, limit) == cut([glued], limit) == cut(bytewise(glued), limit)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b'{"line": 1},{"line": 1,}{"line": 1 ,\n}', [MOVE] * 3),
        (b'{"a": [1, 2,], "b": ",}"}', [{"a": [1, 2], "b": ",}"}]),
        (b"one two\nthree\n\n", [JUNK, JUNK]),
        (b"use {braces} like {this}\n", [JUNK]),
        (b'[{"line": 1}, {"line": 1}]\n', [JUNK]),
        (b'[1, 2]{"line": 1}', [JUNK, MOVE]),
        (b'oops{"line": 1}', [JUNK, MOVE]),
        (b'{oops\n{"line": 1}', [JUNK, MOVE]),
        (b'{"line": 2\n{"line": 1}', [JUNK, MOVE]),
        (b'{"li\n{"line": 1}', [JUNK, MOVE]),
    ],
)
def test_commas_are_forgiven_and_junk_costs_one_message_a_line(data, expected):
    assert [meaning(message) for message in cut([data])] == expected


def test_junk_is_given_before_its_line_ends_and_a_pause_ends_the_line():
    framer = JsonObjects(100)
    for _ in range(2):
        framer.feed(b"what")
        assert [meaning(message) for message in iter(framer.next_message, None)] == [JUNK]
        assert (framer.patience(), framer.flush()) == (1, None)


def test_only_an_unfinished_object_is_waited_for():
    framer = JsonObjects(100)
    framer.feed(b'{"line": 1}\n')
    assert framer.next_message() == b'{"line": 1}'
    assert framer.buffer == b"\n"
    assert (framer.next_message(), framer.patience()) == (None, math.inf)
    framer.feed(b'{"line"')
    assert (framer.next_message(), framer.patience(), framer.flush()) == (None, 1, b'{"line"')


def test_the_limit_is_exact():
    assert cut([b' {"line": 1}\n'], limit=11) == [b'{"line": 1}']
    assert cut([b' {"line": 1}\n'], limit=10) == [TooLong]
    assert cut([b'{"line": "' + b"x" * 99], limit=50) == [TooLong]
    assert cut([b"x" * 51], limit=50) == [b"x", TooLong]
