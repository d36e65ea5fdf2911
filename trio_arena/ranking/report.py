"""The state of a tournament or league, in the one form that is printed, exported and stored."""

import attrs

#: A rating or a mean score, and the low and high ends of its 95% interval, if it has one.
Estimate = tuple[float, float | None, float | None]

BY_POINTS, BY_RATING, BY_MEAN_SCORE = "points", "rating", "mean_score"
MOST_CROSSED = 100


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
    #: The score a game against the whole field, where the game is ranked by score.
    mean_score: float | None = None
    mean_score_low: float | None = None
    mean_score_high: float | None = None
    forfeits: int = 0
    #: Which version of a bot the line is for.
    version: str | None = None


@attrs.frozen
class Dropped:
    """A bot that was left out, because it failed its trial game."""

    name: str
    reason: str


@attrs.frozen
class Tally:
    """One player's results against one other: how often it finished above, level and below."""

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
    #: `cross_table[i][j]` is how `standings[i]` did against `standings[j]`. It is empty for
    #: a contest's ladder or marks with over `MOST_CROSSED` bots, of whose pairs few have met.
    cross_table: tuple[tuple[Tally, ...], ...]
    #: The field of a `Standing` that the ranks go by.
    ranked_by: str = BY_POINTS
    #: All who are level at the top. Nobody leads before the first game.
    leaders: tuple[str, ...] = ()
    #: How many games were drawn because they reached the move limit.
    move_limit_games: int = 0
    #: The players of each pairing whose games were only a few, repeated.
    repeated: tuple[tuple[str, ...], ...] = ()
    dropped: tuple[Dropped, ...] = ()
    #: The bots that stopped a league, because they failed their trial or could not be run.
    stopped_by: tuple[str, ...] = ()
