"""What players see while storage is slow, and when the server dies between storing and telling."""

import json

import pytest
import trio

from tests.journals import SlowJournal
from tests.memory import memory_context, serve_in_memory
from tests.rooms.players import lobby_in_memory
from trio_arena.custom.server import CustomServer
from trio_arena.net.framing import Lines
from trio_arena.net.limits import Limits
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.rooms import bot, wire
from trio_arena.rooms.link import open_link
from trio_arena.rooms.server import _RoomsPlayer
from trio_arena.tictactoe.server import TicTacToeServer


@pytest.mark.parametrize("seconds", [0.5, 3.9, 4.9, 5.1, 60])
async def test_a_stall_of_any_length_is_charged_to_nobody(autojump_clock, seconds):
    journal = SlowJournal()
    async with lobby_in_memory(journal=journal, turn_seconds=4) as lobby:
        first, second = await lobby.seated()
        journal.stall(seconds)
        first.send("place", x=0, y=0, direction="right")
        await second.expect(*["wait"] * (seconds > 5), "place")
        assert second.last["seconds"] == 4
        await trio.sleep(3.9)
        assert (await second.ask("place", x=0, y=0, direction="right"))[0] == "placed"


@pytest.mark.parametrize("after", [1, 8])
async def test_whoever_resumes_during_a_pause_is_told_of_it(autojump_clock, after):
    journal = SlowJournal()
    async with lobby_in_memory(journal=journal) as lobby:
        first, second = await lobby.seated()
        await second.drop()
        await first.expect("wait")
        journal.stall(100)
        first.send("place", x=0, y=0, direction="right")
        await trio.sleep(after)
        second = await lobby.resume(second)
        await second.expect("wait")
        assert "paused" in second.last["message"]
        assert trio.current_time() < 10
        await second.expect("state", "place")


async def test_a_room_that_was_paused_can_be_joined_and_resumed_afterwards(autojump_clock):
    journal = SlowJournal()
    async with lobby_in_memory(journal=journal) as lobby:
        first, second = await lobby.connect(), await lobby.connect()
        journal.stall(10)
        first.send("create-room")
        await first.expect("wait", "wait")
        assert await second.ask("join-random") == ("wait", first.last["args"])
        await second.drop()
        await (await lobby.resume(second)).expect("state")


async def test_an_id_that_cannot_be_looked_up_is_not_said_to_have_no_game(autojump_clock):
    journal = SlowJournal()
    journal.stall(10)
    async with lobby_in_memory(journal=journal) as lobby, lobby.dial("/ws?resume=abc") as line:
        (reply,) = [wire.decode_reply(data) async for data in line]
    assert (reply.action, reply.more) == ("aborted", {"resumable": True})


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("wish", [wire.CreateRoom(), wire.JoinRoom()])
async def test_a_client_cut_off_as_it_takes_a_seat_ends_up_with_exactly_one(
    autojump_clock, monkeypatch, wish, stored
):
    async with lobby_in_memory() as lobby:
        await (await lobby.connect()).ask("create-room")
        carry_out = _RoomsPlayer._carry_out

        async def cut_off(player, request):
            monkeypatch.setattr(_RoomsPlayer, "_carry_out", carry_out)
            if stored:
                await carry_out(player, request)
            player._connection.close()

        monkeypatch.setattr(_RoomsPlayer, "_carry_out", cut_off)
        async with open_link(lobby.dial) as link:
            game = await bot.enter(link, wish)
            rooms = lobby.context.hall.rooms
            assert sum(len(room.seats) for room in rooms.values()) == 2
            assert rooms[game.room].seats[-1].player is not None


@pytest.mark.parametrize("stall", [0, 0.5])
@pytest.mark.parametrize(
    ("kind", "hello", "victory"),
    [
        (TicTacToeServer, {"my_name": "ann"}, b'"status":"victory"'),
        (CustomServer, {"type": "hello", "game": "tictactoe", "games": 1}, b'"result":"win"'),
    ],
)
async def test_a_winner_who_half_closes_hears_of_it(autojump_clock, stall, kind, hello, victory):
    journal = SlowJournal()
    async with memory_context(journal=journal) as context, background() as nursery:
        server = kind(context)
        listener = serve_in_memory(nursery, context, server, server.transport())
        x, o = listener.connect(), listener.connect()
        script = [(x, hello), (o, hello)]
        for column in (1, 2, 3):
            script += [(x, {"line": 1, "column": column}), (o, {"line": 2, "column": column})]
        for stream, message in script[:-1]:
            await trio.sleep(0.1)
            journal.stall(stall)
            await stream.send_all(json.dumps(message).encode() + b"\n")
        await x.send_eof()
        heard = b"".join([data async for data in x])
    assert victory in heard.splitlines()[-1]


async def test_a_host_is_not_closed_as_idle_while_the_start_is_stored(autojump_clock):
    journal = SlowJournal()
    async with lobby_in_memory(journal=journal) as lobby:
        first = await lobby.connect()
        await first.ask("create-room")
        await trio.sleep(Limits().idle_seconds - 1)
        journal.stall(3)
        (await lobby.connect()).send("join-random")
        await first.expect("place")


async def test_nor_is_one_who_waits_for_a_hosted_game(autojump_clock):
    journal, hello = SlowJournal(), b'{"type": "hello", "game": "othello", "token": true}\n'
    async with memory_context(journal) as context, background() as nursery:
        server = CustomServer(context)
        listener = serve_in_memory(nursery, context, server, over_tcp(Lines))
        await (first := listener.connect()).send_all(hello)
        assert b"seated" in await first.receive_some()
        await trio.sleep(Limits().idle_seconds - 1)
        journal.stall(3)
        await listener.connect().send_all(hello)
        assert b'"type":"start"' in await first.receive_some()
