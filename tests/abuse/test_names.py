"""No protocol lets a client pose as one of the server's bots, or go by an invisible name."""

import json
import unicodedata

import pytest
import trio

from tests.memory import memory_context, serve_in_memory
from tests.rooms.players import lobby_in_memory
from trio_arena.custom.server import CustomServer
from trio_arena.net.tasks import background
from trio_arena.server.settings import Lineup
from trio_arena.tictactoe.server import TicTacToeServer
from trio_arena.tournament.server import TournamentServer
from trio_arena.warfare.server import WarfareServer

LINEUP = Lineup(ports={}, games=(), tournament_players=4, fresh=False)
HELLOS = {
    TicTacToeServer: lambda name, **more: json.dumps({"my_name": name, **more}),
    CustomServer: lambda name, **more: json.dumps({"type": "hello", "name": name, **more}),
    TournamentServer: lambda name: json.dumps({"name": name}),
    WarfareServer: lambda name: f"login {name}",
}
REFUSED = [
    ("\u3164", "printable"),
    ("best(bot)", "own bots"),
    ("Best（B\u043et）\u200d", "own bots"),
]
JOSE, DECOMPOSED = "José", unicodedata.normalize("NFD", "José")


async def answers(kind, *lines):
    """Send each line on a connection of its own, and return all that each is told."""
    async with memory_context() as context, background() as nursery:
        server = kind.for_lineup(context, LINEUP)
        listener = serve_in_memory(nursery, context, server, server.transport())
        streams = [listener.connect() for _ in lines]
        for stream, line in zip(streams, lines, strict=True):
            await stream.send_all(line.encode() + b"\n")
            await trio.sleep(1)
        return [(await stream.receive_some()).decode() for stream in streams]


@pytest.mark.parametrize("kind", HELLOS)
@pytest.mark.parametrize(("name", "cause"), REFUSED)
async def test_the_name_is_refused_with_its_cause(autojump_clock, kind, name, cause):
    (answer,) = await answers(kind, HELLOS[kind](name))
    assert cause in answer


@pytest.mark.parametrize(("name", "cause"), [*REFUSED, ("best (bot)", "own bots")])
async def test_the_name_is_refused_in_rooms(autojump_clock, name, cause):
    async with lobby_in_memory() as lobby:
        owner, client = await lobby.connect(), await lobby.connect()
        await owner.ask("create-room")
        for action in ("create-room", "join-random"):
            assert cause in await client.refusal(action, name=name)
        assert [len(room.seats) for room in lobby.context.hall.rooms.values()] == [1]


async def test_a_room_word_matches_in_either_form_and_names_are_shown_as_given(autojump_clock):
    hello = HELLOS[TicTacToeServer]
    first, second = await answers(
        TicTacToeServer, hello(JOSE, room=JOSE), hello(DECOMPOSED, room=DECOMPOSED)
    )
    assert (DECOMPOSED in first, JOSE in second) == (True, True)


async def test_an_invisible_character_neither_hides_nor_doubles_a_fighter(autojump_clock):
    _, twin, shooter = await answers(
        WarfareServer, f"login {JOSE}\u200d", f"login {DECOMPOSED}", f"login bo\nshoot {JOSE}"
    )
    assert "already taken" in twin
    assert "winner: bo" in shooter
