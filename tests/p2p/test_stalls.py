"""Seeded games over a laggy link, with stalls of up to 2.5 s."""

from collections import Counter
from itertools import pairwise

import pytest

from tests.p2p.simulation import OurPeer, Weather, simulate, simulate_many
from tests.p2p.survey import NOT_SURVIVED, SURVIVED

GAMES = 24


def each(settings):
    return pytest.mark.parametrize(
        "setting", [pytest.param(setting, id=name) for name, *setting in settings]
    )


@each(SURVIVED)
async def test_both_sides_agree_and_we_record_nothing_false(autojump_clock, setting):
    games = await simulate_many(range(GAMES), *setting)
    assert Counter(game.verdict for game in games) == {"right": GAMES}
    assert sum(game.stalls for game in games) > 2 * GAMES
    peers = [peer for game in games for peer in (game.client, game.server)]
    assert not any(peer.warnings for peer in peers if isinstance(peer, OurPeer))


@each(NOT_SURVIVED)
async def test_the_limits_in_the_docs_are_real(autojump_clock, setting):
    for seed in range(100):
        (game,) = await simulate_many([seed], *setting)
        if game.verdict != "right":
            return
    pytest.fail("every game came out right, so the docs should no longer call this a limit")


async def test_a_stall_too_long_to_survive_leaves_no_false_result(autojump_clock):
    games = await simulate_many(range(10), OurPeer, OurPeer, Weather(stall=(4.1, 8), chance=0.1))
    assert {game.verdict for game in games} == {"gave up"}


async def test_even_a_stubborn_shooter_never_sends_one_line_as_two_turns_running(autojump_clock):
    def stubborn(*arguments):
        return OurPeer(*arguments, repeats=0.9)

    game = await simulate(1, stubborn, OurPeer, Weather(chance=0))
    sent = [line for line in game.client.lines if line.startswith(">")]
    assert game.verdict == "right"
    assert all(first != second for first, second in pairwise(sent))
    assert any(first.cell == second.cell for first, second in pairwise(game.client.shots))
