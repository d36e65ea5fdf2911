import shlex
import shutil
import subprocess
import sys

import pytest

from tests.processes import PATIENCE, ROOT, require
from trio_arena.contest.matches import MatchTotals, play_match
from trio_arena.contest.orders import Series, WorkerConfig
from trio_arena.games.catalog import GAMES
from trio_arena.programs.referee_side import BotLimits


@pytest.fixture(scope="module", params=["python", "node", "java"])
def starter(request, tmp_path_factory):
    if request.param == "python":
        return [sys.executable, "-I", "-S", f"{ROOT}/bots/starter.py"]
    if request.param == "node":
        require(shutil.which("node"), "Node.js is not installed")
        return ["node", f"{ROOT}/bots/starter.js"]
    require(shutil.which("javac"), "no JDK is installed")
    classes = tmp_path_factory.mktemp("classes")
    subprocess.run(["javac", "-d", classes, ROOT / "bots/Starter.java"], check=True)
    return ["java", "-cp", str(classes), "Starter"]


@pytest.mark.parametrize("game", list(GAMES)[:4])
async def test_a_starter_plays_a_match_without_a_forfeit(starter, game):
    totals = MatchTotals()
    config = WorkerConfig(game=game, bot_limits=BotLimits(move_seconds=PATIENCE))
    series = Series(("cmd:" + shlex.join(starter), "random"), "1", range(4))
    await play_match(config, series, totals, jobs=1)
    assert (totals.games, totals.forfeits) == (4, ({}, {}))
    if game == "battleships-classic":
        assert totals.wins[0] > totals.wins[1]
