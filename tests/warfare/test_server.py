import pytest
import trio
import trio.testing

from tests.journals import SlowJournal
from tests.memory import serve_in_memory
from tests.warfare.arena import HEADER, WELCOME, open_arena
from trio_arena.games.warfare.rules import Warfare
from trio_arena.hall.room import NoSeat
from trio_arena.net.connection import Ending
from trio_arena.net.limits import Limits
from trio_arena.net.websocket import over_websocket, wrap_websocket
from trio_arena.warfare import wire

IDLE = Limits().idle_seconds


async def test_whole_game_line_by_line(autojump_clock):
    async with open_arena() as arena:
        ahmed = arena.connect()
        assert await ahmed.news() == []
        assert await ahmed.say("LOGIN Ahmed\r") == [WELCOME, HEADER, "|Ahmed | alive | 0 |"]
        fatma, zeinab = await arena.log_in("fatma", "zeinab")
        assert await ahmed.say("Shoot ZEINAB") == ["zeinab is dead"]
        assert await fatma.say("shoot zeinab") == ["zeinab is dead", "zeinab was already dead"]
        ending = [
            *("Ahmed is dead", "game finished", "winner: fatma", HEADER),
            *("|Ahmed | dead | 0 |", "|fatma | alive | 0 |", "|zeinab | dead | -1 |", "quit"),
        ]
        assert await fatma.say("shoot ahmed") == ahmed.take() == ending
        assert zeinab.take() == ["zeinab is dead", *ending]
        assert [ahmed.closed, fatma.closed, zeinab.closed] == [True] * 3
        assert await arena.connect().say("login late") == ["the game is over", "quit"]


