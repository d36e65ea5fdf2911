"""The protocols. Each is a package, whose `server.SERVER` and `demo.command` are found by name."""

import importlib
from functools import cache
from importlib.util import find_spec

from trio_arena.server.protocol import ProtocolServer

PROTOCOLS = ("p2p", "rooms", "tictactoe", "warfare", "tournament", "custom")


def having(module: str) -> list[str]:
    """The protocols for which there is a module such as "trio_arena.{}.demo"."""
    return [name for name in PROTOCOLS if find_spec(module.format(name)) is not None]


@cache
def servers() -> dict[str, type[ProtocolServer]]:
    """The server of each protocol that has one."""
    module = "trio_arena.{}.server"
    return {name: importlib.import_module(module.format(name)).SERVER for name in having(module)}
