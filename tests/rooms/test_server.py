import re

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from tests.rooms.players import SHIP_CELLS, WATER, first_wins, lobby_in_memory, shoot
from trio_arena.net.limits import Limits


@pytest.fixture
async def lobby():
    async with lobby_in_memory() as lobby:
        yield lobby


async def test_a_whole_game(autojump_clock, lobby):
    first, second = await lobby.at_war()
    hit = {"x": 0, "y": 0, "hit": True, "sunk": False}
    assert await shoot(first, second, (0, 0)) == (hit, "shoot")
    assert (second.last["seconds"], second.last["opponent"]) == (300, "First")
    miss = {"x": 0, "y": 5, "hit": False, "sunk": False}
    assert await shoot(second, first, WATER[0]) == (miss, "shoot")
    await first_wins(first, second, already=1)
    assert not lobby.context.hall.rooms


async def test_the_last_cell_of_a_ship_sinks_it(autojump_clock, lobby):
    first, second = await lobby.at_war()
    sunk = []
    for hit, miss in zip(SHIP_CELLS[:6], WATER, strict=False):
        sunk.append((await shoot(first, second, hit))[0]["sunk"])
        await shoot(second, first, miss)
    assert sunk == [False, False, False, False, True, False]


async def test_rooms_are_listed_as_waiting_or_playing(autojump_clock, lobby):
    ann, bob, eve = [await lobby.connect() for _ in range(3)]
    assert await eve.ask("ls-rooms") == ("info", {})
    code = (await ann.ask("create-room"))[1]["id"]
    assert re.fullmatch("[A-Z0-9]{6}", code)
    assert await ann.ask("ls-rooms") == ("info", {code: 1})
    await bob.ask("join-room", roomId=code.lower())
    assert await eve.ask("ls-rooms") == ("info", {code: 2})
    assert "full" in await eve.refusal("join-room", roomId=code)
    assert await bob.ask("exit") == ("closed", None)
    await ann.expect("place", "win", "closed")
    assert await eve.ask("ls-rooms") == ("info", {})


async def test_join_random_takes_the_public_room_that_has_waited_longest(autojump_clock, lobby):
    codes = [
        (await (await lobby.connect()).ask("create-room", private=private))[1]["id"]
        for private in (True, False, False)
    ]
    joiners = [await lobby.connect() for _ in range(3)]
    assert await joiners[0].ask("ls-rooms") == ("info", {codes[1]: 1, codes[2]: 1})
    assert await joiners[0].ask("join-random") == ("wait", {"id": codes[1]})
    assert await joiners[1].ask("join-random") == ("wait", {"id": codes[2]})
    assert "no free room" in await joiners[2].refusal("join-random")
    assert await joiners[2].ask("join-room", roomId=codes[0]) == ("wait", {"id": codes[0]})
    assert codes[0] not in (await joiners[2].ask("ls-rooms"))[1]


async def test_a_room_goes_when_its_only_player_exits(autojump_clock, lobby):
    ann, bob = await lobby.connect(), await lobby.connect()
    code = (await ann.ask("create-room"))[1]["id"]
    await ann.ask("exit")
    assert "no such room" in await bob.refusal("join-room", roomId=code)


@pytest.mark.parametrize("action", ["join-room", "join-random"])
async def test_of_two_who_race_for_one_seat_exactly_one_gets_it(autojump_clock, lobby, action):
    for _ in range(20):
        owner, *racers = [await lobby.connect() for _ in range(3)]
        code = (await owner.ask("create-room"))[1]["id"]
        for racer in racers:
            racer.send(action, roomId=code)
        assert sorted([(await racer.next())[0] for racer in racers]) == ["retry", "wait"]


