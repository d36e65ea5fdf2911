"""Every constant of the Battleships bots."""

import attrs

from trio_arena.games.battleships.rules import CLASSIC, P2P, ROOMS

#: `density`: how much likelier a placement is for each hit that it would explain.
WEIGHT_OF_A_HIT = 30
#: `hunter` and `density`: how many readings of which ships sank are kept.
MOST_READINGS = 200

#: How many explanations of the hits are kept.
MOST_EXPLANATIONS = 150
#: A fresh search that has weighed this many explanations keeps only the few from there on.
MOST_STEPS, FEW_EXPLANATIONS = 4000, 20
#: Search afresh when the dropped explanations might weigh this much beside those kept.
MOST_DOUBT = 0.5
#: A fresh search ranks an unfinished explanation this much higher for each hit that it covers.
PROGRESS = 8


@attrs.frozen(kw_only=True)
class Tuning:
    crowding: float
    margin: int = 0
    sampled: int
    small_first: float
    one_cell: float = 1
    wounded: float
    sinking: float = 1
    stripe: float
    checkerboard: float
    elbow_room: float = 0
    border_floor: float = 0.05
    border_wounded: float = 0
    border_hunting: float = 0
    border_last: float = 0


TUNINGS = {
    P2P: Tuning(
        crowding=2,
        margin=2,
        sampled=2,
        small_first=1.2,
        one_cell=0.01,
        wounded=7,
        stripe=1.4,
        checkerboard=1.4,
        elbow_room=2,
        border_wounded=-2,
        border_hunting=-0.3,
        border_last=2,
    ),
    ROOMS: Tuning(
        crowding=-0.8, sampled=12, small_first=2.7, wounded=0.82, stripe=1.2, checkerboard=1.2
    ),
    CLASSIC: Tuning(
        crowding=-0.8,
        sampled=12,
        small_first=0.75,
        wounded=1.3,
        sinking=0.3,
        stripe=1.2,
        checkerboard=1.3,
    ),
}
