"""The starters in bots/, and those that `trio-arena new` writes."""

import shlex
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.processes import PATIENCE, ROOT, require
from tests.programs.samples import specs
from trio_arena import templates
from trio_arena.cli import main
from trio_arena.games.catalog import GAMES
from trio_arena.referee.game_loading import load_game
from trio_arena.referee.limits import BotLimits
from trio_arena.referee.orders import Series, WorkerConfig
from trio_arena.referee.seating import open_table
from trio_arena.testing import check_game, play_game

TOOLS = {"javascript": "node", "java": "javac", "cpp": "g++"}
ODD_ACTIONS = r"""
import attrs
from trio_arena import Game, Result, RuleError

@attrs.frozen
class Say:
    text: str
    numbers: tuple[int, float]
    rest: tuple[bool | None, ...]

SAY = Say('"],}: \\ \n\x01 żółć 🎲', (-7, 1e-7), (True, None))

class Odd(Game):
    name, action_type, view_type = "odd", Say, Say

    def play(self, seat, action):
        if action != SAY:
            raise RuleError("garbled")
        self.result = Result(seat)

    def view(self, seat):
        return SAY

    def legal_actions(self, view):
        return [SAY]
"""


def new(*arguments):
    return CliRunner().invoke(main, ["new", *arguments])


async def match(game, bot, games):
    """The outcomes of games against `random`, refereed in this process."""
    config = WorkerConfig(game=game, bot_limits=BotLimits(move_seconds=PATIENCE))
    series, outcomes = Series(specs(bot, "random"), "1", range(games)), []

    async def take(progress):
        outcomes.extend(progress.outcomes)

    async with open_table(config, load_game(game), series) as table:
        await table.play(series, take)
    assert [each.forfeits for each in outcomes] == [[]] * games, game
    return outcomes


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
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", str(classes), "Starter"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("game", GAMES)
async def test_a_starter_plays_a_match_without_a_forfeit(starter, game):
    outcomes = await match(game, "cmd:" + shlex.join(starter), 4)
    if game == "battleships-classic":
        assert sum(each.result.winner == each.seat for each in outcomes) > 2


@pytest.mark.parametrize("language", templates.BOT_FILES)
async def test_a_new_bot_plays_any_game_as_a_folder(folder, language):
    if tool := TOOLS.get(language):
        require(shutil.which(tool), f"{tool} is not installed")
    assert "dir:mine" in new("bot", "mine", "--language", language).stdout
    (folder / "odd.py").write_text(ODD_ACTIONS, "utf-8")
    for game in ("battleships-p2p", f"{folder}/odd.py:Odd"):
        await match(game, f"dir:{folder}/mine", 2)


def test_the_two_java_starters_read_and_write_json_alike():
    sources = templates.bot_source("java"), (ROOT / "bots/Starter.java").read_text("utf-8")
    first, second = (source[source.index("static class Json") :] for source in sources)
    assert first == second


@pytest.mark.parametrize(
    ("typed", "spec", "name"),
    [
        ("five-dice", "five_dice.py:FiveDice", "five-dice"),
        ("five_dice.py", "five_dice.py:FiveDice", "five-dice"),
        ("game", "game.py:MyGame", "game"),
        ("careful", "careful.py:MyCareful", "careful"),
        ("21", "21.py:My21", "21"),
        ("kółko", "kółko.py:Kółko", "kółko"),
    ],
)
def test_a_new_game_passes_the_checks_and_mcts_plays_it(folder, typed, spec, name):
    assert f"match {spec} " in new("game", typed).stdout
    rules = load_game(f"{folder}/{spec}", {"goal": 6})
    check_game(rules, games=3)
    assert rules().name == name
    assert max(play_game(rules, "mcts-3", "random").result.scores) >= 6


@pytest.mark.parametrize("kind", ["game", "bot"])
@pytest.mark.parametrize("name", ["", "my game", "../up", 'a"b', "x" * 300, "\x1b[2J"])
def test_a_name_that_will_not_do_is_refused(folder, kind, name):
    done = new(kind, name)
    assert (done.exit_code, "will not do as a name" in done.stderr) == (2, True)
    assert list(folder.iterdir()) == []


def test_nothing_is_overwritten_or_hidden(folder):
    (folder / "mine").mkdir()
    for file in ("mine.py", "mine/bot.js", "plain"):
        (folder / file).write_text("my work")
    for arguments in [("game", "mine"), ("bot", "mine"), ("bot", "plain")]:
        assert "is there already" in new(*arguments).stderr
    assert "would hide a module" in new("game", "random").stderr
    assert [file.read_text() for file in folder.rglob("*") if file.is_file()] == ["my work"] * 3
