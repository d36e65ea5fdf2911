"""Battleships for one: seat 0 takes every shot, and seat 1 only places a fleet."""

from collections.abc import Sequence

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Action, Battleships

#: The moves of a solo game that are not shots.
FLEETS = 2


class Solo(Battleships):
    def play(self, seat: int, action: Action) -> Sequence[Shot]:
        events = super().play(seat, action)
        if not self.placing:
            self.turn = 0
        return events
