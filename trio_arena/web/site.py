"""What the pages need to know about this server, so that none of it is written into them."""

from collections.abc import Iterable

from trio_arena import __version__
from trio_arena.games.battleships.rules import RULE_SETS, RuleSet
from trio_arena.games.catalog import GAMES
from trio_arena.strategies.catalog import bots_for


def describe_site(servers: Iterable[str], *, stored: bool) -> dict[str, object]:
    return {
        "version": __version__,
        "servers": list(servers),
        "stored": stored,
        "bots": {name: list(bots_for(new_game())) for name, new_game in GAMES.items()},
        "battleships": {name: _describe_rules(rules) for name, rules in RULE_SETS.items()},
    }


def _describe_rules(rules: RuleSet) -> dict[str, object]:
    rows, columns = rules.labels()
    return {
        "fleet": rules.fleet,
        "rows": rows,
        "columns": columns,
        "letter_is_row": rules.letter_is_row,
    }
