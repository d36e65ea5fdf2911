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


class SettledByTheDeal(NumberedKeys):
    def __init__(self):
        super().__init__()
        self.result = Result(self.rng.randrange(2), "a natural")


class Turnless(NumberedKeys):
    turn, strict_turns = None, False


class Unshowable(NumberedKeys):
    def public_view(self):
        return {"heap": object()}


class OwnNames(NumberedKeys):
    """It uses each name that has since been given a meaning, for something of its own."""

    most_moves, opening_moves, rank_by_score, worst_score = 2, ("e4", "d4"), "no", "nil"
    rules = seconds = options = "its own"

    def __init__(self, label="plain"):
        super().__init__()
        self.rng, self.seed = range(1, 3), "its own"

    def legal_actions(self, view):
        return [Take(count) for count in self.rng if count <= min(view.left, self.most_moves)]

    def copy(self):
        return dict(self.taken)

    def scene(self, number):
        return ["Act one", "Act two"][number]

    def from_view(self, view, seat):
        return view.taken[seat]


@attrs.frozen
class Bid:
    coins: int


@attrs.frozen
class Purse:
    seat: int
    prize: int
    won: tuple[int, ...]


class Auction(Game):
    """Sealed bids for three prizes that a die sets. In the second round seat 0 sits out."""

    name, action_type, view_type = "auction", Bid, Purse
    rank_by_score, worst_score = True, -10

    def __init__(self, players: int = 3, note: str = "") -> None:
        self.seats, self.turn = players, tuple(range(players))
        self.won, self.round, self.prize = [0] * players, 0, self.rng.randint(1, 1000)

    def play_together(self, actions):
        seat = max(actions, key=lambda seat: actions[seat].coins)
        self.won[seat] += self.prize - actions[seat].coins
        self.round, self.prize = self.round + 1, self.rng.randint(1, 1000)
        self.turn = tuple(range(self.round % 2, self.seats))
        if self.round == 3:
            self.result = Result.from_scores(self.won)

    def view(self, seat):
        return Purse(seat, self.prize, tuple(self.won))

    def public_view(self):
        return {"won": tuple(self.won)}

    def legal_actions(self, view):
        return [Bid(coins) for coins in range(4)]


class MixedSteps(Auction):
    """Eight seats, of which the last moves alone between the rounds. It is ranked by wins."""

    rank_by_score = False

    def __init__(self):
        super().__init__(8)

    def play_together(self, actions):
        super().play_together(actions)
        self.next_turn, self.turn = self.turn, 7

    def play(self, seat, action):
        if action not in self.legal_actions(None):
            raise RuleError("bid up to three")
        self.turn = self.next_turn


class CutShort(Auction):
    """Its limit falls in the middle of a step."""

    most_moves = 4


@attrs.define
class Slotted(NumberedKeys):
    taken: dict = attrs.Factory(lambda: {0: 0, 1: 0})

    def ending(self, seat):
        return Result(self.rng.randrange(2))
