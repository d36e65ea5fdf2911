"""In a league, only a bot's own fault costs it a game, and no bot harms or reads another."""

import json
import shutil

from click.testing import CliRunner

from tests.contest.commands import quick_pool  # noqa: F401
from tests.contest.hosting import needs_sandbox
from tests.programs.samples import python_bot, write
from trio_arena.cli import main
from trio_arena.referee.one_game import seeds_for

HEAD = 'game = "tictactoe"\nseed = 1\ngames-per-pairing = 4\nmove-seconds = 30\n'


def league(folder, *flags):
    return CliRunner().invoke(main, ["league", str(folder / "l.toml"), "-j", "1", "--json", *flags])


def forfeits(done):
    return {each["name"]: each["forfeits"] for each in json.loads(done.stdout)["standings"]}


def with_a_library(folder, failing):
    """A bot that fails to start as its nth process, for each n that makes `failing` true."""
    starts = folder / "starts"
    counting = f"n = open({str(starts)!r}, 'a').write('x') and os.path.getsize({str(starts)!r})"
    bot = python_bot(first=f"{counting}\nif {failing}: import a_library")
    bots = '[bots]\nneedy = "cmd:python3 needy.py"\na = "random"\nb = "greedy"'
    write(folder, {"needy.py": bot, "l.toml": f"{HEAD}sandbox = false\n{bots}"})


def test_a_bot_that_cannot_start_after_its_trial_waits_while_the_others_play(tmp_path):
    with_a_library(tmp_path, "1 < n < 6")
    stopped = league(tmp_path)
    assert stopped.exit_code == 2
    assert "needy cannot be run: it passed its trial, and now cannot start" in stopped.stderr
    done = league(tmp_path)
    assert "Playing 8 of 12 games; 4 were played earlier." in done.stderr
    assert forfeits(done)["needy"] == 0


def test_a_failure_that_passes_costs_no_game(tmp_path):
    with_a_library(tmp_path, "n == 2")
    assert forfeits(league(tmp_path))["needy"] == 0


def test_a_bot_gains_nothing_by_acting_the_part(tmp_path):
    """It looks as if the disk were full, but only in the games that it would rather not play."""
    act = "message['seed'] in TRIALS or sys.exit('OSError: No space left on device')"
    trials = [seed for number in range(2) for seed in seeds_for("trial", number)]
    bot = python_bot(first=f"TRIALS = {trials}", start=act)
    bots = '[bots]\nactor = "cmd:python3 actor.py"\na = "random"'
    write(tmp_path, {"actor.py": bot, "l.toml": f"{HEAD}sandbox = false\n{bots}"})
    assert forfeits(league(tmp_path)) == {"actor": 4, "a": 0}


@needs_sandbox
def test_by_default_a_bot_runs_in_the_sandbox(tmp_path):
    careless = python_bot(first=f"os.system('rm -f {tmp_path}/marks.csv')")
    bots = '[bots]\nann = "dir:ann"\na = "random"'
    write(tmp_path, {"marks.csv": "", "ann/bot.py": careless, "l.toml": HEAD + bots})
    assert (league(tmp_path).exit_code, (tmp_path / "marks.csv").exists()) == (0, True)
    league(tmp_path, "--no-sandbox", "--fresh")
    assert not (tmp_path / "marks.csv").exists()


def test_with_no_sandbox_only_built_in_bots_play_and_both_ways_on_are_named(tmp_path, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **k: None if name == "bwrap" else which(name, **k)
    )
    bots = '[bots]\na = "random"\nb = "greedy"\n'
    assert league(write(tmp_path, {"l.toml": HEAD + bots})).exit_code == 0
    write(tmp_path, {"ann/bot.py": python_bot(), "l.toml": f'{HEAD}{bots}ann = "dir:ann"'})
    refused = league(tmp_path)
    assert refused.exit_code == 2
    assert "the sandbox needs" in refused.stderr
    assert "--no-sandbox" in refused.stderr


def test_a_change_to_any_of_a_programs_files_plays_its_games_again(tmp_path):
    game = "import of_the_game\nfrom trio_arena.games.tictactoe.rules import TicTacToe\n"
    head = HEAD.replace("tictactoe", "game.py:Mine") + 'sandbox = false\ngame-files = "*.txt"\n'
    files = {
        "game.py": f"{game}class Mine(TicTacToe): name = 'mine'",
        "bot.py": python_bot(first="import of_the_bot"),
        "l.toml": f'{head}[bots]\na = "cmd:python3 bot.py"\nb = "random"',
        **dict.fromkeys(("of_the_game.py", "of_the_bot.py", "board.txt", "unrelated.py"), ""),
    }
    league(write(tmp_path, files))
    assert "All 4 games were played" in league(write(tmp_path, {"unrelated.py": "# new"})).stderr
    for changed in ("of_the_game.py", "of_the_bot.py", "board.txt"):
        assert "Playing 4 of 4 games." in league(write(tmp_path, {changed: "# new"})).stderr
