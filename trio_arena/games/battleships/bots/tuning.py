"""Every constant of the Battleships bots. `scripts/bench_battleships.py` measures a change."""

from enum import Enum, auto

import attrs

from trio_arena.games.battleships.rules import CLASSIC, P2P, ROOMS

#: `density`: how much likelier a placement is for each hit that it would explain.
WEIGHT_OF_A_HIT = 30
#: `hunter` and `density`: how many readings of which ships sank are kept.
MOST_READINGS = 200

#: How many explanations of the hits `best` carries from move to move.
EXPLANATIONS_KEPT = 100
#: It searches afresh when those it dropped might weigh this much beside those it kept.
MOST_DOUBT = 0.5
#: How many explanations a search carries from hit to hit, until it has made so many in all.
WIDE_SEARCH, MOST_STEPS = 150, 4000
#: How many it carries after that.
NARROW_SEARCH = 20
#: A search ranks an unfinished explanation this much higher for each hit that it covers.
PROGRESS = 8
#: Crowding is reckoned over at least this many cells, since the estimate fails on fewer.
LEAST_WATER = 20
#: The stripes are for the shortest length of which more than this many ships are expected.
LIKELY = 0.3

#: `adaptive`: what a game still counts after each later one.
MEMORY = 0.99
#: How many sightings it takes for a habit to count as much as having none.
DOUBT = 4
#: The power to which the odds of the opponent's habits weigh a shot.
TRUST = 1.0
#: A place that was never struck counts as struck this many shots after the game's end.
SHOTS_TO_SPARE = 10
#: A place that lasts this many shots longer is e times as likely to be chosen.
SHOTS_OF_SLACK = 2.0


class Berth(Enum):
    """The kind of place that a ship is given."""

    ANYWHERE = auto()
    #: With as many cells on the edge of the board as it can have.
    COAST = auto()
    #: The same, and in a corner if one is open.
    CORNER = auto()
    #: With as few cells on the edge as it can have.
    INLAND = auto()
    #: Sharing its border with the other ships, so that sinking it clears little water.
    TIGHT = auto()


ANYWHERE, COAST, CORNER, INLAND, TIGHT = Berth


@attrs.frozen
class Style:
    #: The share of games in which it is used.
    share: float
    #: One for each ship, longest first.
    berths: tuple[Berth, ...]


@attrs.frozen(kw_only=True)
class Tuning:
    """What differs between the rule sets. A default leaves its step without effect."""

    #: An explanation's weight has a factor exp(crowding x the sum, over pairs of unfound ships,
    #: of length x length / untried cells), with `margin` added to each length.
    crowding: float
    margin: int = 0
    #: How many explanations may branch on one hit. Ships that bend give 99 branches each.
    branching: int = WIDE_SEARCH
    #: How many explanations the score of the unfound ships is taken from.
    sampled: int
    #: An unfound ship counts (shortest length / its length) to this power.
    short_first: float
    #: What a one-cell ship counts instead.
    one_cell: float = 1
    #: What a wounded ship counts, and a further factor where the shot would sink it.
    wounded: float
    sinking: float = 1
    #: The factor for cells on the chosen stripes, and for stripes that make a checkerboard.
    stripe: float = 1
    checkerboard: float
    #: A placement is as likely as the room that it leaves each other ship, to this power.
    elbow_room: float = 0
    #: A score has the factor (floor + the chance that the cell borders a ship) to one of three
    #: powers: while a ship is wounded, while hunting, and when only one-cell ships are left.
    border_floor: float = 0.05
    border_wounded: float = 0
    border_hunting: float = 0
    border_last: float = 0
    styles: tuple[Style, ...]
    #: How many of its smallest ships `adaptive` moves to where the opponent looks last.
    ships_moved: int


TUNINGS = {
    P2P: Tuning(
        ships_moved=4,
        crowding=2,
        margin=2,
        branching=5,
        sampled=2,
        short_first=1.2,
        one_cell=0.01,
        wounded=7,
        checkerboard=1.4,
        elbow_room=2,
        border_wounded=-2,
        border_hunting=-0.3,
        border_last=2,
        styles=(
            Style(0.5, (ANYWHERE, *[TIGHT] * 5, *[ANYWHERE] * 4)),
            Style(0.3, (INLAND, *[TIGHT] * 8, ANYWHERE)),
            Style(0.2, (COAST, *[TIGHT] * 5, *[ANYWHERE] * 4)),
        ),
    ),
    ROOMS: Tuning(
        ships_moved=4,
        crowding=-0.8,
        sampled=4,
        short_first=2.7,
        wounded=0.82,
        stripe=1.2,
        checkerboard=1.2,
        styles=(
            Style(0.3, (*[COAST] * 8, INLAND, INLAND)),
            Style(0.25, (*[COAST] * 7, INLAND, INLAND, INLAND)),
            Style(0.3, (*[ANYWHERE] * 8, CORNER, CORNER)),
            Style(0.15, (*[COAST] * 6, ANYWHERE, ANYWHERE, CORNER, CORNER)),
        ),
    ),
    CLASSIC: Tuning(
        ships_moved=3,
        crowding=-0.8,
        sampled=12,
        short_first=0.75,
        wounded=1.3,
        sinking=0.3,
        stripe=1.2,
        checkerboard=1.3,
        styles=(
            Style(0.3, (COAST, COAST, INLAND, INLAND, COAST)),
            Style(0.3, (COAST, COAST, INLAND, COAST, INLAND)),
            Style(0.25, (COAST, COAST, INLAND, ANYWHERE, CORNER)),
            Style(0.15, (ANYWHERE,) * 5),
        ),
    ),
}
