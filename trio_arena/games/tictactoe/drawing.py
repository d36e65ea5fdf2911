"""The board as lines of text."""

from collections.abc import Sequence

from trio_arena.text import printable


def noughts_and_crosses(board: Sequence[Sequence[str]]) -> str:
    rows = [
        f"{number}  " + " | ".join(printable(mark) or " " for mark in row)
        for number, row in enumerate(board, 1)
    ]
    return "   1   2   3\n" + "\n  ---+---+---\n".join(rows)
