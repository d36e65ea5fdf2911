import csv
import json
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from click.testing import CliRunner

from tests.contest.commands import quick_pool  # noqa: F401
from tests.processes import ROOT
from trio_arena.cli import main
from trio_arena.engine.session import replay
from trio_arena.games.tictactoe.rules import TicTacToe
from trio_arena.store import archive, contests
from trio_arena.store.database import FILE_NAME

THREE = {"a": "best", "b": "greedy", "c": "random"}
FIVE = {**THREE, "d": "random", "e": "greedy"}


@pytest.fixture
def write(tmp_path):
    def write(bots, **settings):
        settings = {"game": "tictactoe", "games_per_pairing": 6, "move_seconds": 0} | settings
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        lines += ["[bots]", *(f'"{name}" = {json.dumps(spec)}' for name, spec in bots.items())]
        (path := tmp_path / "league.toml").write_text("\n".join(lines))
        return path

    return write


@pytest.fixture
def stored(data_folder):
    def stored(job):
        with closing(sqlite3.connect(f"file:{data_folder / FILE_NAME}?mode=ro", uri=True)) as db:
            return job(db)

    return stored


def invoke(*arguments):
    return CliRunner().invoke(main, ["league", "--jobs", "1", *map(str, arguments)])


def table(*arguments):
    done = invoke(*arguments, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def meetings(db):
    return Counter("".join(sorted(game.players)) for game in archive.latest(db, limit=10_000))


def game_count(db):
    return db.execute("SELECT count(*) FROM games").fetchone()[0]


def test_a_league_stores_its_games_and_report_and_exports_them(write, stored, tmp_path):
    exports = ("--results", tmp_path / "out.csv", "--results", tmp_path / "out.json")
    done = invoke(write(THREE, seed=1, games_per_pairing=20), *exports)
    assert "Won-drawn-lost" in done.stdout
    report = json.loads((tmp_path / "out.json").read_text())
    assert [line["name"] for line in report["standings"]] == ["a", "b", "c"]
    assert all(s["rating_low"] < s["rating"] < s["rating_high"] for s in report["standings"])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["losses"] == "0"

    [contest] = stored(contests.latest)
    assert (contest.kind, contest.finished, contest.report) == ("league", True, report)
    games = stored(lambda db: [archive.load(db, g.id) for g in archive.latest(db, limit=99)])
    assert all(replay(TicTacToe, moves).result == game.result for game, moves in games)
    assert {game.system for game, _ in games} == {"league"}
    assert set(Counter(tuple(game.players) for game, _ in games).values()) == {10}
    wins = Counter(g.players[g.result.winner] for g, _ in games if g.result.winner is not None)
    assert wins == Counter({line["name"]: line["wins"] for line in report["standings"]})


def test_only_a_new_or_changed_bots_games_are_played_again(write, stored, tmp_path):
    first = table(write(THREE))
    assert table(write(dict(reversed(THREE.items()))))["games_played"] == first["games_played"]
    assert stored(meetings) == {"ab": 6, "ac": 6, "bc": 6}

    (mine := tmp_path / "mine.py").write_text((ROOT / "bots/best_tictactoe.py").read_text())
    path = write({"d": "mine.py:Perfect", **THREE})
    assert table(path)["games_played"] == 36
    assert stored(meetings) == dict.fromkeys(["ab", "ac", "bc", "ad", "bd", "cd"], 6)

    mine.write_text(mine.read_text().replace('"best")', '"random")'))
    assert table(path)["games_played"] == 36
    assert stored(meetings) == {"ab": 6, "ac": 6, "bc": 6, "ad": 12, "bd": 12, "cd": 12}


def test_a_resumed_league_names_the_bots_whose_changes_it_cannot_see(write):
    starter = f"{sys.executable} -S {ROOT / 'bots/starter.py'}"
    path = write(
        {"a": "random", "b": f"cmd:sh -c '{starter}'", "c": f"cmd:{starter}"},
        games_per_pairing=1,
        sandbox="false",
    )
    assert "unnoticed" not in invoke(path).stderr
    assert "A change to b would go unnoticed" in invoke(path).stderr


def test_fresh_plays_everything_again(write, stored):
    path = write({"a": "best", "b": "random"})
    table(path)
    table(path, "--fresh")
    assert stored(meetings) == {"ab": 12}


def test_a_gauntlet_sets_one_bot_against_all(write, stored):
    report = table(write(FIVE, format="gauntlet", challenger="c"))
    assert stored(meetings) == {"ac": 6, "bc": 6, "cd": 6, "ce": 6}
    ratings = [line["rating"] for line in report["standings"]]
    assert ratings == sorted(ratings, reverse=True)


def test_a_swiss_league_has_no_rematch_and_scores_its_byes(write, stored):
    report = table(write(FIVE, format="swiss", rounds=3))
    assert list(stored(meetings).values()) == [6] * 6
    assert sorted(line["byes"] for line in report["standings"]) == [0, 0, 1, 1, 1]
    assert sum(line["points"] for line in report["standings"]) == 36 + 18


def test_the_seed_and_not_the_file_settles_swiss_byes_and_a_bye_wins_nothing(write):
    def played(names, seed):
        bots = dict.fromkeys(names, "random") | {"e": "greedy"}
        return table(write(bots, format="swiss", seed=seed, rounds=1), "--no-store")

    def bye(report):
        return next(line for line in report["standings"] if line["byes"])

    one, other = played("abcde", 1), played("abcde", 2)
    assert played("edcba", 1) == one
    assert bye(one)["name"] != bye(other)["name"]
    assert (bye(one)["points"], bye(one)["rank"]) == (6, 5)


def test_games_are_stored_under_their_league_with_seeds_versions_and_logs(write, stored, tmp_path):
    (tmp_path / "ann").mkdir()
    source = (ROOT / "tests/promises/format-1/first_free.py").read_text()
    (tmp_path / "ann/bot.py").write_text(f"import os; os.write(2, b'ready\\n')\n{source}")
    other = table(write({"a": "best", "b": "random"}, title="Other"))
    report = table(write({"ann": "dir:ann", "b": "random", "c": "best"}, title="Term"), "--fresh")

    def games(*filters):
        done = CliRunner().invoke(main, ["games", "--json", "--limit", "0", *filters])
        return json.loads(done.stdout)

    assert len(games("--league", "other")) == other["games_played"]
    lost = games("--league", "Term", "--player", "ann", "--opponent", "c", "--result", "loss")
    names = [line["name"] for line in report["standings"]]
    assert len(lost) == report["cross_table"][names.index("ann")][names.index("c")]["losses"] > 0
    versions = {line["name"]: line["version"] for line in report["standings"]}
    assert all(game["versions"] == [versions[name] for name in game["players"]] for game in lost)
    assert len({seed for game in lost for seed in game["bot_seeds"]}) == 2 * len(lost)
    first = games("--player", "ann")[-1]
    assert "| ready" in CliRunner().invoke(main, ["replay", first["id"], "--log", "ann"]).stdout


def test_the_table_warns_of_repeated_games(write):
    bot = f"cmd:{sys.executable} -S {ROOT / 'tests/promises/format-1/first_free.py'}"
    done = invoke(write({"a": bot, "b": bot}))
    assert "First place is shared by a, b." in done.stdout
    assert "the same few games were repeated in" in done.stdout
    assert table(write({"a": bot, "b": bot}, opening_moves=4, seed=1))["repeated"] == []


def test_broken_bots_are_all_reported_before_any_game(write, stored, rogues):
    path = write({**THREE, "crasher": rogues.spec("crash"), "ghost": "ghost.py:Ghost"})
    done = invoke(path)
    assert done.exit_code == 2
    assert "crasher failed its trial game: it exited with code 3\n    | about to" in done.stderr
    assert "ghost failed its trial game: there is no file 'ghost.py'" in done.stderr
    assert stored(game_count) == 0
    report = table(path, "--skip-broken")
    assert {line["name"] for line in report["standings"]} == set(THREE)
    assert [each["name"] for each in report["dropped"]] == ["crasher", "ghost"]


def test_a_bot_that_fails_later_forfeits_and_is_told_of_once(write, tmp_path):
    source = (ROOT / "bots/best_tictactoe.py").read_text()
    counting = "self.turns = getattr(self, 'turns', 0) + 1; return self.turns < 11 and self.adviser"
    (tmp_path / "mine.py").write_text(source.replace("return self.adviser", counting))
    path = write({"a": "best", "b": "mine.py:Perfect"}, games_per_pairing=6)
    done = invoke(path, "--no-store", "--jobs", 1)
    assert done.stderr.count("b forfeited a game against a: it wrote a line that is no") == 1
    assert "Forfeits: b 2" in done.stdout
    assert not (tmp_path / "data/arena.sqlite3").exists()


def test_a_league_that_is_killed_again_and_again_ends_the_same(write, stored, processes):
    # Swiss, since its later pairings hang on every earlier result.
    bots = {"a": "hunter", "b": "hunter", "c": "random", "d": "random", "e": "hunter"}
    path = write(bots, game="battleships-classic", seed=5, format="swiss", games_per_pairing=20)
    straight = table(path, "--no-store")
    kills = [0]
    while len(kills) <= 3 and kills[-1] < straight["games_played"]:
        league = processes.start("trio_arena", "league", path, "--jobs", 2)
        league.expect("Playing")
        while league.popen.poll() is None and stored(game_count) < kills[-1] + 15:
            time.sleep(0.01)
        league.popen.kill()
        league.popen.wait()
        kills.append(stored(game_count))
    assert 0 < kills[1] < straight["games_played"]
    assert table(path) == straight
    assert stored(game_count) == straight["games_played"] == 120


def test_two_runs_of_one_league_cannot_collide(write, processes):
    path = write(THREE, games_per_pairing=100_000)
    running = processes.start("trio_arena", "league", path, "--jobs", 1)
    running.expect("Playing 300,000 of 300,000 games")
    done = invoke(path)
    assert done.exit_code == 1
    assert "another process is running the league league.toml" in done.stderr
    assert running.stop() == 130