async def test_each_mistake_has_its_own_message_and_keeps_the_turn(autojump_clock, lobby):
    outsider = await lobby.connect()
    outsider.connection.send(b"hello")
    await outsider.expect("retry")
    messages = [outsider.last["message"], await outsider.refusal("shoot", x=0, y=0)]
    first, second = await lobby.seated()
    await first.ask("place", x="a", y=0, direction="RIGHT")
    await second.expect("place")
    await second.ask("place", x="J", y="9", direction="up")
    assert second.last["args"] == {"x": 9, "y": 9, "length": 5, "direction": "up"}
    await first.expect("place")
    messages += [
        await first.refusal("dance"),
        await first.refusal("place", x=1, y=1),
        await first.refusal("place", x=True, y=1, direction="up"),
        await first.refusal("place", x=1, y=1, direction="north"),
        await first.refusal("place", x=1, y=1, direction="up"),
        await first.refusal("place", x=0, y=4, direction="down"),
        await first.refusal("shoot", x=1, y=1),
        await first.refusal("create-room"),
    ]
    causes = "JSON|not in a room|Unknown action|missing|x must|Direction must|off the board|overlap"
    for message, cause in zip(messages, f"{causes}|are placed|already in".split("|"), strict=True):
        assert cause in message
    assert (await first.ask("place", x=1, y=0, direction="right"))[1]["length"] == 4


async def test_a_repeated_shot_or_a_late_ship_is_retried(autojump_clock, lobby):
    first, second = await lobby.at_war()
    await shoot(first, second, (9, 9))
    await shoot(second, first, (9, 9))
    assert "J9 was already shot" in await first.refusal("shoot", x=9, y=9)
    assert "off the board" in await first.refusal("shoot", x="K", y=0)
    assert "time to shoot" in await first.refusal("place", x=5, y=5, direction="up")


async def test_the_turn_is_checked_before_anything_else(autojump_clock, lobby):
    first, second = await lobby.seated()
    for action, args in [("shoot", {"x": 0, "y": 0}), ("place", {}), ("shoot", {"x": 99, "y": 0})]:
        assert await second.ask(action, **args) == ("wait", None)
    assert await first.hears_nothing()


async def test_replies_keep_the_order_of_requests_sent_in_one_go(autojump_clock, lobby):
    first, _ = await lobby.at_war()
    for action in ("shoot", "ls-rooms", "shoot", "dance"):
        first.send(action, x=0, y=0)
    await first.expect("shoot-outcome", "info", "wait", "retry")


async def test_a_bot_takes_the_second_seat_and_plays_to_the_end(autojump_clock, lobby):
    ann = await lobby.connect()
    assert "choose from random" in await ann.refusal("create-room", bot="cmd:true")
    await ann.ask("create-room", bot="density", name="Ann")
    assert ann.last["opponent"] == "density (bot)"
    for x in range(10):
        await ann.expect("place")
        assert (await ann.ask("place", x=x, y=0, direction="right"))[0] == "placed"
    for x, y in WATER + SHIP_CELLS + [(x, y) for x in range(3, 10) for y in (3, 4)]:
        if (await ann.next())[0] != "shoot":
            break
        assert (await ann.ask("shoot", x=x, y=y))[0] == "shoot-outcome"
    assert ann.last["action"] == "lose"


async def test_a_bad_name_or_no_bot_seat_is_explained(autojump_clock):
    async with lobby_in_memory(limits=Limits(bot_seats=0)) as lobby:
        ann = await lobby.connect()
        assert "printable" in await ann.refusal("create-room", name="\x1b[2J")
        assert "bot seats" in await ann.refusal("create-room", bot="random")
        assert not lobby.context.hall.rooms


async def test_whoever_runs_out_of_time_loses_and_mistakes_buy_none(autojump_clock, lobby):
    first, second = await lobby.at_war()
    await trio.sleep(100)
    await shoot(first, second, (0, 0))
    await trio.sleep(299)
    await second.refusal("shoot", x=10, y=0)
    assert (await second.next(), await first.next()) == (("lose", None), ("win", None))
    assert trio.current_time() == 400


async def test_with_the_clock_off_a_game_outlasts_the_idle_limit(autojump_clock):
    async with lobby_in_memory(turn_seconds=0) as lobby:
        (first, second), idler = await lobby.at_war(), await lobby.connect()
        await idler.expect("retry", "closed")
        assert trio.current_time() == 1800
        await trio.sleep(3600)
        await shoot(first, second, (0, 0))
        assert "seconds" not in second.last


