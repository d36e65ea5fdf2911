"""The `members` commands, the export of sources, and a contest's file."""

import csv
import errno
import os
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.contest.commands import arena, as_json, hand_in
from tests.contest.hosting import write_contest
from trio_arena.contest import enrolment
from trio_arena.contest.contest_file import read_contest
from trio_arena.leagues.settings import BadSettings
from trio_arena.server.context import open_context
from trio_arena.server.settings import Settings
from trio_arena.store.store import open_store
from trio_arena.text import BadText

LONG = "Maria del Pilar Fernández de Córdoba y Álvarez de Toledo"
CLASS = f"""name,id,email,Group
Ann Berg,u1,ann@example.org,Berg & Cole
Bob Cole,u2,,berg & cole
Ann Berg,u3,,
Ann Berg,u3,,
{LONG},u4,,
=cy,u5,,
"""


@pytest.fixture
def enrol(tmp_path):
    def add(text=CLASS, *flags, code=0):
        (path := tmp_path / "class.csv").write_text(text, "utf-8")
        return arena("members", "add", "--from", path, "--team-column", "Group", *flags, code=code)

    return add


def listed(fact):
    return [each[fact] for each in as_json("members", "list")]


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_list_gives_namesakes_long_names_teams_and_drawn_nicknames(enrol, tmp_path, data_folder):
    enrol(CLASS, "--csv", tmp_path / "links.csv", "--url", "arena.example:81/contests/k3v9")
    rows = rows_in(tmp_path / "links.csv")
    assert [row["name"] for row in rows] == ["Ann Berg", "Bob Cole", "Ann Berg", LONG, "'=cy"]
    assert [row["team"] for row in rows] == ["Berg & Cole"] * 2 + [""] * 3
    assert (rows[0]["id"], rows[0]["email"]) == ("u1", "ann@example.org")
    assert len({*listed("nickname"), *listed("name")}) == 5 + 4
    assert rows[0]["link"].startswith("http://arena.example:81/contests#link=")
    assert rows[0]["token"] not in rows[0]["link"]
    assert rows[0]["token"].encode() not in (data_folder / "arena.sqlite3").read_bytes()

    assert "'#1' for Ann Berg (u1)" in arena("members", "reset", "berg, ann", code=2).stderr
    for name in ("ANN@example.org", rows[0]["nickname"], "#1", "u1"):
        (new,) = as_json("members", "reset", name, "--csv", tmp_path / "links.csv")
        assert new["id"] == "u1"
    first, *others = rows_in(tmp_path / "links.csv")
    assert (first["token"], others) == (new["token"], rows[1:])


def test_a_nickname_cannot_stand_in_for_another_members_id(enrol):
    enrol()
    arena("members", "change", "u2", "--nickname", "u1")
    assert "fits 2" in arena("members", "remove", "u1", code=2).stderr


def test_a_list_can_be_imported_again(enrol, tmp_path):
    enrol()
    hand_in(write_contest(tmp_path), u4="pass")
    arena("members", "team", "--alone", "u2")
    later = (
        CLASS.replace("=cy,u5,,", "Di Eve,u6,,New")
        .replace("u3,,", "u3,,New")
        .replace("u4,,", "u4,,New")
    )
    said = enrol(later).stderr
    assert "4 of the list were members already" in said
    assert "Not on the list: =cy (u5)." in said
    assert f"{LONG} (u4) in New. Their entry has handed in" in said
    assert listed("team") == ["Berg & Cole", "", "New", "", "", "New"]

    assert (
        "--id-column"
        in enrol(CLASS.replace(",u", ",x").replace("ann@example.org", ""), code=2).stderr
    )
    assert "gives Eve Fox the id" in enrol("name,id,Group\nEve Fox,u1,", code=2).stderr
    assert "two teams" in enrol("name,id,Group\nEve,u9,A\nEve,u9,B", code=2).stderr
    assert len(listed("name")) == 6


def test_namesakes_with_no_id_are_added_once_each(enrol):
    for count in (2, 2, 3):
        enrol("name,Group\n" + "Ann Berg,\n" * count)
        assert len(listed("name")) == count


def test_what_cannot_be_added_changes_nothing(tmp_path):
    (ann,) = as_json("members", "add", "ann", "--staff")
    assert (ann["nickname"], ann["staff"]) == ("ann", True)
    for name in ("ann", "Ann", "fine", "x (bot)", "anonymous", "\x1b[2J"):
        arena("members", "add", "fine", name, code=2)
    (other := tmp_path / "class.csv").write_text("name\nbob\n")
    for flag, value, cause in (
        ("--url", "https://example.org/arena", "give https://example.org"),
        ("--url", "ftp://example.org", "not an address"),
        ("--csv", other, "not a file of links"),
        ("--csv", tmp_path / "missing/links.csv", "cannot write"),
    ):
        assert cause in arena("members", "add", "fine", flag, value, code=2).stderr
    assert "is staff" in arena("members", "team", "Pair", "ann", code=2).stderr
    arena("members", "remove", "ann", "nobody", code=2)
    assert listed("name") == ["ann"]


