"""Ratings that best explain all of a field's games at once, with their 95% intervals.

The order of games plays no part. Importing this module imports numpy, so do it only to fit.
"""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from trio_arena.ranking.means import Mean, margin
from trio_arena.ranking.report import Estimate

AVERAGE = 1500

ELO_PER_UNIT = 400 / math.log(10)
_MOST_STEPS = 100
_CLOSE_ENOUGH = 1e-7
# Settles what the games leave open, and is too small to move anything else.
_RIDGE = 1e-7

Array = NDArray[np.float64]


def fit_elo(points: Mapping[tuple[str, str], float], weight: float = 1) -> dict[str, Estimate]:
    """Fit the Bradley-Terry model. An interval is for the distance from the field's average.

    Args:
        points: What one player has scored against another, with 1 for a win and ½ for a draw.
        weight: How much of an independent game each of those results is worth.
    """
    players = sorted({name for pair in points for name in pair})
    if not players:
        return {}
    place = {name: number for number, name in enumerate(players)}
    scored = np.zeros((len(players), len(players)))
    scored[[place[a] for a, _ in points], [place[b] for _, b in points]] = list(points.values())
    scored *= weight
    games, earned = scored + scored.T, scored.sum(axis=1)

    strengths = np.zeros(len(players))
    for _ in range(_MOST_STEPS):  # Newton's method
        # One imagined draw each against a player of strength 0 keeps an unbeaten rating finite.
        imagined, chances = _expected(strengths), _expected(strengths[:, None] - strengths)
        slope = earned - (games * chances).sum(axis=1) + 0.5 - imagined
        curvature = curvature_at(strengths, games)
        step = np.linalg.solve(curvature, slope)
        longest = np.abs(step).max()
        strengths = strengths + step / max(longest, 1)  # a full step can overshoot from far away
        if longest < _CLOSE_ENOUGH:
            break

    covariance = np.linalg.inv(curvature)
    variances = covariance.diagonal() - 2 * covariance.mean(axis=1) + covariance.mean()
    ratings = AVERAGE + (strengths - strengths.mean()) * ELO_PER_UNIT
    margins = 1.96 * np.sqrt(variances) * ELO_PER_UNIT
    return {
        name: (round(rating, 1), round(rating - reach, 1), round(rating + reach, 1))
        for name, rating, reach in zip(players, ratings.tolist(), margins.tolist(), strict=True)
    }


def curvature_at(strengths: Array, games: Array) -> Array:
    """How much the `games` of each pair tell about `strengths`. Its inverse is their covariance."""
    imagined, chances = _expected(strengths), _expected(strengths[:, None] - strengths)
    information = games * chances * (1 - chances)
    curvature: Array = np.diag(information.sum(axis=1) + imagined * (1 - imagined)) - information
    return curvature


def _expected(advantage: Array) -> Array:
    chances: Array = (1 + np.tanh(advantage / 2)) / 2
    return chances


def fit_mean_scores(tables: Mapping[tuple[str, ...], Mapping[str, Mean]]) -> dict[str, Estimate]:
    """Each player's mean score against the whole field, however unevenly they have met it.

    A score is taken as the table's mean, to which each player adds something, and the player's
    lead over that mean. Where all have met all equally, the fit is the plain mean.

    Args:
        tables: For the players of each table, one for each seat, the samples of each one's score.
    """
    players = sorted({name for table in tables for name in table})
    if len(players) < 2:
        return {}
    place, size = {name: number for number, name in enumerate(players)}, len(players)
    seated = np.array([[place[name] for name in table] for table in tables])
    scores = np.array([[means[name].value for name in table] for table, means in tables.items()])
    counts = np.array([[means[table[0]].count] for table, means in tables.items()], dtype=float)
    seats, levels = seated.shape[1], scores.mean(axis=1, keepdims=True)
    overall = float((levels * counts).sum() / counts.sum())

    def by_player(values: Array) -> Array:
        weights = np.broadcast_to(values * counts, seated.shape)
        return np.bincount(seated.ravel(), weights.ravel(), size).astype(float)

    together = np.zeros((size, size))
    np.add.at(together, (seated[:, :, None], seated[:, None, :]), counts[:, :, None] / seats)
    ridge = _RIDGE * np.eye(size)
    leads = np.linalg.solve(
        np.diag(by_player(np.ones(1))) - together + ridge, by_player(scores - levels)
    )
    gifts = np.linalg.solve(together + ridge, by_player(levels - overall))
    # What a player brings to its own score, and to the score of each of the others.
    own, shared = (gifts + (seats - 1) * leads) / seats, (gifts - leads) / seats
    fitted = overall + own + (seats - 1) * (shared.sum() - shared) / (size - 1)
    if size < seats:  # players also met themselves, and every table is like every other
        fitted = by_player(scores) / by_player(np.ones(1))

    samples = defaultdict[str, list[Mean]](list)
    for means in tables.values():
        for name, mean in means.items():
            samples[name].append(mean)
    return {
        name: _estimate(value, _margin(samples[name]))
        for name, value in zip(players, fitted.tolist(), strict=True)
    }


def _margin(means: list[Mean]) -> float | None:
    """By the spread within each table, or with too few games for that, between tables as well."""
    count, within = sum(each.count for each in means), sum(each.squares for each in means)
    if (found := margin(within, count - len(means), count)) is not None:
        return found
    centre = sum(each.value * each.count for each in means) / count
    between = sum(each.count * (each.value - centre) ** 2 for each in means)
    return margin(within + between, count - 1, count)


def _estimate(value: float, reach: float | None) -> Estimate:
    if reach is None:
        return round(value, 4) + 0.0, None, None
    return round(value, 4) + 0.0, round(value - reach, 4), round(value + reach, 4)
