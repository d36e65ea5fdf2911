"""Closing a contest: whose fault a failure is, and that published finals stand."""

import time

import pytest
import trio

from tests.contest.commands import arena, close, games, hand_in, quick_pool  # noqa: F401
from tests.contest.hosting import needs_sandbox, open_host, python_bot, write_contest, zipped
from tests.programs.samples import write
from trio_arena.contest.contest_file import read_contest
from trio_arena.leagues.settings import BadSettings

pytestmark = needs_sandbox

SETTINGS = 'games-per-pairing = 2\n[bots]\nhouse = "random"'


def test_published_finals_stand_until_the_host_changes_them(tmp_path):
    path = write_contest(tmp_path, SETTINGS)
    hand_in(path, ann=python_bot(20), bob=python_bot(5), cy=python_bot(9))
    table, played = close(path), games()
    assert len(played) == table["games_played"] == 12

    game = tmp_path / "highest.py"
    game.write_text(game.read_text().replace("Name a number", "Say a number"))
    assert "--yes" in arena("members", "remove", "cy", code=2).stderr
    arena("members", "remove", "cy", "--yes")
    assert "Deleted 0" in arena("games", "prune", "--keep", 0).stdout
    again = close(path)
    assert ([s["points"] for s in again["standings"]], games().keys()) == (
        [s["points"] for s in table["standings"]],
        played.keys(),
    )

    # Bob plays Ann and the house again. His games against Cy, who has gone, stand.
    assert close(path, "--replay", "bob") == again
    new = [game["players"] for id, game in games().items() if id not in played]
    assert sorted(map(sorted, new)) == [["ann", "bob"]] * 2 + [["bob", "house"]] * 2
    assert len(games()) == 12

    assert "--yes" in arena("contest", "reopen", path, code=2).stderr
    arena("contest", "reopen", path, "--yes")
    hand_in(path, bob=python_bot(20, "pass  # better"))
    assert close(path)["games_played"] == 6


async def blocked(path):
    async with open_host(path) as host:
        return (await host.get("/api/contests/term"))["blocked"]


def test_a_bot_that_this_machine_can_no_longer_run_loses_no_game(tmp_path, monkeypatch):
    path = write_contest(tmp_path, SETTINGS)
    write(tmp_path, {"opt/bin/lang.sh": '#!/bin/sh\nexec python3 "$@"\n'})
    monkeypatch.setenv("TRIO_ARENA_SANDBOX_PATHS", str(tmp_path / "opt"))
    work = zipped({"bot.py": python_bot(20), "bot.toml": 'run = "lang.sh bot.py"'})
    hand_in(path, ann=work, bob=python_bot(5))

    monkeypatch.delenv("TRIO_ARENA_SANDBOX_PATHS")
    assert "--skip-broken" in close(path, code=2).stderr
    assert not games()
    assert "The finals wait for the host: ann failed" in trio.run(blocked, path)
    without = close(path, "--skip-broken")
    assert trio.run(blocked, path) is None
    assert [each["name"] for each in without["dropped"]] == ["ann"]
    assert "--skip-broken" in close(path, code=2).stderr
    assert close(path, "--skip-broken") == without

    monkeypatch.setenv("TRIO_ARENA_SANDBOX_PATHS", str(tmp_path / "opt"))
    table = close(path)
    assert (table["standings"][0]["name"], table["dropped"], len(games())) == ("ann", [], 6)
    assert not any(each["forfeits"] for each in table["standings"])


def test_closing_before_the_deadline_asks_first(tmp_path):
    path = write_contest(tmp_path, f"closes = 2999-01-01\n{SETTINGS}")
    hand_in(path, ann=python_bot(20))
    assert "until 2999-01-01 23:59" in close(path, code=2).stderr
    assert close(path, "--yes")["games_played"] == 2


