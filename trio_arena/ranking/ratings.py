"""Elo ratings that best explain all of a league's games at once, with their intervals.

This is the Bradley-Terry model, in which a draw is half a win. The order of games plays no part.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from operator import mul

from trio_arena.ranking.report import Tally
from trio_arena.ranking.standings import Rating

AVERAGE = 1500

_ELO_PER_UNIT = 400 / math.log(10)
_Z_95 = 1.96
_MOST_STEPS = 100
_CLOSE_ENOUGH = 1e-7

Matrix = list[list[float]]
# Two players' places, the first one's points against the second, and their number of games.
_Meeting = tuple[int, int, float, int]


def fit_ratings(names: Sequence[str], tally: Callable[[str, str], Tally]) -> dict[str, Rating]:
    """Rate all who have played. An interval is for the distance from the field's average."""
    players = [a for a in names if any(tally(a, b) != Tally() for b in names)]
    meetings = [
        (i, j, result.wins + result.draws / 2, games)
        for (i, a), (j, b) in combinations(enumerate(players), 2)
        if (games := (result := tally(a, b)).wins + result.draws + result.losses)
    ]
    if not meetings:
        return {}
    strengths = [0.0] * len(players)
    for _ in range(_MOST_STEPS):  # Newton's method
        slope, curvature = _derivatives(strengths, meetings)
        covariance = _inverse(curvature)
        step = [sum(map(mul, row, slope)) for row in covariance]
        longest = max(map(abs, step))
        # Far from the answer a full step can overshoot it.
        strengths = [s + d / max(longest, 1) for s, d in zip(strengths, step, strict=True)]
        if longest < _CLOSE_ENOUGH:
            break

    count = len(players)
    centre, spread = sum(strengths) / count, sum(map(sum, covariance)) / count**2
    ratings = {}
    for i, name in enumerate(players):
        variance = covariance[i][i] - 2 * sum(covariance[i]) / count + spread
        rating = AVERAGE + (strengths[i] - centre) * _ELO_PER_UNIT
        margin = _Z_95 * math.sqrt(variance) * _ELO_PER_UNIT
        ratings[name] = (round(rating, 1), round(rating - margin, 1), round(rating + margin, 1))
    return ratings


def _expected(advantage: float) -> float:
    return (1 + math.tanh(advantage / 2)) / 2


def _derivatives(strengths: list[float], meetings: list[_Meeting]) -> tuple[list[float], Matrix]:
    """The log-likelihood's gradient, and its Hessian with the sign changed."""
    slope = []
    curvature = [[0.0] * len(strengths) for _ in strengths]
    # One imagined draw each against a player of strength 0 keeps an unbeaten rating finite.
    for i, strength in enumerate(strengths):
        chance = _expected(strength)
        slope.append(0.5 - chance)
        curvature[i][i] = chance * (1 - chance)
    for i, j, points, games in meetings:
        chance = _expected(strengths[i] - strengths[j])
        surplus, information = points - games * chance, games * chance * (1 - chance)
        for one, other, sign in ((i, j, 1), (j, i, -1)):
            slope[one] += sign * surplus
            curvature[one][one] += information
            curvature[one][other] -= information
    return slope, curvature


def _inverse(matrix: Matrix) -> Matrix:
    """Gauss-Jordan elimination, which needs no pivoting as the diagonal dominates."""
    size = len(matrix)
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for i in range(size):
        pivot = rows[i] = [value / rows[i][i] for value in rows[i]]
        for j, row in enumerate(rows):
            if j != i and (factor := row[i]):
                rows[j] = [value - factor * p for value, p in zip(row, pivot, strict=True)]
    return [row[size:] for row in rows]
