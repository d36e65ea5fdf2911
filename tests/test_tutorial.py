"""The tutorial's bot, pasted in as the page says, gets the result that the page shows."""

import re

from tests.processes import ROOT

PAGE = (ROOT / "docs/guides/tutorial.md").read_text("utf-8")


def test_the_improved_bot_beats_greedy_as_shown(processes, tmp_path):
    assert processes.run("trio_arena", "new", "bot", "second", cwd=tmp_path).code == 0
    file = tmp_path / "second" / "bot.py"
    (improved,) = [b for b in re.findall(r"(?s)```python\n(.*?)```", PAGE) if "def choose" in b]
    (starter,) = re.findall(r"(?s)def choose.*?(?=\n\ndef )", file.read_text("utf-8"))
    file.write_text(file.read_text("utf-8").replace(starter, improved), "utf-8")

    command, shown = re.search(
        r"(?s)trio-arena (match othello dir:second greedy [^\n]*)\n```\n\n```text\n(.*?)```", PAGE
    ).groups()
    match = processes.run("trio_arena", *command.split(), "--move-seconds", 0, cwd=tmp_path)
    assert "A is stronger" in shown
    assert shown in match.stdout
