"""Marks that are known in advance, and what an extension, a team or an erasure may change."""

import csv
import time

import pytest

from tests.contest.commands import arena, as_json, close, games, hand_in, marks, quick_pool  # noqa: F401
from tests.contest.hosting import marked_contest, needs_sandbox, python_bot, zipped
from tests.programs.samples import write
from trio_arena.contest.hand_in import Closed
from trio_arena.referee.one_game import seeds_for
from trio_arena.referee.orders import TRIAL_SEED

pytestmark = needs_sandbox

ONLY_MARKS = 'finals = "marks"\ngames-per-baseline = 2'
CLASS = "name,id,team\nAnn Berg,u1,Pair\nBob Cole,u2,Pair\nCy Dunn,u3,\nDi Eve,u4,\nEd Fox,u5,\n"


def add_class(folder):
    return as_json("members", "add", "--from", write(folder, {"class.csv": CLASS}) / "class.csv")


def points(path):
    return {name: row["mark"] for name, row in marks(path).items()}


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_each_student_has_a_row_with_its_notes(tmp_path):
    path = marked_contest(tmp_path, "games-per-baseline = 12\ngames-per-pairing = 2")
    add_class(tmp_path)
    hand_in(path, u1=python_bot(15), u3=python_bot(20), u4=python_bot(15), ta=python_bot(1))
    assert "`trio-arena contest close` first" in arena("contest", "marks", path, code=2).stderr
    table = close(path)
    assert len(table["standings"]) == 5

    played, rows = games(), marks(path)
    assert points(path) == {
        "Ann Berg": 30,
        "Bob Cole": 30,
        "Cy Dunn": 100,
        "Di Eve": 30,
        "Ed Fox": 0,
    }
    bob, cy = rows["Bob Cole"], rows["Cy Dunn"]
    assert (bob["id"], bob["team"], bob["version"], bob["vs easy"], bob["vs hard"]) == (
        "u2",
        "Pair",
        1,
        1,
        0.5,
    )
    assert "too close to call against hard" in bob["note"]
    assert bob["note"].endswith("same files as Di Eve (u4)")
    assert (cy["rank"], bob["rank"], rows["Ed Fox"]["rank"]) == (1, 2, None)
    assert rows["Ed Fox"]["note"] == "handed in nothing"

    # The file's points and pass-score are applied anew, and nothing is played for that.
    edit(path, "hard = 70", "hard = 2.5")
    edit(path, "games-per-pairing", "pass-score = 0.5\ngames-per-pairing")
    for _ in ("new", "replaced"):
        arena("contest", "marks", path, "--csv", tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        assert [row["mark"] for row in csv.DictReader(file)] == ["32.5"] * 4 + ["0"]
    assert games() == played


def test_forfeits_are_noted_and_their_times_can_be_read(tmp_path):
    path = marked_contest(tmp_path, ONLY_MARKS)
    # It passes its trial, and then fails whenever it is second to move against the finals' seed.
    hand_in(
        path,
        ann=python_bot(20, "assert not (fails and '\"view\":1' in line)").replace(
            "    if ",
            "    fails = globals().get('fails') or ('\"start\"' in line and not any(\n"
            f"        str(seed) in line for seed in {trial_seeds()}))\n    if ",
            1,
        ),
    )
    close(path)
    assert marks(path)["ann"]["note"].count("forfeited 1 of 2 games") == 2
    lost = next(id for id, game in games().items() if game["forfeits"])
    said = arena("contest", "log", path, "ann", "--game", lost).stdout
    assert "move 2 | (charged " in said
    assert "AssertionError" in said


def trial_seeds():
    return [seed for number in range(2) for seed in seeds_for(TRIAL_SEED, number)]


def test_an_extension_after_the_finals_plays_one_entry_and_changes_no_other_mark(tmp_path):
    path = marked_contest(tmp_path, "games-per-baseline = 2\ngames-per-pairing = 2")
    hand_in(path, ann=python_bot(1), bob=python_bot(9))
    arena("members", "add", "cy")
    close(path)
    before, played = marks(path), games()
    with pytest.raises(Closed):
        hand_in(path, ann=python_bot(20))
    for name in ("ann", "cy"):
        arena("contest", "extend", path, name, "--until", "2999-02-07")
    with pytest.raises(Closed):
        hand_in(path, bob=python_bot(20))
    hand_in(path, ann=python_bot(20))
    waiting = arena(
        "contest",
        "marks",
        path,
        "--gradebook",
        write(tmp_path, {"g.csv": "name\nann\nbob\ncy"}) / "g.csv",
    )
    assert "No final mark yet: ann; cy." in waiting.stderr
    assert (tmp_path / "g-marked.csv").read_text("utf-8-sig").split() == [
        "name,term",
        "ann,",
        "bob,30",
        "cy,",
    ]

    edit(tmp_path / "hard/bot.py", "15", "16")
    assert "--replay hard" in close(path, code=2).stderr
    edit(tmp_path / "hard/bot.py", "16", "15")
    close(path)
    after, now = marks(path), games()
    assert (before["ann"]["mark"], after["ann"]["mark"], after["ann"]["version"]) == (0, 100, 2)
    assert after["bob"] | {"rank": 0} == before["bob"] | {"rank": 0}
    assert {id for id in now if id not in played} == {
        id for id in now if "ann" in now[id]["players"]
    }
    assert len(now) == len(played)
    seeds = [
        {s for game in each.values() if "ann" in game["players"] for s in game["bot_seeds"]}
        for each in (played, now)
    ]
    assert seeds[0].isdisjoint(seeds[1])

    arena("contest", "extend", path, "ann", "--until", "2020-01-01")
    with pytest.raises(Closed, match="your extension ended at 2020-01-01"):
        hand_in(path, ann=python_bot(2))
    hand_in(path, cy=python_bot(6))
    close(path)
    assert points(path) == {"ann": 100, "bob": 30, "cy": 30}


def test_an_extension_moves_only_its_own_deadline(tmp_path, monkeypatch):
    path = marked_contest(tmp_path, "closes = 2998-01-01")
    hand_in(path, ann="pass", bob="pass")
    assert (
        "all can hand in"
        in arena("contest", "extend", path, "ann", "--until", "2997-01-01", code=2).stderr
    )
    assert (
        "--until must be"
        in arena("contest", "extend", path, "ann", "--until", "7/2", code=2).stderr
    )
    arena("contest", "extend", path, "ann", "--until", "2998-01-08")
    monkeypatch.setattr(time, "time", lambda: time.mktime((2998, 1, 8, 23, 59, 0, 0, 0, -1)))
    hand_in(path, ann="pass")
    with pytest.raises(Closed, match="closed at 2998-01-01"):
        hand_in(path, bob="pass")


def test_a_fault_of_the_host_gives_no_mark_and_a_later_baseline_plays_alone(tmp_path, monkeypatch):
    path = marked_contest(tmp_path, ONLY_MARKS)
    edit(path, "hard = 70\n", "")
    write(tmp_path, {"opt/bin/lang.sh": '#!/bin/sh\nexec python3 "$@"\n'})
    hand_in(
        path,
        ann=zipped({"bot.py": python_bot(9), "bot.toml": 'run = "lang.sh bot.py"'}),
        bob=python_bot(20),
    )
    close(path, "--skip-broken")
    assert points(path) == {"ann": None, "bob": 30}
    assert "left out of the finals" in marks(path)["ann"]["note"]

    monkeypatch.setenv("TRIO_ARENA_SANDBOX_PATHS", str(tmp_path / "opt"))
    played = games()
    close(path)
    assert (points(path), played.keys() < games().keys()) == ({"ann": 30, "bob": 30}, True)
    edit(path, "easy = 30", "easy = 30\nhard = 70")
    assert points(path) == {"ann": None, "bob": None}
    played = games()
    with monkeypatch.context() as patch:
        patch.delenv("TRIO_ARENA_SANDBOX_PATHS")
        close(path, "--skip-broken")
        close(path, "--skip-broken")
    assert (points(path), played.keys() <= games().keys()) == ({"ann": None, "bob": 100}, True)
    close(path)
    assert (points(path), played.keys() <= games().keys()) == ({"ann": 30, "bob": 100}, True)


@pytest.mark.parametrize(
    ("game", "games_each", "scores"), [("HighestOfThree", 3, (1, 0)), ("HighestScore", 10, (4, -6))]
)
def test_more_seats_and_scores(tmp_path, game, games_each, scores):
    path = marked_contest(
        tmp_path, f'finals = "marks"\ngames-per-baseline = {max(games_each - 1, 2)}', game
    )
    hand_in(path, ann=python_bot(9))
    assert close(path)["games_played"] == 2 * games_each
    row = marks(path)["ann"]
    assert (row["mark"], row["vs easy"], row["vs hard"]) == (30, *scores)
    assert len({game["players"].index("ann") for game in games().values()}) == (
        3 if game.endswith("Three") else 2
    )


def test_a_closed_contest_keeps_its_teams_unless_it_is_named(tmp_path):
    path = marked_contest(tmp_path, ONLY_MARKS)
    add_class(tmp_path)
    hand_in(path, u1=python_bot(20), u3=python_bot(9))
    close(path)
    before = marks(path)
    arena("members", "team", "Next", "u1", "u3", "u4")
    arena("members", "add", "newcomer")
    arena("members", "team", "Pair", "newcomer")
    assert marks(path) == before | {"newcomer": marks(path)["newcomer"] | {"mark": 0}}

    arena("members", "team", "Pair", "u5", "--contest", "term")
    arena("members", "team", "Late", "u3", "u4", "--contest", "term", "--yes")
    assert [points(path)[name] for name in ("Ed Fox", "Cy Dunn", "Di Eve")] == [100, None, None]
    close(path)
    assert list(points(path).values()) == [100, 100, 30, 30, 100, 0]


def test_erasing_leaves_no_trace_and_changes_no_result(tmp_path, data_folder):
    path = marked_contest(tmp_path, "games-per-baseline = 2\ngames-per-pairing = 2")
    ann, _, cy, *_ = add_class(tmp_path)
    secret = "print('cy' + 's-own-words', file=sys.stderr)  # cys-own-source"
    hand_in(
        path,
        u1=python_bot(20, "pass  # the-pairs-source"),
        u3=python_bot(9, secret),
        u4=python_bot(1),
    )
    arena("members", "change", "u3", "--nickname", "cys-nickname")
    table, before, played = close(path), marks(path), games()
    copy = data_folder / "builds" / f"{before['Cy Dunn']['hash']}-00000000"  # as version 0.2.0 left
    write(
        copy.parent,
        {f"{copy.name}/bot.py": secret, f"{copy.name}.lock": "", f"{copy.name}.log": ""},
    )

    def traces(*words):
        files = [each.read_bytes() for each in data_folder.rglob("*") if each.is_file()]
        return [word for word in words if any(word.encode() in data for data in files)]

    words = [
        "Cy Dunn",
        "cys-nickname",
        "cys-own-words",
        "cys-own-source",
        "Ann Berg",
        ann["nickname"],
    ]
    assert traces(*words) == words
    assert "--yes" in arena("members", "remove", "Cy Dunn", code=2).stderr
    arena("members", "remove", "u1")  # who loses nothing, since the team goes on
    arena("members", "remove", "cys-nickname", "--yes")
    assert traces(*words, cy["nickname"], "the-pairs-source") == ["the-pairs-source"]

    assert marks(path) == {name: before[name] for name in ("Bob Cole", "Di Eve", "Ed Fox")}
    assert games().keys() == played.keys()
    names = [each["name"].replace("cys-nickname", "(removed 3)") for each in table["standings"]]
    assert [each["name"] for each in close(path)["standings"]] == names
    assert len(as_json("games", "--player", "(removed 3)", "--limit", 0)) == 2 * 2 + 4 * 2
