"""Every protocol's cases, by the protocol's name."""

from typing import Any

from trio_arena.check.cases import Suite
from trio_arena.check.p2p import cases as p2p
from trio_arena.check.rooms import cases as rooms
from trio_arena.check.tictactoe import cases as tictactoe
from trio_arena.check.tournament import cases as tournament
from trio_arena.check.warfare import cases as warfare

SUITES: dict[str, Suite[Any]] = {
    suite.protocol: suite
    for suite in (p2p.SUITE, rooms.SUITE, tictactoe.SUITE, warfare.SUITE, tournament.SUITE)
}
