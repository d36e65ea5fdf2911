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
    subjects = read_roster(path, tmp_path).subjects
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
        ('protocol = "chess"', "no protocol 'chess'; choose from p2p"),
        ('[[program]]\nprotocol = "p2p"', "protocol is missing"),
        ('protocol = "p2p"', "it needs a [[program]] table"),
        (ONE, "program 1: `command` is missing"),
        (ONE + 'comand = "x"', "program 1: there is no setting 'comand'"),
        (ONE + 'command = "\'x"', "no closing quotation"),
        (ONE + "command = 3", "command must be text"),
        (ONE + 'command = "x"\npatience = 0', "patience must be a number above 0"),
        (ONE + 'command = "x"\ntype-shots = true', "`type-shots` is for p2p only"),
        (
            ONE + 'command = "x"\n[[program]]\nname = "a"\ncommand = "x"',
            "program 2: the name a is used twice",
        ),
        (ONE + 'command = "x"\npatience = 1e300', "and at most 3600"),
        (ONE + 'command = "x"\nstart-seconds = ' + "9" * 400, "and at most 3600"),
        pytest.param(
            ONE + "patience = " + "9" * 5000, "a number in it is far too long", id="digits"
        ),
        pytest.param(ONE + "#" * 2**20, "over 1 MiB", id="size"),
        (ONE + 'command = "x"\n[weights]\n99 = 1', "weights: there is no case 99"),
        (ONE + 'command = "x"\n[weights]\n3 = -1', "the weight of `3` must be a number from 0"),
        (ONE + 'command = "x"\n[weights]\n3 = inf', "the weight of `3` must be a number from 0"),
        (ONE + 'command = "x"\n[weights]\ndefault = 0', "every weight is 0"),
        (ONE + 'main = "a.py"', "`main` needs `directory`"),
        (ONE + "score = 101", "score must be a number from 0 to 100"),
        (
            'command = "x"\n' + ONE + 'directory = "."\n[[program]]\nname = "b"\ndirectory = "b"',
            "the `directory` of a holds the work of b",
        ),
        ('sandbox = "yes"\n' + ONE, "sandbox must be true or false"),
        ('protocol = "p2p"\nsubmissions = "nowhere/*"', "matches no folder or program"),
        (ONE.replace('"a"', '"\\u001b[2J"'), "a name is 1 to 100 printable characters"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "class.toml").write_text(text)
    with pytest.raises(BadRoster) as refusal:
        read_roster(path, tmp_path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert cause in str(refusal.value)


def test_the_weight_for_fewer_cases_wins(tmp_path):
    weights = "[weights]\nrooms-03 = 5\n2-4 = 0.5\ndefault = 2\n"
    (path := tmp_path / "class.toml").write_text(f'{ONE}command = "x"\n{weights}')
    read = read_roster(path, tmp_path).weights
    assert [read[f"rooms-0{number}"] for number in range(1, 6)] == [2, 0.5, 5, 0.5, 2]
    assert "rooms-25" not in read


def test_a_default_weight_keeps_the_cases_in_proportion(tmp_path):
    text = ONE.replace("rooms", "p2p") + 'command = "x"\n[weights]\ndefault = 2'
    (path := tmp_path / "class.toml").write_text(text)
    read = read_roster(path, tmp_path).weights
    assert (read["p2p-02"], read["p2p-03"]) == (2, 82)


@pytest.mark.parametrize("pattern", ["work/*/task", "work\\*\\task", "./work/*/task/"])
def test_a_student_is_named_by_the_first_wildcard(tmp_path, pattern):
    for name in ("Zoe\N{COMBINING DIAERESIS}", "ann", ".git", "__MACOSX"):
        (tmp_path / "work" / name / "task").mkdir(parents=True)
    (path := tmp_path / "class.toml").write_text(f"protocol = 'p2p'\nsubmissions = '{pattern}'")
    subjects = read_roster(path, tmp_path).subjects
    assert list(subjects) == ["ann", "Zoë"]
    assert subjects["ann"].directory == tmp_path / "work" / "ann" / "task"
