"""The bots of the guides, saved as their pages say, do what those pages show."""

import re
import shutil

import numpy
import pytest

from tests.leagues.commands import invoke, match_json
from tests.processes import ROOT
from tests.programs.samples import write

TUTORIAL, TRAINING, PLAYING = (
    (ROOT / f"docs/guides/{name}.md").read_text("utf-8")
    for name in ("tutorial", "training", "playing")
)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def block_with(text, page):
    (block,) = [each for each in re.findall(r"(?s)```python\n(.*?)```", page) if text in each]
    return block


def test_the_second_bot_beats_greedy_as_shown(tmp_path):
    write(tmp_path, {"second.py": block_with("class Second", TUTORIAL)})
    command, shown = re.search(
        r"(?s)trio-arena (match othello second\S+ greedy [^\n]*)\n```\n\n```text\n(.*?)```",
        TUTORIAL,
    ).groups()
    assert "A is stronger" in shown
    assert shown in invoke(*command.split(), "--move-seconds", 0, "--jobs", 1).stdout


def test_the_guide_to_playing_names_a_bot_that_the_tutorial_makes():
    assert f"match othello {re.search(r'othello --bot (.+)', PLAYING)[1]} " in TUTORIAL


def test_the_trained_bot_plays_by_its_weights_with_numpy_alone(tmp_path):
    shutil.copytree(ROOT / "bots", tmp_path / "bots")
    (manifest,) = re.findall(r"write_text\('(.*)'\)", block_with("MaskablePPO", TRAINING))
    code = block_with("class Learned", TRAINING)
    write(tmp_path, {"learned/learned.py": code, "learned/bot.toml": manifest})
    zeros = map(numpy.zeros, [(64, 84), 64, (64, 64), 64, (7, 64)])
    numpy.savez("learned/weights.npz", *zeros, [0, 1, 3, 6, 4, 2, 0])  # it likes the middle
    game = re.search(r"trio-arena match (\S+) dir:learned", TRAINING)[1]
    report = match_json(game, "dir:learned", "random", "-n", 20, "-j", 1, "--seed", 1)
    assert (report["forfeits"], report["verdict"]) == ([0, 0], "A")
