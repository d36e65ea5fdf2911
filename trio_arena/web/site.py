"""What the pages need to know about this server, so that none of it is written into them."""

from collections.abc import Iterable

from trio_arena import __version__
from trio_arena.games.catalog import CATALOG, GAMES, bots_for


def describe_site(servers: Iterable[str], *, stored: bool) -> dict[str, object]:
    facts: dict[str, dict[str, object]] = {}
    for name, entry in CATALOG.items():
        if entry.page_facts is not None:
            key, values = entry.page_facts
            facts.setdefault(key, {})[name] = values
    return {
        "version": __version__,
        "servers": list(servers),
        "stored": stored,
        "bots": {name: list(bots_for(new_game())) for name, new_game in GAMES.items()},
        **facts,
    }
