import pytest
from hypothesis import given
from hypothesis import strategies as st

from trio_arena import text


@pytest.mark.parametrize(
    "name", ["a", "Łucja Ż", "فاطمة", "می\u200cروم", "山田\u3000太郎", "x" * 32]
)
def test_a_name_may_be_in_any_script(name):
    assert text.check_name(name) == name


@pytest.mark.parametrize(
    "name", ["", "  ", "x" * 33, "a\nb", "\x1b[31m", "a\u202eb", "\u200d", "\ud800", 7, None]
)
def test_a_bad_name_is_refused_with_the_rule(name):
    with pytest.raises(text.BadText, match="1 to 32 printable"):
        text.check_name(name)


@given(st.text(st.characters()))
def test_printable_text_has_no_control_characters(raw):
    shown = text.printable(raw)
    assert not any(ord(c) < 32 or 127 <= ord(c) < 160 for c in shown)
    assert text.printable(shown) == shown


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_a_formula_stays_text_in_csv(cell):
    assert text.csv_cell(cell) == "'" + cell


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"nope", "not JSON"), (b'"\xff"', "not JSON"), (b"[]", "object"), (b"[" * 4000, "nested")],
)
def test_bad_json_names_the_cause(data, cause):
    with pytest.raises(text.BadText, match=cause):
        text.json_object(data)


@pytest.mark.parametrize(
    ("value", "number"),
    [(3, 3), ("3", 3), (" -2 ", -2), (3.0, 3), (3.5, None), (True, None), ("٣", None), ("", None)],
)
def test_whole_numbers(value, number):
    assert text.whole_number(value) == number
