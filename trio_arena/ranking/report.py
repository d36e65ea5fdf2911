"""The state of a tournament or league, in the one form that is printed, exported and stored."""

import attrs


@attrs.frozen(kw_only=True)
class Standing:
    rank: int
    name: str
    points: float
    wins: int
    draws: int
    losses: int
    #: Swiss rounds sat out. They score, but are not among the wins.
    byes: int = 0
    #: An Elo rating and its 95% interval, where ratings are fitted.
    rating: float | None = None
    rating_low: float | None = None
    rating_high: float | None = None


@attrs.frozen
class Tally:
    """One player's results against one other."""

    wins: int = 0
    draws: int = 0
    losses: int = 0


@attrs.frozen(kw_only=True)
class Report:
    game: str
    format: str
    games_played: int
    games_planned: int
    #: Best first.
    standings: tuple[Standing, ...]
    #: `cross_table[i][j]` is how `standings[i]` did against `standings[j]`.
    cross_table: tuple[tuple[Tally, ...], ...]