async def test_glued_commands_are_answered_in_order_even_after_the_client_stops_sending(
    autojump_clock,
):
    async with open_arena() as arena:
        await arena.log_in("b", "c")
        client = arena.connect()
        await client.send("players", "login a", "", "shoot b", "quit", "login z", "players")
        await client.send("shoot", "shoot quit", "shoot a")
        await client.hang_up()
        lines = client.take()
    assert lines[:2] == [wire.HELP, WELCOME]
    assert lines[6:] == [
        *("b is dead", wire.HELP, wire.HELP, HEADER),
        *("|a | alive | 1 |", "|c | alive | 0 |", "|b | dead | -1 |", wire.HELP),
        *("unknown name: there is no such player", "you cannot shoot yourself", "quit"),
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (b"AHMED", "already taken"),
        (b"mosQUITo", "q-u-i-t"),
        (b"a|b", "|"),
        (b"a b", "whitespace"),
        (b"\x1b[2J", "printable"),
        (b"\xff", "printable"),
        (b"n" * 33, "1 to 32"),
        (b"n" * 5000, "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_refused_name_gets_its_reason_then_quit_and_takes_no_seat(
    autojump_clock, name, cause
):
    async with open_arena() as arena:
        await arena.log_in("ahmed")
        client = arena.connect()
        await client.stream.send_all(b"login " + name + b"\nlogin other\n")
        reason, last = await client.news()
        assert cause in reason
        assert "quit" not in reason.lower()
        assert (last, client.closed, len(arena.server.field.room.seats)) == ("quit", True, 1)


async def test_of_many_who_ask_for_a_name_at_once_one_gets_it(autojump_clock):
    async with open_arena() as arena:
        clients = [arena.connect() for _ in range(10)]
        await trio.testing.wait_all_tasks_blocked()
        for client in clients:
            arena.nursery.start_soon(client.send, "login same")
        answers = sorted([await client.news() for client in clients])
    assert answers[:9] == [["that name is already taken", "quit"]] * 9
    assert answers[9] == [WELCOME, HEADER, "|same | alive | 0 |"]


async def test_leaving_removes_before_the_first_kill_and_kills_after_it(autojump_clock):
    async with open_arena() as arena:
        a, b, c, _, early = await arena.log_in(*"abcd", "early")
        await early.hang_up()
        assert await a.say("shoot b") == ["b is dead"]
        await b.hang_up()
        await c.hang_up()
        assert await a.say("players") == [
            *("c is dead", HEADER, "|a | alive | 1 |"),
            *("|c | dead | 0 |", "|d | alive | 0 |", "|b | dead | -1 |"),
        ]


async def test_forever_opens_a_new_game_for_whoever_logs_in_next(autojump_clock):
    shelf = SlowJournal()
    async with open_arena(journal=shelf, forever=True) as arena:
        for _ in range(10):
            a, _ = await arena.log_in("a", "b")
            assert (await a.say("shoot b"))[2] == "winner: a"
        assert len(shelf) == 10
        a, _ = await arena.log_in("a", "b")
        late = arena.connect()
        await trio.testing.wait_all_tasks_blocked()
        await a.send("shoot b")
        assert await late.say("login a") == [WELCOME, HEADER, "|a | alive | 0 |"]


async def test_game_ends_without_a_winner_an_idle_limit_after_its_last_kill(autojump_clock):
    async with open_arena() as arena:
        a, b, _, d, _ = await arena.log_in(*"abcde")
        await a.say("shoot b")
        await trio.sleep(IDLE - 1)
        await a.say("shoot c")
        await trio.sleep(IDLE - 1)
        await a.say("shoot c")
        await d.hang_up()
        assert await b.news() == ["b is dead", "c is dead", "d is dead"]
        await trio.sleep(2)
        lines = b.take()
        assert (lines[:3], lines[-1]) == (["game finished", wire.NO_WINNER, HEADER], "quit")


async def test_silence_closes_before_login_and_in_the_lobby(autojump_clock):
    async with open_arena() as arena:
        silent = arena.connect()
        idle, keen = await arena.log_in("idle", "keen")
        await trio.sleep(61)
        assert silent.take() == [Ending.IDLE.value, "quit"]
        await keen.say("players")
        await trio.sleep(IDLE - 1)
        assert idle.take() == [Ending.IDLE.value, "quit"]
        assert await keen.say("players") == [HEADER, "|keen | alive | 0 |"]


async def test_failure_in_the_rules_is_told_and_the_next_game_opens(autojump_clock, monkeypatch):
    async with open_arena(forever=True) as arena:
        a, b = await arena.log_in("a", "b")
        monkeypatch.setattr(Warfare, "_shoot", None)
        assert await a.say("shoot b") == b.take() == ["the server failed", "quit"]
        assert await arena.connect().say("login a") == [WELCOME, HEADER, "|a | alive | 0 |"]


async def test_one_who_never_reads_delays_nobody_and_is_dropped_past_the_backlog(autojump_clock):
    async with open_arena(Limits(backlog_bytes=2000)) as arena:
        deaf = arena.listener.connect(trio.testing.lockstep_stream_pair)
        await deaf.send_all(b"login deaf\n")
        a, *_ = await arena.log_in(*"abc")
        assert await a.say("shoot b") == ["b is dead"]
        await deaf.send_all(b"players\n" * 50)
        assert await a.news() == ["deaf is dead"]
        assert (await a.say("shoot c"))[2] == "winner: a"
        assert trio.current_time() == 0
        assert arena.context.supervisor.endings["warfare", Ending.BACKLOG] == 1


async def test_coming_and_going_keeps_the_room_small_and_the_residents_unaware(autojump_clock):
    shelf = SlowJournal()
    async with open_arena(journal=shelf) as arena:
        first, second = await arena.log_in("z", "a")
        for _ in range(30):
            visitors = [arena.connect() for _ in range(5)]
            for number, visitor in enumerate(visitors):
                await visitor.send(f"login v{number}")
                await visitor.stream.send_eof()
            assert await second.say("shoot a") == ["you cannot shoot yourself"]
            assert [visitor.take()[0] for visitor in visitors] == [WELCOME] * 5
            (room,) = arena.hall.rooms.values()
            assert len(room.seats) < 50
        assert await first.say("players") == [HEADER, "|z | alive | 0 |", "|a | alive | 0 |"]
        assert (await second.say("shoot z"))[:3] == ["z is dead", "game finished", "winner: a"]
    (record,) = shelf
    assert record.players[record.result.winner].name == "a"


@pytest.mark.parametrize("head_start", range(8))
async def test_kill_that_races_the_change_of_room_stands(autojump_clock, head_start):
    async def after(steps, client, line):
        for _ in range(steps):
            await trio.lowlevel.checkpoint()
        await client.send(line)

    async with open_arena() as arena:
        a, *_ = await arena.log_in(*"abc")
        while len(arena.server.field.room.seats) < 38:
            await (await arena.log_in("visitor"))[0].hang_up()
        newcomer = arena.connect()
        await newcomer.news()
        arena.nursery.start_soon(after, head_start, newcomer, "login d")
        arena.nursery.start_soon(after, 4, a, "shoot b")
        assert await a.news() == ["b is dead"]
        assert (await a.say("players"))[-2:] == ["|d | alive | 0 |", "|b | dead | -1 |"]


async def test_room_that_empties_before_a_kill_is_dropped_and_not_stored(autojump_clock):
    shelf = SlowJournal()
    async with open_arena(journal=shelf) as arena:
        await (await arena.log_in("a"))[0].hang_up()
        assert (arena.hall.rooms, shelf, arena.server.field.closed.is_set()) == ({}, [], False)
        await arena.log_in("a")


async def test_endless_shots_at_the_dead_are_read_slowly(autojump_clock):
    async with open_arena() as arena:
        a, *_ = await arena.log_in(*"abc")
        await a.send(*["shoot b"] * 5000)
        await trio.sleep(10)
        assert 1000 < len(arena.server.field.room.moves) < 1200


async def test_websocket_player_gets_a_frame_for_each_line_and_meets_tcp_players(autojump_clock):
    async with open_arena() as arena:
        await arena.log_in("a")
        web = serve_in_memory(arena.nursery, arena.context, arena.server, over_websocket("/ws"))
        async with wrap_websocket(web.connect(), "test", "/ws") as browser:
            browser.send(b"login b")
            browser.send(b"shoot a\n")
            frames = [frame.decode() async for frame in browser]
    assert frames == [
        *(WELCOME, HEADER, "|a | alive | 0 |", "|b | alive | 0 |", "a is dead", "game finished"),
        *("winner: b", HEADER, "|b | alive | 1 |", "|a | dead | -1 |", "quit"),
    ]


async def test_added_bots_give_a_person_time_then_finish_the_game_and_free_their_seats(
    autojump_clock,
):
    async with open_arena(Limits(bot_seats=5), forever=True) as arena:
        (person,) = await arena.log_in("BOT-2")
        arena.server.add_bots(arena.nursery, 4)
        with pytest.raises(NoSeat):
            arena.server.add_bots(arena.nursery, 2)
        await trio.sleep(3.9)
        assert len(await person.say("players")) == 6
        assert await person.say("shoot bot-1") == ["bot-1 is dead"]
        assert arena.hall.bot_seats == 3
        await trio.sleep(60)
        assert "game finished" in person.take()
        assert (arena.hall.bot_seats, arena.hall.rooms) == (0, {})


async def test_bot_that_nobody_joins_leaves_at_the_idle_limit(autojump_clock):
    async with open_arena() as arena:
        arena.server.add_bots(arena.nursery, 1)
        await trio.sleep(IDLE - 1)
        assert arena.hall.bot_seats == 1
        await trio.sleep(2)
        assert (arena.hall.bot_seats, arena.hall.rooms) == (0, {})
