"""Games that keep the documented interface in ways that are easy to mishandle."""

import attrs

from trio_arena import Game, Result, RuleError


@attrs.frozen
class Take:
    count: int


@attrs.frozen
class Heap:
    left: int
    taken: dict[int, int]


class NumberedKeys(Game):
    """Whoever takes the last of seven counters wins."""

    name, action_type, view_type = "numbered-keys", Take, Heap

    def __init__(self):
        self.taken = {0: 0, 1: 0}

    def play(self, seat, action):
        if action not in self.legal_actions(self.view(seat)):
            raise RuleError("take one or two of those that are left")
        self.taken[seat] += action.count
        self.turn = 1 - seat
        if not self.view(seat).left:
            self.result = self.ending(seat)

    def ending(self, seat):
        return Result(seat)

    def view(self, seat):
        return Heap(7 - sum(self.taken.values()), dict(self.taken))

    def legal_actions(self, view):
        return [Take(count) for count in (1, 2) if count <= view.left]


class BooleanWinner(NumberedKeys):
    def ending(self, seat):
        return Result(self.taken[1] > self.taken[0])


class Namesake(NumberedKeys):
    name = "tictactoe"


class Endless(NumberedKeys):
    def play(self, seat, action):
        super().play(seat, action)
        self.taken = {0: 0, 1: 0}


class GivenUp(NumberedKeys):
    def ending(self, seat):
        return Result(None, "no contest", aborted=True)


class SometimesGivenUp(NumberedKeys):
    def ending(self, seat):
        return Result(None, "no contest", aborted=True) if seat else Result(0)


class Turnless(NumberedKeys):
    turn, strict_turns = None, False


class Unshowable(NumberedKeys):
    def public_view(self):
        return {"heap": object()}
