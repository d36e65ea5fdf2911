from contextlib import asynccontextmanager

import pytest
import trio

from tests.warfare.arena import open_arena
from trio_arena.contest.entrants import BotFault
from trio_arena.games.warfare import Action, Warfare
from trio_arena.net.addresses import NetError
from trio_arena.net.framing import Lines
from trio_arena.net.tcp import wrap_stream
from trio_arena.warfare.bot import open_gunner


class FirstInLine:
    def __init__(self, action=None):
        self.action, self.asked, self.result = action, [], None

    async def start(self, seat, seed):
        pass

    async def decide(self, view):
        self.asked.append(trio.current_time())
        return self.action or Warfare().legal_actions(view)[0]

    async def end(self, result):
        self.result = result


@asynccontextmanager
async def gunner_in(arena, entrant):
    async with (
        wrap_stream(arena.listener.connect(), Lines) as connection,
        open_gunner(connection, entrant, "bot", 0) as gunner,
    ):
        yield gunner


async def test_bot_shoots_the_living_at_its_pace_and_finds_newcomers(autojump_clock):
    entrant = FirstInLine()
    async with open_arena() as arena:
        await arena.log_in("a", "b")
        async with gunner_in(arena, entrant) as gunner:
            await arena.log_in("late")
            assert await gunner.play(3) == entrant.result == "win"
    assert (entrant.asked, gunner.fighters["bot"].score) == ([3, 6, 9], 3)


async def test_dead_bot_holds_fire_and_waits_for_the_result(autojump_clock):
    entrant = FirstInLine()
    async with open_arena() as arena, gunner_in(arena, entrant) as gunner:
        a, _ = await arena.log_in("a", "b")
        await a.say("shoot bot")
        assert (await gunner.play(1), entrant.asked) == ("draw", [])


async def test_bot_without_a_pace_does_not_pester_a_game_that_has_not_begun(autojump_clock):
    entrant = FirstInLine()
    async with open_arena(min_players=3) as arena, gunner_in(arena, entrant) as gunner:
        await arena.log_in("a")
        with trio.move_on_after(10):
            await gunner.play(0)
    assert 1 < len(entrant.asked) <= 40


async def test_refused_login_is_an_error_with_the_servers_reason(autojump_clock):
    async with open_arena() as arena:
        await arena.log_in("bot")
        with pytest.raises(NetError, match="already taken"):
            async with gunner_in(arena, FirstInLine()):
                pass


@pytest.mark.parametrize("action", [Action("leave"), Action("shoot", "a\nplayers"), "a"])
async def test_answer_that_is_no_shot_at_a_player_is_a_fault(autojump_clock, action):
    async with open_arena() as arena:
        await arena.log_in("a")
        async with gunner_in(arena, FirstInLine(action)) as gunner:
            with pytest.raises(BotFault, match="no shot"):
                await gunner.play(1)
