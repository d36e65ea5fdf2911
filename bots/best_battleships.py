#!/usr/bin/env python3
"""The strongest Battleships bot, as a start for your own. It needs Trio Arena installed.

trio-arena match battleships-classic bots/best_battleships.py:Admiral density
trio-arena match battleships-classic "cmd:python3 bots/best_battleships.py" density
"""

from collections.abc import Sequence
from typing import Any

from trio_arena import Bot, create_bot, run_bot


class Admiral(Bot):
    """Asks the built-in `best` at every step. Replace one method, and measure the difference."""

    def __init__(self) -> None:
        self.advisers: dict[str, Bot] = {}

    def start(self, game: str, seat: int, seed: int) -> None:
        super().start(game, seat, seed)
        if game not in self.advisers:
            self.advisers[game] = create_bot(game, "best")
        self.adviser = self.advisers[game]
        self.adviser.start(game, seat, seed)

    def place(self) -> Sequence[Sequence[tuple[int, int]]]:
        """Return the ships, each as its (row, column) cells."""
        return self.adviser.place()

    def turn(self, view: Any) -> Any:
        """Return {"row": ..., "column": ...}. Each of `view.shots` has those and a `result`."""
        return self.adviser.turn(view)

    def end(self, result: str) -> None:
        self.adviser.end(result)


if __name__ == "__main__":
    run_bot(Admiral())
