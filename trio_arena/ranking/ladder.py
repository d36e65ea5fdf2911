"""Which games a ladder plays next: those that would tell the most, and new versions' first.

A game between two bots tells most if it is even, and if their distance is in doubt. The fit's
covariance says by how much it would narrow each interval, so the choice needs no search.
Importing this module imports numpy.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from random import Random

import numpy as np

from trio_arena.ranking.field import Field
from trio_arena.ranking.matrices import Array
from trio_arena.ranking.ratings import AVERAGE, ELO_PER_UNIT, curvature_at
from trio_arena.ranking.report import Estimate

#: A version is new until its interval is this narrow, in Elo either way, or it has had its games.
NEW_MARGIN, NEW_GAMES = 45, 400
#: Past either of these, nothing is left to learn of a version.
SETTLED_MARGIN, SETTLED_GAMES = 25, 1000
#: The most games of one pair, which is all that decides in a game that is ranked by score.
PAIR_GAMES = 400

# Two bots that have each had a few games do not meet if one would take nearly every point.
_FEW_GAMES, _FOREGONE = 20, 0.97
# How much settling the order of neighbours counts, beside narrowing everyone's interval.
_ORDER_WEIGHT = 6


def next_tables(
    field: Field,
    estimates: Mapping[str, Estimate],
    *,
    count: int,
    games: int,
    rng: Random,
    without: Collection[str] = (),
    marked: Collection[str] = (),
) -> list[tuple[str, ...]]:
    """Up to `count` tables, each for `games` games, the most telling first. None means rest.

    Args:
        field: The results so far.
        estimates: What `field.estimates` gave.
        count: The most tables to choose.
        games: How many games each will play.
        rng: Settles ties.
        without: Those who cannot play just now, such as old versions.
        marked: Baselines that all must play anyway, so that those games use up nobody's share.
    """
    names = [name for name in field.board.points if name not in without]
    if len(names) < 2:
        return []
    rng.shuffle(names)
    place = {name: number for number, name in enumerate(names)}
    met = np.zeros((len(names), len(names)))
    for (one, other), points in field.board.pair_points().items():
        if one in place and other in place:
            met[place[one], place[other]] += points
    met += met.T
    # Aborted games tell nothing, but if they did not count, their pair would be chosen for ever.
    for (one, other), aborted in field.board.aborted.items():
        if one in place and other in place:
            met[place[one], place[other]] += aborted
    if field.by_score:
        pairs = _least_met(met, count, games)
        levels = np.array([rng.random() for _ in names])
    else:
        ratings = np.array([estimates[n][0] if n in estimates else AVERAGE for n in names])
        levels = (ratings - AVERAGE) / ELO_PER_UNIT
        chosen = met[:, [name not in marked for name in names]].sum(axis=1) / (field.seats - 1)
        pairs = _most_telling(levels, met, chosen, count, games, field)
    return [tuple(names[n] for n in _filled(pair, levels, field.seats, rng)) for pair in pairs]


def _least_met(met: Array, count: int, games: int) -> list[tuple[int, int]]:
    """A mean score is against the whole field, so all must meet all, evenly."""
    planned, pairs = met + np.diag(np.full(len(met), math.inf)), list[tuple[int, int]]()
    while len(pairs) < count and planned.min() < PAIR_GAMES:
        one, other = divmod(int(planned.argmin()), len(met))
        planned[[one, other], [other, one]] += games
        pairs.append((one, other))
    return pairs


def _most_telling(
    strengths: Array, met: Array, chosen: Array, count: int, games: int, field: Field
) -> list[tuple[int, int]]:
    """`met` has the games of each pair, and `chosen` how many the ladder chose for each bot."""
    size, seats, weight = len(met), field.seats, field.weight
    gaps = strengths[:, None] - strengths
    chances = (1 + np.tanh(gaps / 2)) / 2
    centring = np.eye(size) - 1 / size
    covariance = centring @ np.linalg.inv(curvature_at(strengths, met * weight)) @ centring
    margins = 1.96 * ELO_PER_UNIT * np.sqrt(covariance.diagonal())
    played = met.sum(axis=1) / (seats - 1)

    tried = played >= _FEW_GAMES
    foregone = (np.maximum(chances, 1 - chances) > _FOREGONE) & tried & tried[:, None]
    open_pairs = ~foregone & (met < PAIR_GAMES) & ~np.eye(size, dtype=bool)
    unsettled = (margins > SETTLED_MARGIN) & (chosen < SETTLED_GAMES)
    new = (margins > NEW_MARGIN) & (chosen < NEW_GAMES) & open_pairs.any(axis=1)
    wanted = new if new.any() else unsettled
    open_pairs &= wanted | wanted[:, None]

    # What is to be made small is the trace of `aim @ covariance`.
    aim = np.diag(wanted.astype(float))
    if not new.any():
        spread = np.sqrt(_of_differences(covariance) + np.eye(size))
        doubt = np.exp(-((gaps / spread) ** 2) / 2)
        aim += _ORDER_WEIGHT * (np.diag(doubt.sum(axis=1)) - doubt)
    information = games * weight * chances * (1 - chances)
    pairs = list[tuple[int, int]]()
    while len(pairs) < count and open_pairs.any():
        damping = information / (1 + information * _of_differences(covariance))
        gains = damping * _of_differences(covariance @ aim @ covariance)
        one, other = divmod(_first_best(np.where(open_pairs, gains, -1)), size)
        pairs.append((one, other))
        # The next choice counts these games as played.
        moved = covariance[one] - covariance[other]
        covariance = covariance - damping[one, other] * np.outer(moved, moved)
    return pairs


def _first_best(gains: Array) -> int:
    """Of gains that differ only by rounding, which varies with the processor, the first."""
    return int(np.isclose(gains, gains.max(), rtol=1e-7, atol=0).argmax())


def _of_differences(covariance: Array) -> Array:
    """For each pair, the variance of the one less the other."""
    own = covariance.diagonal()
    variances: Array = np.maximum(own[:, None] + own - 2 * covariance, 0)
    return variances


def _filled(pair: Sequence[int], levels: Array, seats: int, rng: Random) -> list[int]:
    """The pair, and for the other seats, bots near them. In a small field, some sit twice."""
    if seats == 2:
        return list(pair)
    distances = np.abs(levels - levels[list(pair)].mean()).round(7)
    nearest = distances.argsort(kind="stable").tolist()
    near = [n for n in nearest if n not in pair][: 2 * (seats - 2)]
    rng.shuffle(near)
    table = ([*pair, *near] * seats)[:seats]
    rng.shuffle(table)
    return table
