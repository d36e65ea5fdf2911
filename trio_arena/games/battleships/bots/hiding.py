"""Where `best` puts its ships: in a style drawn for each game, so no one shooter suits them all."""

from random import Random

from trio_arena.games.battleships.bots.tables import CORNERS, EDGE
from trio_arena.games.battleships.bots.tuning import TUNINGS, Berth, Style
from trio_arena.games.battleships.grid import Ship
from trio_arena.games.battleships.placements import Placement, open_placements
from trio_arena.games.battleships.rules import RuleSet


def hide_fleet(rules: RuleSet, rng: Random) -> tuple[Ship, ...]:
    styles = TUNINGS[rules].styles
    (style,) = rng.choices(styles, [style.share for style in styles])
    while (fleet := _try_style(rules, style, rng)) is None:
        pass
    return fleet


def _try_style(rules: RuleSet, style: Style, rng: Random) -> tuple[Ship, ...] | None:
    """Give each ship any of the open places that best fit its berth. None if one has no room."""
    ships: list[Ship] = []
    claimed = 0
    for berth in style.berths:
        options = open_placements(rules, ships)
        if not options:
            return None
        fits = [_fit(berth, option, claimed) for option in options]
        best = max(fits)
        chosen = rng.choice([o for o, fit in zip(options, fits, strict=True) if fit == best])
        ships.append(chosen.cells)
        claimed |= chosen.claim
    return tuple(ships)


def _fit(berth: Berth, option: Placement, claimed: int) -> int:
    on_edge = (option.mask & EDGE).bit_count()
    match berth:
        case Berth.ANYWHERE:
            return 0
        case Berth.COAST:
            return on_edge
        case Berth.CORNER:
            return on_edge + (option.mask & CORNERS).bit_count()
        case Berth.INLAND:
            return -on_edge
        case Berth.TIGHT:
            return -(option.claim & ~claimed).bit_count()
