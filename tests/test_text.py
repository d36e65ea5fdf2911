import unicodedata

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
    [
        (b"nope", "not JSON"),
        (b'"\xff"', "not JSON"),
        (b"[]", "object"),
        # Newer Pythons go as deep as the stack allows.
        pytest.param(b"[" * 1_000_000, "nested", id="deep"),
    ],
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


@pytest.mark.parametrize(
    "name",
    ["\u3164", "\uffa0", "\u115f\u1160", "\u2800", "\ufe0f", "\u034f", "\u0301", "ann\u3164"],
)
def test_an_invisible_name_is_refused(name):
    with pytest.raises(text.BadText):
        text.check_name(name)


@pytest.mark.parametrize("name", ["é" * 32, "한" * 32, "❤\ufe0f", "👩\u200d💻"])
def test_a_name_is_accepted_unchanged_in_either_form_and_is_the_same_name(name):
    decomposed = unicodedata.normalize("NFD", name)
    assert text.check_name(decomposed) == decomposed
    assert text.canonical_name(decomposed) == text.canonical_name(text.check_name(name))


@pytest.mark.parametrize(
    "names",
    [
        [
            "José",
            "Jose\u0301",
            "JOSÉ",
            " jo sé",
            "Ｊｏｓé",
            "J\u043esé",
            "Jo\u200ds\u3164é",
            "J0sé",
        ],
        ["ann", "ΑΝΝ", "\u0430nn", "𝐚𝐧𝐧", "ⓐnn", "a\u00adnn"],
        ["Bill", "BILL", "BiII", "Bi11", "\u0412\u0456ll"],
        ["Вера", "ВЕРА", "вера", "Bepa"],
        ["Иван", "ИВАН", "иван"],
        ["Łucja", "łucja", "ŁUCJA"],
        ["Straße", "STRASSE"],
        ["Eva", "E\u03bda"],
        ["Tom", "Torn", "\u0422\u041e\u041c"],
        ["O'Neil", "O\u2019Neil"],
        ["علي", "علی"],
    ],
)
def test_look_alikes_have_one_key(names):
    assert {name: text.name_key(name) for name in names} == dict.fromkeys(
        names, text.name_key(names[0])
    )


def test_names_that_look_different_have_different_keys():
    names = [
        "ann",
        "anna",
        "Jose",
        "José",
        "bot-1",
        "bot-2",
        "Иван",
        "Инна",
        "山田",
        "山本",
        "vy",
        "nu",
    ]
    assert len(set(map(text.name_key, names))) == len(names)


@given(st.text(st.characters(exclude_categories=["C"]), max_size=8))
def test_a_key_ignores_composition_and_spacing(name):
    assert text.name_key(f" {unicodedata.normalize('NFD', name)}\u200d") == text.name_key(name)