def test_a_contest_is_known_by_its_name(tmp_path):
    path = write_contest(tmp_path, SETTINGS)
    hand_in(path, ann=python_bot(20))
    moved = path.rename(tmp_path / "moved.toml")
    with pytest.raises(BadSettings, match=r'term is open .* name = "term" .* --new-contest'):
        hand_in(moved)
    moved.write_text('name = "term"\n' + moved.read_text())
    assert close(moved)["games_played"] == 2
    moved.write_text("closes = 2999-01-01\n" + moved.read_text())
    with pytest.raises(BadSettings, match=r"term is closed, .* another `name`"):
        hand_in(moved)


def test_a_member_cannot_take_the_name_of_a_baseline(tmp_path):
    hand_in(write_contest(tmp_path, SETTINGS))
    assert "baseline" in arena("members", "add", "H0use", code=2).stderr


def test_a_trial_plays_every_seat(tmp_path):
    second_seat_fails = python_bot(9, "assert '\"view\":0' in line")
    accepted, log = hand_in(write_contest(tmp_path), tried=True, ann=second_seat_fails)["ann"]
    assert (accepted, "AssertionError" in log) == (False, True)


CALLING = """
from trio_arena import Bot, create_bot

class Mine(Bot):
    def turn(self, view):
        adviser = create_bot(self.rules, "{}")
        adviser.start(self.game, self.seat, 0)
        return adviser.turn(view)
"""


@pytest.mark.parametrize("allowed", [False, True])
def test_an_entry_gets_the_rules_and_random_but_no_other_built_in_bot(tmp_path, allowed):
    path = tmp_path / "term.toml"
    path.write_text(f'game = "tictactoe"\nmove-seconds = 30\nlibrary-bots = {allowed}'.lower())
    works = {
        name: zipped({"mine.py": CALLING.format(name), "bot.toml": 'class = "mine.py:Mine"'})
        for name in ("random", "best")
    }
    verdicts = hand_in(path, tried=True, **works)
    assert (verdicts["random"][0], verdicts["best"][0]) == (True, allowed)
    assert allowed or "keeps the built-in bots from its entries" in verdicts["best"][1]


def test_a_baseline_in_the_games_own_file_is_refused(tmp_path):
    with pytest.raises(BadSettings, match=r"lies in a file of the game.*library-bots = true"):
        read_contest(write_contest(tmp_path, '[bots]\nhouse = "highest.py:Strong"'))


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed")
def test_the_suggested_deadline_has_that_days_offset(tmp_path, monkeypatch, request):
    today = time.localtime().tm_yday
    request.addfinalizer(time.tzset)
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", f"WIN-1SUM-2,J{(today - 100) % 365 + 1},J{(today + 6) % 365 + 1}")
        time.tzset()
        arena("new", "contest", "autumn")
    assert "T23:59:00+01:00" in (tmp_path / "autumn.toml").read_text()


def test_a_replay_that_cannot_be_finished_changes_nothing(tmp_path, monkeypatch):
    path = write_contest(tmp_path, SETTINGS)
    write(tmp_path, {"opt/bin/lang.sh": '#!/bin/sh\nexec python3 "$@"\n'})
    monkeypatch.setenv("TRIO_ARENA_SANDBOX_PATHS", str(tmp_path / "opt"))
    work = zipped({"bot.py": python_bot(20), "bot.toml": 'run = "lang.sh bot.py"'})
    hand_in(path, ann=work, bob=python_bot(5))
    table, played = close(path), games()
    monkeypatch.delenv("TRIO_ARENA_SANDBOX_PATHS")
    path.write_text(path.read_text().replace("pairing = 2", "pairing = 50"))

    close(path, "--replay", "bob", code=2)
    assert (close(path), games()) == (table, played)
    assert close(path, "--replay", "bob", "--skip-broken") == table
    new = [sorted(game["players"]) for id, game in games().items() if id not in played]
    assert (new, len(games())) == ([["bob", "house"]] * 2, 6)
