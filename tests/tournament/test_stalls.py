"""Stalls in a program whose clock counts them, as `report_stalls` tells the relay of them."""

import pytest
import trio

from tests.tournament.relay import open_relay, play_all


@pytest.mark.parametrize("leaver", range(3))
async def test_a_stall_uses_up_no_grace_in_a_game_or_between_games(autojump_clock, leaver):
    async with open_relay(players=3) as relay:
        players = [await relay.join(name) for name in "abc"]
        await players.pop(leaver).drop()
        autojump_clock.jump(100)
        relay.server.context.postpone(100)
        await play_all(players)
        assert trio.current_time() == pytest.approx(130, abs=1)
