import json
import shutil

import pytest
from click.testing import CliRunner

from tests.processes import ROOT
from tests.promises.answers import copy_format_1
from trio_arena.cli import main
from trio_arena.store.database import FILE_NAME
from trio_arena.store.history import open_archive


def arena(*arguments, code=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == code, result.output
    return result.output if code else result.stdout


@pytest.fixture
def stored(data_folder):
    data_folder.mkdir()
    shutil.copy(ROOT / "tests/store/format-1.sqlite3", data_folder / FILE_NAME)
    return json.loads(arena("games", "--json"))


def test_looking_at_no_games_makes_no_file(data_folder):
    assert arena("games") == f"No games are stored in {data_folder / FILE_NAME}\n"
    assert json.loads(arena("games", "--json")) == []
    assert "no stored game 'x'" in arena("replay", "x", code=2)
    assert not data_folder.exists()


def test_games_are_listed_newest_first_and_filtered(stored):
    assert [line.split()[1] for line in arena("games").splitlines()] == [g["id"] for g in stored]
    assert stored == sorted(stored, key=lambda game: -game["number"])
    (game,) = json.loads(arena("games", "--system", "rooms", "--player", "Żaneta", "--json"))
    assert game["game"] == "battleships-rooms"


def test_every_kind_of_game_is_replayed_and_exported(stored):
    for game in stored:
        steps, count = arena("replay", game["id"]), game["move_count"]
        assert f"Move {count} of {count}" in steps
        assert steps.endswith(arena("replay", str(game["number"]), "--last"))
        exported = json.loads(arena("replay", game["id"], "--json"))
        assert len(exported.pop("actions")) == count
        assert exported == game


def test_a_replay_gives_each_move_in_words(data_folder):
    arena("match", "othello", "random", "random", "-n", "1", "-j", "1", "--data", str(data_folder))
    first = json.loads(arena("replay", "1", "--json"))["actions"][0]["action"]
    assert f": {first['square']}\n" in arena("replay", "1").partition("Move 2 of")[0]


def test_the_league_games_of_format_1_are_found_under_their_league(tmp_path):
    data = ("--data", str(copy_format_1(tmp_path / "course")), "--limit", "0", "--json")
    found = json.loads(arena("games", *data, "--league", "league.toml"))
    assert len(found) == 22
    assert found == json.loads(arena("games", *data, "--system", "league"))
    assert "the latest are" in arena("games", *data, "--league", "other", code=2)


def test_games_are_paged_both_ways_and_found_by_part_of_a_name(stored, data_folder):
    numbers = [game["number"] for game in stored]
    with open_archive(data_folder / FILE_NAME) as archive:

        def found(**filters):
            return [game.number for game in archive.latest(with_private=True, **filters)]

        assert found(before=numbers[0], limit=2) == found(after=numbers[3], limit=2) == numbers[1:3]
        assert found(player_like=" żANE") == found(player="Żaneta") != []
        assert found(player_like="%") == []
        assert sorted(found(without_systems=("rooms",)) + found(system="rooms")) == sorted(numbers)


def test_pruning_needs_a_bound_and_keeps_the_newest(stored):
    assert "--keep" in arena("games", "prune", code=2)
    assert arena("games", "--keep", "2", "prune") == f"Deleted {len(stored) - 2} games.\n"
    assert json.loads(arena("games", "--json")) == stored[:2]


def test_a_damaged_file_is_refused(data_folder):
    data_folder.mkdir()
    (data_folder / FILE_NAME).write_text("not a database, " * 20)
    assert "is damaged" in arena("games", code=2)
