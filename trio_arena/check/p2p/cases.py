"""What a p2p program must do. Each module that is imported here adds its cases to the suite."""

from trio_arena.check.p2p import answers, departures, messages, output, resends
from trio_arena.check.p2p.game_starter import SUITE

__all__ = ["SUITE", "answers", "departures", "messages", "output", "resends"]
