import json
import shutil

import pytest
from click.testing import CliRunner

from tests.processes import ROOT
from trio_arena.cli import main
from trio_arena.store.database import FILE_NAME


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


def test_pruning_needs_a_bound_and_keeps_the_newest(stored):
    assert "--keep" in arena("games", "prune", code=2)
    assert arena("games", "--keep", "2", "prune") == f"Deleted {len(stored) - 2} games.\n"
    assert json.loads(arena("games", "--json")) == stored[:2]


def test_a_damaged_file_is_refused(data_folder):
    data_folder.mkdir()
    (data_folder / FILE_NAME).write_text("not a database, " * 20)
    assert "is damaged" in arena("games", code=2)
