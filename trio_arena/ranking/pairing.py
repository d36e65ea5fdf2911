"""Who plays whom, round by round. A player is any hashable value, such as a name.

Nobody is in two games of one round, so a round's games can run at once. The same input always
gives the same rounds, which is how a stopped contest finds its place again.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import Generic, TypeVar

import attrs

P = TypeVar("P", bound=Hashable)

# Swiss pairing would rather match unequal scores than let a player's colours differ by more.
_WIDEST_COLOUR_GAP = 2


@attrs.frozen
class Round(Generic[P]):
    #: Each game's players, with the one who moves first (White) first.
    games: tuple[tuple[P, P], ...]
    #: Who sits out, when the number of players is odd.
    bye: P | None = None


def round_robin(players: Sequence[P]) -> list[Round[P]]:
    """Each pair meets once, and nobody's counts of the two colours differ by more than one."""
    # On a circle of odd size, each round pairs the places that have one sum, which leaves one
    # place over. With an even number of players, that place meets the one outside the circle.
    size = len(players) - 1 + len(players) % 2
    rounds = []
    for number in range(size):
        opposite = [(number + 1 - place) % size for place in range(size)]
        games = [
            (players[place], players[other])
            for place, other in enumerate(opposite)
            if (other - place) % size % 2
        ]
        spare = next(players[place] for place, other in enumerate(opposite) if place == other)
        if size == len(players):
            rounds.append(Round(tuple(games), spare))
        else:
            games.append((players[-1], spare) if number % 2 else (spare, players[-1]))
            rounds.append(Round(tuple(games)))
    return rounds


def double_round_robin(players: Sequence[P]) -> list[Round[P]]:
    """A round robin, and then the same again with the colours swapped."""
    there = round_robin(players)
    back = [Round(tuple((black, white) for white, black in r.games), r.bye) for r in there]
    return there + back


def most_swiss_rounds(players: int) -> int:
    """How many rounds can be paired without a rematch, whatever the results.

    Until then each player has yet to meet half the field, so Dirac's theorem gives a pairing.
    """
    return (players + 1) // 2


def usual_swiss_rounds(players: int) -> int:
    """Enough rounds to leave at most one player who has won every game."""
    return (players - 1).bit_length()


def swiss_round(
    players: Sequence[P], earlier: Sequence[Round[P]], points: Mapping[P, float]
) -> Round[P]:
    """Pair the round that follows `earlier`, with no rematch and no second bye.

    Within that, it keeps colours within two of even, gives the bye to a lowest score, pairs like
    scores, and evens out colours, in that order of importance. The time taken grows with the cube
    of the number of players. Raises `ValueError` past `most_swiss_rounds`.
    """
    import networkx  # takes longer to import than the rest of the program

    if len(earlier) >= (most := most_swiss_rounds(len(players))):
        raise ValueError(f"{len(players)} players can play at most {most} Swiss rounds")
    ranked = sorted(players, key=lambda player: -points[player])
    colours = _Colours(earlier)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(_swiss_costs(ranked, earlier, points, colours))
    games, bye = [], None
    for high, low in sorted(map(sorted, networkx.max_weight_matching(graph, maxcardinality=True))):
        if low == len(ranked):
            bye = ranked[high]
        else:
            games.append(colours.share_out(ranked[high], ranked[low]))
    return Round(tuple(games), bye)


class _Colours(Generic[P]):
    def __init__(self, rounds: Sequence[Round[P]]) -> None:
        #: Games as White less games as Black.
        self.gap = Counter[P]()
        self._last = Counter[P]()
        for white, black in (game for each in rounds for game in each.games):
            for player, colour in ((white, 1), (black, -1)):
                self.gap[player] += colour
                self._last[player] = colour

    def share_out(self, one: P, other: P) -> tuple[P, P]:
        """White goes to whoever has had it less, or else less recently."""
        white, black = sorted((one, other), key=lambda p: (self.gap[p], self._last[p]))
        return white, black

    def gap_after(self, one: P, other: P) -> int:
        white, black = self.share_out(one, other)
        return max(self.gap[white] + 1, 1 - self.gap[black], 0)


def _swiss_costs(
    ranked: Sequence[P],
    earlier: Sequence[Round[P]],
    points: Mapping[P, float],
    colours: _Colours[P],
) -> list[tuple[int, int, int]]:
    """Each allowed pair of places with its weight. The place after the last stands for the bye."""
    met = {frozenset(game) for each in earlier for game in each.games}
    # Levels and not points, because the matching is exact only with whole numbers.
    level = {score: n for n, score in enumerate(sorted({points[player] for player in ranked}))}
    # One step of each aim outweighs all that the lesser aims can add up to over a round.
    scale = (len(ranked) + 1) ** 3
    costs = []
    for (high, one), (low, other) in combinations(enumerate(ranked), 2):
        if frozenset((one, other)) not in met:
            gap, apart = colours.gap_after(one, other), level[points[one]] - level[points[other]]
            cost = max(gap - _WIDEST_COLOUR_GAP, 0) * scale**3 + apart**2 * scale + gap
            costs.append((high, low, cost))
    if len(ranked) % 2:
        rested = {each.bye for each in earlier}
        costs += [
            (place, len(ranked), level[points[player]] * scale**2)
            for place, player in enumerate(ranked)
            if player not in rested
        ]
    ceiling = max(cost for _, _, cost in costs) + 1
    return [(high, low, ceiling - cost) for high, low, cost in costs]
