"""What a released version stored goes on from where it stopped.

`format-1/arena.sqlite3` was written by version 0.1.0, which was killed during each of these.
"""

import json
from functools import partial

import pytest
import trio

from tests.contest.commands import arena, as_json, quick_pool  # noqa: F401
from tests.processes import PATIENCE, ROOT
from tests.promises.answers import copy_format_1
from tests.rooms.players import SHIP_CELLS, Lobby, first_wins
from trio_arena.net.tasks import background
from trio_arena.tournament import BlockingClient, EndFile

ROOM_TOKENS = ("981a4d64c1480199658b8848559a9811", "e38f8e6b5ca1d6d8b417e3346527090e")
CONNECT_FOUR = ROOT / "bots/connect_four.py"


@pytest.fixture
def folder(tmp_path):
    return copy_format_1(tmp_path / "course")


def stored_ids(folder, system):
    listed = as_json("games", "--data", folder, "--system", system, "--limit", 0)
    return [game["id"] for game in reversed(listed)]


def test_a_rooms_game_in_play_is_finished(processes, folder):
    port = processes.start("trio_arena.rooms", "--port", 0, "--data", folder).port

    async def finish():
        async with background() as nursery:
            lobby = Lobby(partial(trio.open_tcp_stream, "127.0.0.1", port), nursery)
            first = await lobby.connect(f"?resume={ROOM_TOKENS[0]}")
            (shot,) = (await first.expect("state"))["shots"]
            assert (shot["x"], shot["y"]) == SHIP_CELLS[0]
            await first.expect("shoot")
            second = await lobby.connect(f"?resume={ROOM_TOKENS[1]}")
            await second.expect("state", "wait")
            await first_wins(first, second, already=1)

    trio.run(finish)
    assert len(stored_ids(folder, "rooms")) == 2


def test_a_half_played_league_plays_only_what_is_missing(folder):
    before = stored_ids(folder, "league")
    run = arena("league", folder / "league.toml", "--data", folder, "--json")
    assert "Playing 2 of 24 games; 22 were played earlier." in run.stderr
    after = stored_ids(folder, "league")
    assert (after[:22], len(after)) == (before, 24)
    lines = json.loads(run.stdout)["standings"]
    assert {line["name"]: (line["points"], line["byes"], line["rating"]) for line in lines} == {
        "best": (11.5, 0, 1840.7),
        "random": (8, 0, 1485.3),
        "luck": (8, 1, 1383.1),
        "greedy": (6.5, 1, 1444.7),
        "first": (2, 0, 1346.3),
    }


def test_a_half_played_tournament_plays_only_its_last_game(processes, folder):
    host = processes.start("trio_arena.tournament", "--port", 0, "--data", folder)
    with (
        BlockingClient(host.port, "a", secret="s-a") as a,
        BlockingClient(host.port, "b", secret="s-b"),
        BlockingClient(host.port, "c", secret="s-c"),
    ):
        while (file := a.receive(PATIENCE)).white is None:
            pass
        assert (file.white, file.black, file.games_played) == ("c", "a", 1)
        host.type("draw a\n")
        while not isinstance(file, EndFile):
            file = a.receive(PATIENCE)
    assert (file.scores, host.wait()) == ({"b": 3, "a": 4, "c": 4}, 0)
    assert len(stored_ids(folder, "tournament")) == 2


@pytest.mark.parametrize(
    ("match", "wins", "interval"),
    [
        (("tictactoe", "greedy", "random"), [26, 2], [0.758891, 0.969868]),
        (("battleships-classic", "density", "hunter"), [20, 10], [0.491047, 0.817152]),
        (
            (f"{CONNECT_FOUR}:ConnectFour", "random", f"{CONNECT_FOUR}:Greedy"),
            [1, 29],
            [0.001501, 0.174139],
        ),
    ],
)
def test_a_seeded_match_gives_the_released_result(match, wins, interval):
    result = as_json("match", *match, "-n", 30, "--seed", 7, "--jobs", 1)
    assert (result["wins"], result["score_interval"]) == (wins, interval)