def test_a_file_of_links_from_version_0_2_keeps_its_columns(tmp_path):
    ann, bob = (each["token"] for each in as_json("members", "add", "ann", "bob"))
    path = tmp_path / "links.csv"
    path.write_text(f"name;token;link;sent\nann;{ann};b;yes\nbob;{bob};d;no\ngone;old;e;no\n")
    (new,) = as_json("members", "reset", "ann", "--csv", path)
    lines = [line.split(";")[:4] for line in path.read_text("utf-8-sig").splitlines()[1:]]
    assert lines == [
        ["ann", new["token"], new["link"], "yes"],
        ["bob", bob, "d", "no"],
        ["gone", "old", "e", "no"],
    ]


def test_a_file_of_links_is_changed_only_by_its_own_data_folder(enrol, tmp_path):
    enrol(CLASS, "--csv", links := tmp_path / "links.csv")
    before, other = links.read_bytes(), ("--data", tmp_path / "other")
    assert "TRIO_ARENA_DATA" in enrol(CLASS, "--csv", links, *other, code=2).stderr
    assert not (tmp_path / "other").exists()
    enrol(CLASS, *other)
    arena("members", "reset", "u1", "--csv", links, *other, code=2)
    assert links.read_bytes() == before

    # A row is still known when its token has ended, or its member has gone or has other names.
    arena("members", "reset", "u1")
    arena("members", "remove", "u2")
    arena("members", "change", "u1", "--name", "Ann Dunn", "--id", "x", "--email", "x@example.org")
    (new,) = as_json("members", "reset", "x", "--csv", links)
    assert (rows_in(links)[0]["token"], len(rows_in(links))) == (new["token"], 5)


def test_no_output_replaces_a_file_of_another_kind(enrol, tmp_path):
    enrol(CLASS, "--csv", links := tmp_path / "links.csv")
    hand_in(path := write_contest(tmp_path))
    (settings := tmp_path / "other.json").write_text('{"name": "mine"}')
    for file in (links, tmp_path / "class.csv", settings):
        before = file.read_bytes()
        for command, flag in (("marks", "--csv"), ("close", "--results")):
            assert "is there already" in arena("contest", command, path, flag, file, code=2).stderr
        assert file.read_bytes() == before


@pytest.mark.parametrize("other", ["Lab A", "lab a, Pair 3", "Pair 2"])
def test_a_column_with_several_groups_in_a_cell_gives_no_teams(enrol, other):
    rows = 'name,Group\nAnn,"Lab A, Pair 2"\nBob,"Lab A, Pair 2"\n'
    assert "several groups" in enrol(f'{rows}Cy,"{other}"', code=2).stderr
    assert not listed("name")
    enrol(f'{rows}Cy,"Dunn, Eve"')


def test_the_names_in_a_column_of_teams_may_share_a_part(tmp_path):
    (path := tmp_path / "class.csv").write_text('name,Team\nAnn,"Chen, Patel"\nBob,"Chen, Eve"')
    added = as_json("members", "add", "--from", path)
    assert [each["team"] for each in added] == ["Chen, Patel", "Chen, Eve"]


def test_a_mistyped_name_is_noticed(enrol, tmp_path):
    enrol()
    hand_in(path := write_contest(tmp_path))
    for typed, meant in (("bob", "Bob Cole"), ("Bob Cloe", "Bob Cole"), ("cordoba", LONG)):
        assert f"did you mean {meant!r}?" in arena("members", "remove", typed, code=2).stderr
    assert "'Berg & Cole'" in arena("contest", "log", path, "berg &", code=2).stderr
    assert "new team" in arena("members", "team", "Berg and Cole", "u3").stdout
    assert "new team" not in arena("members", "team", "berg & cole", "u3").stdout
    past = arena("contest", "extend", path, "u1", "--until", "2020-01-01", code=2)
    assert "no extension to take back" in past.stderr


