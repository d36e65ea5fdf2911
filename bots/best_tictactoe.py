#!/usr/bin/env python3
"""The strongest tic-tac-toe bot, as a start for your own. It needs Trio Arena installed.

trio-arena match tictactoe bots/best_tictactoe.py:Perfect greedy
trio-arena match tictactoe "cmd:python3 bots/best_tictactoe.py" greedy
"""

from typing import Any

from trio_arena import Bot, create_bot, run_bot


class Perfect(Bot):
    """Asks the built-in `best`, which never loses."""

    def __init__(self) -> None:
        self.adviser = create_bot("tictactoe", "best")

    def start(self, game: str, seat: int, seed: int) -> None:
        super().start(game, seat, seed)
        self.adviser.start(game, seat, seed)

    def turn(self, view: Any) -> Any:
        """Return {"line": ..., "column": ...}, from 1 to 3, given `view.mark` and `view.board`."""
        return self.adviser.turn(view)


if __name__ == "__main__":
    run_bot(Perfect())