async def test_a_failure_in_one_room_ends_that_room_alone(autojump_clock, lobby, caplog):
    doomed, others = await lobby.at_war(), await lobby.at_war()
    next(iter(lobby.context.hall.rooms.values())).game.play = lambda seat, action: 1 / 0
    doomed[0].send("shoot", x=0, y=0)
    for player in doomed:
        await player.expect("aborted", "closed")
    await first_wins(*others)
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("grace", [0, 30])
async def test_the_opponent_wins_when_the_grace_runs_out(autojump_clock, grace):
    async with lobby_in_memory(grace_seconds=grace) as lobby:
        first, second = await lobby.at_war()
        await first.drop()
        await second.expect("wait", "win", "closed")
        assert trio.current_time() == grace
        await (await lobby.resume(first)).expect("state", "lose", "closed")


async def test_resuming_gives_the_state_and_the_clock_has_kept_running(autojump_clock, lobby):
    first, second = await lobby.at_war()
    mine, _ = await shoot(first, second, (0, 0))
    await first.drop()
    await second.expect("wait")
    _, theirs = await second.ask("shoot", x=9, y=9)
    await trio.sleep(20)
    back = await lobby.resume(first)
    state = await back.expect("state")
    assert back.id == first.id
    assert (state["phase"], state["shots"], state["incoming"]) == ("shooting", [mine], [theirs])
    assert state["ships"][9] == {"x": 9, "y": 0, "length": 2, "direction": "right"}
    assert (await back.next(), back.last["seconds"]) == (("shoot", theirs), 280)
    await trio.sleep(60)
    await first_wins(back, second, already=1)


async def test_resuming_takes_over_from_a_connection_that_looks_open(autojump_clock, lobby):
    first, second = await lobby.at_war()
    back = await lobby.resume(second)
    await back.expect("state", "wait")
    await second.expect("closed")
    await trio.sleep(60)
    assert await first.hears_nothing()
    await first_wins(first, back)


async def test_if_both_stay_away_nobody_wins(autojump_clock, lobby):
    first, second = await lobby.at_war()
    await first.drop()
    await trio.sleep(10)
    await second.drop()
    await trio.sleep(31)
    assert not lobby.context.hall.rooms
    await (await lobby.resume(second)).expect("state", "aborted", "closed")


async def test_whoever_overstays_the_grace_cannot_win(autojump_clock, lobby):
    first, second = await lobby.at_war()
    await first.drop()
    await trio.sleep(25)
    await second.drop()
    await trio.sleep(10)
    await (await lobby.resume(first)).expect("state", "aborted", "closed")


async def test_an_unknown_id_gets_a_new_one(autojump_clock, lobby):
    client = await lobby.connect("?resume=nonsense")
    await client.expect("retry")
    assert client.id != "nonsense"
    assert (await client.ask("create-room"))[0] == "wait"


async def test_a_dropped_invitation_is_unlisted_but_open_for_five_minutes(autojump_clock, lobby):
    owners, friend = [await lobby.connect() for _ in range(3)], await lobby.connect()
    codes = [(await owner.ask("create-room"))[1]["id"] for owner in owners]
    for owner in owners:
        await owner.drop()
    await trio.sleep(299)
    assert await friend.ask("ls-rooms") == ("info", {})
    await friend.refusal("join-random")
    assert (await friend.ask("join-room", roomId=codes[0]))[0] == "wait"
    await (await lobby.resume(owners[0])).expect("state", "place")
    await (await lobby.resume(owners[1])).expect("state", "wait")
    await trio.sleep(2)
    assert await friend.ask("ls-rooms") == ("info", {codes[0]: 2, codes[1]: 1})
    await (await lobby.resume(owners[2])).expect("retry")


async def test_a_peer_that_vanishes_is_noticed_by_pings(autojump_clock, lobby):
    first, second = await lobby.at_war()
    first.stream.send_stream.send_all_hook = None  # what it sends, pongs too, goes nowhere
    await second.expect("wait")
    assert trio.current_time() <= 60


async def test_the_resume_id_is_never_logged(autojump_clock, lobby, caplog):
    caplog.set_level("DEBUG", "trio_arena")
    first, _ = await lobby.seated()
    await first.drop()
    await wait_all_tasks_blocked()
    await (await lobby.resume(first)).expect("state")
    assert "register" in caplog.text
    assert first.id not in caplog.text
