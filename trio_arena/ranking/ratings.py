"""Ratings that best explain all of a field's games at once, with their 95% intervals.

The order of games plays no part. Importing this module imports numpy, so do it only to fit.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean

import numpy as np

from trio_arena.ranking.matrices import Array, Matrix, sums
from trio_arena.ranking.means import Mean, margin
from trio_arena.ranking.report import Estimate

AVERAGE = 1500

ELO_PER_UNIT = 400 / math.log(10)
_MOST_STEPS = 100
_CLOSE_ENOUGH = 1e-6
# The next step mends what one step leaves.
_STEP_TOLERANCE = 1e-3
# Settles what the games leave open, and is too small to move anything else.
_RIDGE = 1e-7


def fit_elo(
    points: Mapping[tuple[str, str], float],
    weight: float = 1,
    *,
    anchors: Collection[str] = (),
    earlier: Mapping[str, Estimate] | None = None,
) -> dict[str, Estimate]:
    """Fit the Bradley-Terry model. An interval is for the distance from the field's average.

    Args:
        points: What one player has scored against another, with 1 for a win and ½ for a draw.
        weight: How much of an independent game each of those results is worth.
        anchors: The weakest of these has the rating `AVERAGE`, in place of the field's average.
            A stronger one may be unbeaten, and then its rating is no firm ground.
        earlier: A fit of nearly the same games, to start from.
    """
    players = sorted({name for pair in points for name in pair})
    if not players:
        return {}
    place, size = {name: number for number, name in enumerate(players)}, len(players)
    scorers, others = (np.array([place[pair[side]] for pair in points]) for side in (0, 1))
    scored = weight * np.array(list(points.values()), dtype=float)
    rows, columns = np.concatenate([scorers, others]), np.concatenate([others, scorers])

    known = earlier or {}
    usual = fmean(each[0] for each in known.values()) if known else 0
    guesses = [known[name][0] - usual if name in known else 0 for name in players]
    strengths = np.array(guesses) / ELO_PER_UNIT
    for _ in range(_MOST_STEPS):  # Newton's method
        # One imagined draw each against a player of strength 0 keeps an unbeaten rating finite.
        imagined, chances = _expected(strengths), _expected(strengths[scorers] - strengths[others])
        surprises = scored * (1 - chances)
        slope = sums(scorers, surprises, size) - sums(others, surprises, size) + 0.5 - imagined
        information = np.tile(surprises * chances, 2)
        diagonal = sums(rows, information, size) + imagined * (1 - imagined)
        curvature = Matrix(diagonal, rows, columns, -information)
        step = curvature.solve(slope, _STEP_TOLERANCE)
        longest = np.abs(step).max()
        strengths = strengths + step / max(longest, 1)  # a full step can overshoot from far away
        if longest < _CLOSE_ENOUGH:
            break

    fixed = [strengths[place[name]] for name in anchors if name in place]
    ratings = AVERAGE + (strengths - min(fixed, default=strengths.mean())) * ELO_PER_UNIT
    margins = 1.96 * np.sqrt(curvature.variances(strengths)) * ELO_PER_UNIT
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


def fit_mean_scores(
    tables: Mapping[tuple[str, ...], Mapping[str, Mean]], anchors: Collection[str] = ()
) -> dict[str, Estimate]:
    """Each player's mean score against the whole field, however unevenly they have met it.

    A score is taken as the table's mean, to which each player adds something, and the player's
    lead over that mean. Where all have met all equally, the fit is the plain mean.

    Args:
        tables: For the players of each table, one for each seat, the samples of each one's score.
        anchors: If any of these have played, the scores are against them, and not the whole field.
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
        return sums(seated, np.broadcast_to(values * counts, seated.shape), size)

    one, other = np.nonzero(~np.eye(seats, dtype=bool))
    pairs = seated[:, one].ravel(), seated[:, other].ravel()
    together, alone = np.repeat(counts / seats, len(one)), by_player(np.ones(1)) / seats
    leads = Matrix((seats - 1) * alone + _RIDGE, *pairs, -together).solve(
        by_player(scores - levels)
    )
    gifts = Matrix(alone + _RIDGE, *pairs, together).solve(by_player(levels - overall))
    # What a player brings to its own score, and to the score of each of the others.
    own, shared = (gifts + (seats - 1) * leads) / seats, (gifts - leads) / seats
    fitted = overall + own + (seats - 1) * (shared.sum() - shared) / (size - 1)
    if fixed := [place[name] for name in anchors if name in place]:
        fitted = overall + own + (seats - 1) * shared[fixed].mean()
    elif size < seats:  # players also met themselves, and every table is like every other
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
