"""A match from Python."""

import asyncio
import json
import subprocess
import sys

import attrs
import numpy
import pytest

from tests.custom.example import FILE, ConnectFour
from tests.leagues.commands import invoke
from tests.leftovers import assert_all_end
from trio_arena import Bot, new_game, play_match
from trio_arena.leagues.match_report import describe_timing
from trio_arena.referee.one_game import Timing


class Lucky(Bot):
    """Plays as `random` does, and answers with a dict."""

    def __init__(self):
        self.seats = []

    def turn(self, view):
        return attrs.asdict(self.rng.choice(self.rules.legal_actions(view)))

    def end(self, result):
        self.seats.append(self.seat)


def untimed(fields):
    return fields | {"move_ms": None, "bots": None}


def test_it_has_the_fields_of_the_command_and_an_object_plays_as_in_a_worker():
    words = ("match", "leduc-poker", "random", "greedy", "-n", 60, "--seed", 1, "-j", 1)
    printed = json.loads(invoke(*words, "--sprt", "0,0.1", "--json").stdout)
    report = play_match("leduc-poker", Lucky, "greedy", games=60, seed=1, sprt=(0, 0.1))
    assert untimed(report.as_dict()) == untimed(printed)
    assert all(getattr(report, key) == printed[key] for key in printed.keys() - {"move_ms", "bots"})
    assert report.bots == ["Lucky", "greedy"]
    assert str(report).startswith("leduc-poker, 60 games, seed 1\n\nA      Lucky")


def test_an_object_plays_every_game_itself_and_is_copied_only_for_a_second_seat():
    bot = Lucky()
    play_match("leduc-poker", bot, "random", games=4)
    assert bot.seats == [0, 1, 0, 1]
    report = play_match("light-cycles", bot, bot, games=3, players=3, options={"size": 6})
    assert (report.seats, report.options) == (3, {"players": 3, "size": 6})
    assert len(bot.seats) == 7


def test_it_runs_where_asyncio_does_as_in_a_notebook_with_a_game_as_an_object(rogues):
    async def cell():
        game = new_game("tictactoe")
        return play_match(game, rogues.spec("none"), "best", games=4, move_seconds=0)

    report = asyncio.run(cell())
    assert (report.games, report.forfeits, report.wins[0]) == (4, [0, 0], 0)
    assert 0 < report.move_ms[0]["charged_mean"] <= report.move_ms[0]["mean"]
    assert len(rogues.pids) == 1
    assert_all_end(rogues.pids)


def test_its_games_can_be_stored(data_folder):
    play_match(ConnectFour, Lucky(), Lucky(), games=2, data=data_folder)
    assert "Lucky (B), Lucky (A)" in invoke("games").stdout


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_an_objects_exception_comes_out_as_itself(error):
    class Failing(Bot):
        def turn(self, view):
            raise error

    with pytest.raises(error):
        play_match("light-cycles", Failing, "random")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [({"column": numpy.int64(9)}, "illegal move"), (None, "not a valid drop"), (object(), "not a")],
)
def test_an_objects_wrong_answer_forfeits(answer, cause):
    class Wrong(Bot):
        def turn(self, view):
            return answer

    report = play_match(ConnectFour, Wrong, "random", games=2)
    assert report.forfeits == [2, 0]
    assert cause in str(report)


@pytest.mark.parametrize(
    ("bot", "given", "why"),
    [
        ("hunter", {}, "no such bot"),
        ("cmd:./missing", {}, "cannot start"),
        (len, {}, "a bot is a name"),
        ("best", {"games": 0}, "at least 1"),
        ("best", {"move_seconds": -1}, "a number from 0"),
        ("best", {"sed": 1}, "no option 'sed'"),
    ],
)
def test_what_cannot_be_used_is_a_value_error(bot, given, why):
    with pytest.raises(ValueError, match=why):
        play_match("tictactoe", bot, Lucky, **given)


def test_the_report_gives_the_charged_time_and_the_walls_where_they_differ():
    assert describe_timing(Timing(2, 0.4, 0.3, 0.4, 0.3)) == "200.000 ms a move, at most 300.0 ms"
    assert describe_timing(Timing(2, 0.4, 0.3, 0.1, 0.06)) == (
        "charged 50.000 ms a move, at most 60.0 ms (wall: 200.000 and 300.0)"
    )


def test_a_bots_process_does_not_pay_for_importing_it():
    code = "import sys, trio_arena; sys.exit(bool({'trio', 'numpy', 'click'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("edited", ["rules", "title"])
def test_a_game_that_was_edited_is_not_played_by_its_old_rules(tmp_path, edited):
    files = {part: tmp_path / f"{part}_with_edited_{edited}.py" for part in ("rules", "title")}
    files["title"].write_text("NAME = 'old'\n")
    naming = f"\nfrom {files['title'].stem} import NAME\nConnectFour.name = NAME\n"
    files["rules"].write_text(FILE.read_text("utf-8") + naming, "utf-8")
    game = f"{files['rules']}:ConnectFour"
    assert new_game(game).name == "old"
    with files[edited].open("a") as file:
        file.write("NAME = 'new'\n")
    with pytest.raises(ValueError, match=f"{files[edited].name} has changed .* restart Python"):
        play_match(game, "random", "random", games=2)
