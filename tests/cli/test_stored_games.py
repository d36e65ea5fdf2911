import errno
import json
import re
import shutil

import pytest

from tests.custom.example import FILE
from tests.leagues.commands import invoke
from tests.processes import ROOT
from tests.promises.answers import copy_format_1
from trio_arena import new_game, play_match
from trio_arena.cli.commands import games as games_command
from trio_arena.store.database import FILE_NAME
from trio_arena.store.history import open_archive


def arena(*arguments, code=0):
    result = invoke(*arguments)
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


def exported(*flags):
    return list(map(json.loads, arena("games", "export", "-", *flags).splitlines()))


def store_games(game, data_folder, games=1):
    play_match(new_game(game), "random", "random", games=games, seed=1, data=data_folder)


@pytest.mark.parametrize(
    ("game", "label"),
    [
        ("othello", r"[a-h][1-8]|pass"),
        ("battleships-classic", r"placing|[A-J]\d+, (miss|hit|sunk)"),
        ("openspiel:tic_tac_toe", r"[xo]\(\d,\d\)"),
        ("openspiel:matrix_rps", "Rock|Paper|Scissors"),
    ],
)
def test_a_replay_and_an_export_give_each_move_the_same_label(data_folder, game, label):
    store_games(game, data_folder)
    labels = [move["label"] for move in exported()[0]["moves"]]
    assert all(re.fullmatch(label, each) for each in labels)
    assert re.findall(r"(?m)^Move \d+ of .*: (.*)", arena("replay", "1")) == labels


def test_an_export_says_who_chose_each_move(data_folder):
    store_games("othello", data_folder, games=2)
    for game, first in zip(exported(), ("random (A)", "random (B)"), strict=True):
        assert [move["by_referee"] for move in game["moves"][:6]] == [True] * 4 + [False] * 2
        assert (game["moves"][4]["seat"], game["moves"][4]["player"]) == (0, first)
        again = new_game(game["game"], **game["options"])
        for move in game["moves"]:
            again.apply(move["seat"], move["action"])
        assert list(again.result.scores) == game["result"]["scores"]


def test_an_export_has_what_the_list_has_oldest_first(stored, tmp_path):
    arena("games", "export", str(file := tmp_path / "all.jsonl"))
    games = list(map(json.loads, file.read_bytes().splitlines()))
    assert [len(game.pop("moves")) for game in games] == [g["move_count"] for g in stored[::-1]]
    assert games == stored[::-1]
    for flags in (("--player", "Żaneta"), ("--limit", "2"), ("--game", "tictactoe")):
        listed = json.loads(arena("games", "--json", *flags))
        assert [game["id"] for game in exported(*flags)] == [game["id"] for game in listed[::-1]]


def test_an_export_that_is_refused_leaves_every_file_alone(stored, data_folder, tmp_path):
    (file := tmp_path / "old.jsonl").write_text("kept")
    assert "No such games" in arena("games", "export", str(file), "--player", "nobody", code=1)
    assert "only a .jsonl" in arena("games", "export", str(data_folder / FILE_NAME), code=2)
    assert "cannot write" in arena("games", "export", str(tmp_path / "no/such.jsonl"), code=2)
    assert file.read_text() == "kept"


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [(OSError(errno.ENOSPC, "No space"), 1, "old.jsonl: No space"), (KeyboardInterrupt, 130, "")],
)
def test_an_export_that_stops_halfway_leaves_the_old_file(
    data_folder, tmp_path, monkeypatch, error, code, message
):
    store_games("tictactoe", data_folder, games=2)
    (folder := tmp_path / "exports").mkdir()
    (file := folder / "old.jsonl").write_text("kept")
    file.chmod(0o600)
    mode = file.stat().st_mode

    def one_line(*_):
        yield b"{}\n"
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(games_command, "_export_lines", one_line)
        assert message in arena("games", "export", str(file), code=code)
    assert [each.read_text() for each in folder.iterdir()] == ["kept"]
    arena("games", "export", str(file))
    assert (file.read_bytes().count(b"\n"), file.stat().st_mode) == (2, mode)


def test_a_game_of_ones_own_is_labelled_by_its_rules_if_they_are_given(data_folder, tmp_path):
    text = FILE.read_text("utf-8").replace(
        "from the left\n", "\n    def __str__(self): return f'#{self.column}'\n"
    )
    (file := tmp_path / "labelled_four.py").write_text(text, "utf-8")
    store_games(f"{file}:ConnectFour", data_folder)
    store_games("tictactoe", data_folder)
    (game,) = exported("--game", f"{file}:ConnectFour")
    column = game["moves"][0]["action"]["column"]
    assert game["moves"][0]["label"] == f"#{column}"
    assert exported()[0]["moves"][0]["label"] == f"column: {column}"


def test_a_log_shows_the_time_that_each_move_was_charged(data_folder, rogues):
    game = new_game("tictactoe")
    play_match(game, rogues.spec("none"), "best", games=1, data=data_folder, move_seconds=0)
    assert re.search(
        r"(?m)^ +move 3 \| \(charged \d+\.\d{3} s\)$", arena("replay", "1", "--log", "0")
    )
    charged = json.loads(arena("replay", "1", "--log", "0", "--json"))["charged"]
    assert [each["move"] for each in charged[:2]] == [1, 3]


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
