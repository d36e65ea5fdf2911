"""Contests and a league that version 0.2.0 wrote go on from where they stopped.

In `format-2`, spring's finals are published, summer's are half played, and autumn is open.
`expected.json` has the members' tokens, and what that version showed once all had been played.
"""

import json
import shutil
import sqlite3
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest

from tests.contest.commands import arena, quick_pool  # noqa: F401
from tests.contest.hosting import needs_sandbox

FORMAT_2 = Path(__file__).with_name("format-2")
EXPECTED = json.loads((FORMAT_2 / "expected.json").read_text("utf-8"))

pytestmark = needs_sandbox


@pytest.fixture
def folder(data_folder):
    shutil.copytree(FORMAT_2, data_folder)
    with closing(sqlite3.connect(data_folder / "arena.sqlite3", isolation_level=None)) as db:
        moved = str((data_folder / "league.toml").resolve())
        db.execute("UPDATE contests SET key = ? WHERE key LIKE '%league.toml'", (moved,))
    return data_folder


def table(report, like):
    return [{key: line[key] for key in like[0]} for line in report["standings"]]


def test_a_half_played_league_plays_no_game_again(folder):
    done = arena("league", folder / "league.toml", "--json")
    assert "Playing 27 of 60 games; 33 were played earlier." in done.stderr
    assert table(json.loads(done.stdout), EXPECTED["league"]) == EXPECTED["league"]


def test_published_finals_stand_and_one_entry_can_play_again(folder):
    close = ("contest", "close", folder / "spring.toml", "--json", "--jobs", 1)
    expected = EXPECTED["spring"]["finals"]
    assert table(json.loads(arena(*close).stdout), expected) == expected
    assert (
        "Playing 8 of 12 games; 4 were played earlier." in arena(*close, "--replay", "ann").stderr
    )


def test_published_finals_can_be_given_marks_and_a_member_erased(folder):
    file, places = folder / "spring.toml", EXPECTED["spring"]["finals"]
    file.write_text(f"games-per-baseline = 2\n{file.read_text()}\n[marks]\nhouse = 5")
    arena("members", "remove", "Zoë", "--yes")
    assert table(json.loads(arena("contest", "close", file, "--json").stdout), places) == places
    rows = json.loads(arena("contest", "marks", file, "--json").stdout)
    assert [(row["name"], row["rank"], row["vs house"] is None) for row in rows] == [
        ("ann", 2, False),
        ("bob", 2, False),
        ("idle", None, True),
    ]
    assert "Zoë".encode() not in (folder / "arena.sqlite3").read_bytes()
    (new,) = json.loads(arena("members", "add", "new", "--json").stdout)
    assert new["number"] == len(EXPECTED["tokens"]) + 1


def test_half_played_finals_play_only_what_is_missing(folder):
    done = arena("contest", "close", folder / "summer.toml", "--jobs", 1)
    assert "Playing 5 of 12 games; 7 were played earlier." in done.stderr


def test_an_open_contest_keeps_its_hand_ins_ratings_tokens_and_logs(processes, folder):
    file, expected = folder / "autumn.toml", EXPECTED["autumn"]
    shown = json.loads(arena("contest", "show", file, "--json").stdout)
    assert shown["members"] == expected["members"]
    flags = ("--contest", file, "--only", "web", "--web-port", 0, "--jobs", 1)
    site = f"http://127.0.0.1:{processes.start('trio_arena', 'serve', *flags).port}"

    def get(path):
        headers = {"Authorization": f"Bearer {EXPECTED['tokens']['ann']}"}
        with urllib.request.urlopen(urllib.request.Request(site + path, None, headers)) as reply:
            return json.load(reply)

    ann = get("/api/contests/autumn/member?name=ann")
    before = next(line for line in expected["ladder"] if line["name"] == "ann")
    assert [each["status"] for each in ann["versions"]] == ["failed", "accepted"]
    assert ann["ratings"]
    assert {each["name"] for each in ann["opponents"]} >= {"Zoë", "house"}
    assert sum(each["wins"] for each in ann["opponents"]) >= ann["standing"]["wins"] > 0
    assert sum(each["wins"] for each in ann["opponents"]) >= before["wins"]
    (game,) = get(f"/api/games?league={shown['id']}&player=ann&limit=1")["games"]
    assert "thinking" in json.dumps(get(f"/api/games/{game['id']}/log"))


def test_a_forfeit_between_two_names_its_seat(folder):
    games = json.loads(arena("games", "--system", "match", "--result", "forfeit", "--json").stdout)
    assert games
    for game in games:
        assert game["result"]["forfeited"] == [game["players"].index("quitter")]


def test_a_contest_may_have_been_called_finals(folder):
    with closing(sqlite3.connect(folder / "arena.sqlite3", isolation_level=None)) as db:
        db.execute("UPDATE contests SET key = '/srv/finals-26.toml' WHERE key LIKE '%autumn.toml'")
    file = (folder / "autumn.toml").rename(folder / "finals-26.toml")
    shown = json.loads(arena("contest", "show", file, "--json").stdout)
    assert shown["members"] == EXPECTED["autumn"]["members"]


def test_modules_that_a_league_did_not_know_of_count_from_its_next_run(folder):
    """`last_free.py` imports `json`, so a file of that name beside it is now one of its files."""
    helper = folder / "json.py"
    helper.write_text("import os, sys\nsys.path.pop(0)\ndel sys.modules['json']\nimport json\n")
    assert "33 were played earlier" in arena("league", folder / "league.toml").stderr
    helper.write_text(helper.read_text() + "# changed")
    assert "Playing 24 of 60 games" in arena("league", folder / "league.toml").stderr
