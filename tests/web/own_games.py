"""A developer's game with no scene, no public view and no `__str__`."""

import attrs

from trio_arena import Game, Result, RuleError


@attrs.frozen
class Take:
    stones: int


@attrs.frozen
class Heap:
    left: int


class Nim(Game[Take, Heap]):
    """Take one or two stones. Whoever takes the last one wins."""

    name, action_type, view_type = "nim", Take, Heap

    def __init__(self, heap: int = 7) -> None:
        self.left = heap

    def play(self, seat, action):
        if action not in self.legal_actions(self.view(seat)):
            raise RuleError("take one or two")
        self.left -= action.stones
        self.turn = 1 - seat
        if not self.left:
            self.result = Result(seat)

    def view(self, seat):
        return Heap(self.left)

    def legal_actions(self, view):
        return [Take(stones) for stones in (1, 2) if stones <= view.left]
