"""A client that opens rooms and drops, in a loop, harms nobody else."""

import itertools
import json
from contextlib import asynccontextmanager

import pytest
import trio

from tests.memory import memory_context, serve_in_memory
from tests.rooms.players import first_wins, lobby_in_memory
from trio_arena.custom.server import CustomServer
from trio_arena.net.limits import Limits
from trio_arena.net.tasks import background
from trio_arena.rooms.server import RoomsServer
from trio_arena.store.store import open_store


@pytest.fixture
def address(monkeypatch):
    """Its `key` is the address that new connections come from."""

    class Address:
        key = None

    talk = RoomsServer.talk

    async def from_address(self, connection):
        connection.address_key = Address.key
        await talk(self, connection)

    monkeypatch.setattr(RoomsServer, "talk", from_address)
    return Address


async def open_and_drop(lobby, **args):
    client = await lobby.connect()
    action, room = await client.ask("create-room", **args)
    assert action == "wait", client.last
    await client.drop()
    await trio.sleep(0.001)
    return client, room


async def test_rooms_stay_within_the_limit_and_others_keep_theirs(autojump_clock, address):
    async with lobby_in_memory(limits=Limits(connections=20)) as lobby:
        address.key = "friends"
        first, second = await lobby.at_war()
        inviter, invitation = await open_and_drop(lobby, private=True)
        address.key = "careless"
        for _ in range(60):
            await open_and_drop(lobby)
            assert len(lobby.context.hall.rooms) <= 20
        address.key = "friends"
        await lobby.seated()
        assert (await (await lobby.resume(inviter)).expect("state"))["id"] == invitation["id"]
        await first_wins(first, second)


@pytest.mark.parametrize(
    ("key", "limits", "cause"),
    [("class", Limits(rooms_per_address=3), "your address"), (None, Limits(rooms=3), "no space")],
)
async def test_a_room_with_someone_in_it_never_gives_way(
    autojump_clock, address, key, limits, cause
):
    async with lobby_in_memory(limits=limits) as lobby:
        address.key = key
        await open_and_drop(lobby)
        *owners, late = [await lobby.connect() for _ in range(4)]
        for owner in owners:
            assert (await owner.ask("create-room"))[0] == "wait"
        assert cause in await late.refusal("create-room")
        assert await owners[0].ask("exit") == ("closed", None)
        assert (await late.ask("create-room"))[0] == "wait"


async def test_loopback_has_no_limit_of_its_own(autojump_clock):
    async with lobby_in_memory(limits=Limits(rooms_per_address=1)) as lobby:
        for _ in range(3):
            await lobby.seated()


async def test_deserted_games_leave_bot_seats_for_others(autojump_clock):
    async with lobby_in_memory(limits=Limits(bot_seats=6)) as lobby:
        for _ in range(20):
            await open_and_drop(lobby, bot="random")
        assert lobby.context.hall.bot_seats == 3


async def test_join_random_passes_over_a_deserted_room_once_and_until_its_player_is_back(
    autojump_clock,
):
    async with lobby_in_memory() as lobby:
        (owner, room), *_ = [await open_and_drop(lobby) for _ in range(3)]
        stranger = await lobby.connect()
        assert "no free room" in await stranger.refusal("join-random")
        assert not lobby.context.hall._waiting
        await (await lobby.resume(owner)).expect("state")
        assert await stranger.ask("join-random") == ("wait", room)


async def test_a_restart_brings_back_no_more_than_the_limit_and_forgets_the_rest(data_folder):
    seeds = itertools.count()

    @asynccontextmanager
    async def server(**limits):
        async with (
            open_store(data_folder) as store,
            lobby_in_memory(journal=store, seed=next(seeds), limits=Limits(**limits)) as lobby,
        ):
            await RoomsServer(lobby.context).recover(8080)
            await trio.testing.wait_all_tasks_blocked()
            yield lobby

    async with server() as lobby:
        first, _ = await lobby.seated()
        for _ in range(12):
            await open_and_drop(lobby)
    for limits in ({"rooms": 4}, {}):
        async with server(**limits) as lobby:
            assert len(lobby.context.hall.rooms) == 4
            await (await lobby.resume(first)).expect("state", "place")


@pytest.mark.parametrize(("wish", "most"), [({"invite": True}, 5), ({"opponent": "random"}, 2)])
async def test_hosted_rooms_are_bounded_too(autojump_clock, wish, most):
    hello = json.dumps({"type": "hello", "name": "x", "game": "tictactoe", "token": True, **wish})
    limits = Limits(connections=5, bot_seats=4)
    async with memory_context(limits=limits) as context, background() as nursery:
        server = CustomServer(context)
        listener = serve_in_memory(nursery, context, server, server.transport())
        for _ in range(12):
            async with listener.connect() as stream:
                await stream.send_all(hello.encode() + b"\n")
                assert b'"error"' not in await stream.receive_some()
            await trio.sleep(0.001)
        assert len(context.hall.rooms) == most