def test_a_full_disk_is_named(tmp_path, data_folder, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    hand_in(path := write_contest(tmp_path))
    monkeypatch.setattr("trio_arena.cli.commands.contest.close_contest", fail)
    monkeypatch.setattr("shutil.disk_usage", lambda each: SimpleNamespace(free=each != data_folder))
    assert f"disk of {data_folder};" in arena("contest", "close", path, code=1).stderr


def test_versions_follow_the_last_to_leave_and_the_export_lists_them_all(enrol, tmp_path):
    def versions():
        shown = as_json("contest", "show", path)["members"].items()
        return {name: [v["in_play"] for v in own] for name, own in shown if own}

    enrol()
    hand_in(path := write_contest(tmp_path), u1="# the team's", u3="# alone", u5="# cy's")
    assert "--yes" in arena("members", "team", "Berg & Cole", "u5", code=2).stderr
    arena("members", "team", "Berg & Cole", "u5", "--yes")
    arena("members", "team", "--alone", "u2", "--yes")
    assert versions() == {"Ann Berg #1": [True, False], "=cy": [True, False], "Ann Berg #3": [True]}
    arena("members", "team", "--alone", "u1", "u5", "--yes")
    assert versions() == {"Ann Berg #1": [True], "=cy": [True], "Ann Berg #3": [True]}

    hand_in(path, u3="# again")
    arena("contest", "export", path, out := tmp_path / "out")
    rows = rows_in(out / "versions.csv")
    assert [(row["id"], row["version"], row["state"]) for row in rows] == [
        ("u1", "1", "in play"),
        ("u3", "1", "accepted"),
        ("u5", "1", "in play"),
        ("u3", "2", "in play"),
    ]
    assert (out / rows[3]["folder"] / "bot.py").read_text() == "# again"
    assert (len({row["hash"] for row in rows}), len(list(out.iterdir()))) == (4, 4)
    assert datetime.fromisoformat(rows[0]["submitted"]) <= datetime.now(UTC)


async def test_a_server_keeps_the_name_of_a_member_who_is_added_beside_it(data_folder):
    async with open_context(Settings(data=data_folder)) as context:
        assert context.admit_name("Cy") == "Cy"
        async with open_store(data_folder) as other:
            await enrolment.enrol(other, ["cy"])
        with pytest.raises(BadText, match="member"):
            context.admit_name("Cy")


def test_a_new_contest_reads_as_it_is_and_with_its_closing_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arena("new", "contest", "autumn-term")
    contest = read_contest(path := tmp_path / "autumn-term.toml")
    assert (contest.title, contest.closes, contest.marks.out_of) == ("Autumn term", None, 100)
    assert contest.settings.config.bot_limits.build.sandbox
    path.write_text(path.read_text().replace("# closes", "closes"))
    assert read_contest(path).closes > datetime.now(UTC).timestamp()


@pytest.mark.parametrize(
    ("line", "closes"),
    [
        ("closes = 2027-01-31T23:59:00+01:00", datetime(2027, 1, 31, 22, 59, tzinfo=UTC)),
        ('closes = "2027-01-31 23:59"', datetime(2027, 1, 31, 23, 59)),
        ("closes = 2027-01-31", datetime(2027, 1, 31, 23, 59, 59)),
    ],
)
def test_closing_times(tmp_path, line, closes):
    (path := tmp_path / "c.toml").write_text(f'game = "tictactoe"\n{line}')
    assert read_contest(path).closes == closes.timestamp()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("sandbox = false", "sandbox"),
        ('closes = "31/01/2027"', "closes"),
        ("upload-mb = 0", "upload-mb"),
        ("move-seconds = 0", "move-seconds"),
        ("pass-score = 60", "pass-score must be a share"),
        ('finals = "mark"', "did you mean marks"),
        ('finals = "marks"', r"needs a table \[marks\]"),
        ('[bots]\neasy = "random"\n[marks]\neazy = 1', "'eazy', which is not among .*: easy"),
        ('[bots]\neasy = "random"\n[marks]\neasy = "half"', "give easy a number"),
        ('[bots]\neasy = "random"\n[marks]\npass-score = 0.5', r"before the line \[marks\]"),
    ],
)
def test_bad_settings_are_named(tmp_path, lines, cause):
    (path := tmp_path / "c.toml").write_text(f'game = "tictactoe"\n{lines}')
    with pytest.raises(BadSettings, match=cause):
        read_contest(path)


@pytest.mark.parametrize("line", ["pass-score = 0.6", "games-per-baseline = 8"])
def test_a_game_of_scores_refuses_what_could_give_no_mark(tmp_path, line):
    tables = '[bots]\neasy = "random"\n[marks]\neasy = 1'
    (path := tmp_path / "c.toml").write_text(f'game = "leduc-poker"\n{line}\n{tables}')
    with pytest.raises(BadSettings, match=line.split()[0]):
        read_contest(path)
