import pytest

from trio_arena.check.roster import BadRoster, read_roster

CLASS = """
protocol = "p2p"
command = "java Main -port {port}"
directory = "work/{name}"

[[program]]
name = "Łucja"

[[program]]
name = 1234
command = ["./my game", "{port}"]
map_form = "Line"
client-args = "-host\N{NO-BREAK SPACE}{host}"
type-shots = true
"""
ONE = 'protocol = "rooms"\n[[program]]\nname = "a"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_programs_take_the_shared_settings_unless_they_have_their_own(tmp_path, encoding, newline):
    (path := tmp_path / "class.toml").write_text(CLASS, encoding, newline=newline)
    subjects = read_roster(path).subjects
    first, second = subjects["Łucja"], subjects["1234"]
    assert first.command == ("java", "Main", "-port", "{port}")
    assert first.directory == tmp_path / "work" / "Łucja"
    assert second.command == ("./my game", "{port}")
    assert (second.map_form, second.type_shots) == ("line", True)
    assert second.client_args == ("-host", "{host}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,command", "it is not TOML"),
        ('protocol = "chess"', "`protocol` must come first, and be one of p2p"),
        ('protocol = "p2p"', "it needs a [[program]] table"),
        (ONE, "program 1: `command` is missing"),
        (ONE + 'comand = "x"', "program 1: there is no key `comand`"),
        (ONE + 'command = "\'x"', "`command`: no closing quotation"),
        (ONE + "command = 3", "`command` must be a string"),
        (ONE + 'command = "x"\npatience = 0', "`patience` must be a number of seconds above 0"),
        (ONE + 'command = "x"\ntype-shots = true', "`type-shots` is for p2p only"),
        (ONE + 'command = "x"\n[[program]]\nname = "a"', "program 2: the name a is used twice"),
        (ONE.replace('"a"', '"\\u001b[2J"'), "a name is 1 to 100 printable characters"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "class.toml").write_text(text)
    with pytest.raises(BadRoster) as refusal:
        read_roster(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert cause in str(refusal.value)
