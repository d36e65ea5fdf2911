"""A user's file is one ordinary module, and the files beside it win."""

import queue
import sys
import typing

import pytest

from tests.programs.samples import log_of_first_move, open_text, write
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.loading import load_class

RULES = """
from __future__ import annotations
import enum, attrs, shared
from trio_arena import Game

class Side(enum.Enum):
    LEFT = "left"

@attrs.frozen
class Seen:
    side: Side

class Race(Game):
    name, action_type, view_type = "race", Seen, Seen

    def play(self, seat, action): ...

    def view(self, seat):
        return Seen(Side.LEFT)

    def legal_actions(self, view):
        return [view]
"""
BOT = """
import shared
from trio_arena import Bot
from {} import Side

class Mine(Bot):
    def turn(self, view):
        print(__name__, view.side == Side.LEFT, shared.OWNER)
        return view
"""


@pytest.fixture(autouse=True)
def own_modules(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]


@pytest.mark.parametrize(
    ("game", "bot", "more", "owner"),
    [
        ("rules/game.py", "rules/mine.py", {}, "game"),
        ("rules/game.py", "entry/mine.py", {"entry/shared.py": "OWNER = 'bot'"}, "bot"),
        ("rules/game.py", "entry/mine.py", {"entry/game.py": RULES}, "game"),
        ("game", "entry/mine.py", {}, "game"),
        ("course.game", "entry/mine.py", {"rules/course/game.py": RULES}, "game"),
    ],
    ids=["beside it", "same helper's name", "its own copy", "module", "package"],
)
async def test_a_bot_imports_the_game_that_it_plays(tmp_path, monkeypatch, game, bot, more, owner):
    module = "game" if game.endswith(".py") else game
    files = {"rules/game.py": RULES, "rules/shared.py": "OWNER = 'game'", bot: BOT.format(module)}
    write(tmp_path, {**files, **more})
    monkeypatch.chdir(tmp_path if game.endswith(".py") else tmp_path / "rules")
    rules = load_game(f"{game}:Race")()
    async with open_text(f"{bot}:Mine", folder=tmp_path, game=rules) as running:
        await running.start(0, 1)
        await running.decide(rules.view(0))
        assert [part.text for part in running.log.take()] == [f"mine True {owner}\n"]


@pytest.mark.parametrize("name", ["queue", "token", "click", "webencodings"])
async def test_a_file_beside_a_bot_wins_over_a_library(tmp_path, name):
    source = f"""
import random, {name}
from trio_arena import Bot
class Mine(Bot):
    def turn(self, view):
        print({name}.OWNER)
        return random.choice(self.rules.legal_actions(view))
"""
    write(tmp_path, {"mine.py": source, f"{name}.py": "OWNER = 'bot'", "random.py": ""})
    assert await log_of_first_move(open_text("mine.py:Mine", folder=tmp_path)) == "bot\n"


def test_a_file_beside_a_game_does_not_take_a_library_from_us(tmp_path):
    write(tmp_path, {"a.py": "import queue\nclass A: owner = queue.OWNER", "queue.py": "OWNER = 1"})
    assert load_class(f"{tmp_path}/a.py:A").owner == 1
    assert sys.modules["queue"] is queue


def test_two_games_may_have_files_of_one_name(tmp_path):
    games = []
    for name in ("one", "two"):
        write(tmp_path / name, {"game.py": RULES, "shared.py": ""})
        games.append(load_class(f"{tmp_path}/{name}/game.py:Race"))
    assert load_class(f"{tmp_path}/one/game.py:Race") is games[0] is not games[1]
    for game in games:
        assert typing.get_type_hints(game.view_type)["side"] is type(game().view(0).side)
