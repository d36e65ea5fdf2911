"""What a p2p program must do. Each module that is imported here adds its cases to the suite."""

from trio_arena.check.p2p import answers, messages, output, resends
from trio_arena.check.p2p.game_starter import SUITE

__all__ = ["SUITE", "answers", "messages", "output", "resends"]
