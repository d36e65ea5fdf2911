"""What a client can ask for in its hello, and games of more seats."""

import json
import signal
import socket
from contextlib import asynccontextmanager, nullcontext

import pytest
import trio

from tests.custom.test_server import gist, hear, join
from tests.engine import awkward
from tests.engine.awkward import Auction, Bid, Namesake
from tests.memory import memory_context
from tests.processes import PATIENCE
from trio_arena.engine.bot import LocalBot, RandomBot
from trio_arena.engine.game import seed_of
from trio_arena.engine.records import Occupant, RoomOptions
from trio_arena.games.catalog import GAMES
from trio_arena.hall.ids import hash_token
from trio_arena.hall.room import NoSeat
from trio_arena.net.limits import Limits
from trio_arena.net.websocket.client import open_websocket
from trio_arena.testing import open_server
from trio_arena.web import live

AUCTION = f"{awkward.__file__}:Auction"


def last(kind, messages):
    return [message for message in messages if message["type"] == kind][-1]


async def table(server, count=3, **hello):
    return [await join(server, name=f"p{seat}", **hello) for seat in range(count)]


async def play_out(*clients):
    """Answer each prompt with its first legal action. Returns all that each has heard."""
    heard = [[] for _ in clients]

    async def play(client, messages):
        while not messages or messages[-1]["type"] != "end":
            messages.append(await client.receive())
            if messages[-1]["type"] in ("turn", "place"):
                client.send(messages[-1]["legal"][0])

    async with trio.open_nursery() as nursery:
        for each in zip(clients, heard, strict=True):
            nursery.start_soon(play, *each)
    return heard


@pytest.mark.parametrize("game", GAMES)
async def test_every_built_in_game_is_played_by_legal_alone(game, autojump_clock):
    async with open_server(Auction) as server:
        (heard,) = await play_out(await join(server, game=game, opponent="random"))
    assert heard[0]["game"] == game
    assert heard[-1]["reason"] not in ("failed", "illegal move", "no answer")


async def test_a_token_of_another_protocol_resumes_nothing(autojump_clock):
    async with open_server(Auction) as server:
        room = server._hall.open_room(Auction(), RoomOptions(system="rooms"))
        room.sit(Occupant("ann", token_hash=hash_token("hers")), None, away_until=100)
        answer = await (await join(server, resume="hers")).receive()
        assert answer["code"] == "unknown token"


async def test_no_message_depends_on_anothers_choice_or_holds_the_seed(autojump_clock):
    async def seen_by_others(secret):
        async with open_server(Auction) as server:
            wishes = {"scenes": True, "token": True, "retry": True}
            first, second, third = await table(server, **wishes)
            (room,), told = server._hall.rooms.values(), []
            room.watchers.append(lambda room, event: told.append(repr(event)))
            first.send(secret)
            await trio.sleep(1)  # or the two bids could arrive in either order
            second.send(Bid(9))
            heard = await hear(second), await hear(third)
            again = await join(server, resume=heard[1][0]["token"], scenes=True)
            public = {**live.snapshot(room), "started": None}
            assert room.due == (1, 2)
            seen = repr([heard, await hear(again), told, public])
            assert str(seed_of(room.game)) not in seen
            return seen

    assert await seen_by_others(Bid(1)) == await seen_by_others(Bid(2))


async def test_the_clocks_of_a_step_run_together_and_the_game_goes_on(autojump_clock):
    async with open_server(Auction, turn_seconds=10) as server:
        first, second, third = await table(server, updates=True)
        await hear(first, 7)
        first.send(Bid(0))
        state = last("state", await hear(second))
        assert (state["due"], state["seconds"]) == ([1, 2], 2)
        *_, end = (await play_out(first))[0]
        assert (end["result"], end["scores"][1:]) == ("win", [-10, -10])
        heard = await hear(third)
        assert [each["forfeit"] for each in last("state", heard)["players"]][1:] == ["timeout"] * 2
        assert last("end", heard)["result"] == "loss"


async def test_a_fault_among_three_loses_at_once_and_the_others_play_on(autojump_clock):
    async with open_server(Auction) as server:
        first, second, third = await table(server, games=1)
        second.send(Bid(9))
        assert await gist(second) == ["start", "turn", "loss: illegal move", "error", "closed"]
        for heard in await play_out(first, third):
            assert (heard[-1]["reason"], heard[-1]["scores"][1]) == ("played", -10)


async def test_those_who_wait_move_up_when_one_leaves(autojump_clock):
    async with open_server(Auction, options={"players": 4}) as server:
        first, second, third = await table(server, updates=True, token=True)
        await second.aclose()  # it has a token, so its seat is held for a while
        first.send({"type": "resign"})
        heard = await hear(third, 400)
        assert [each["seat"] for each in heard if each["type"] == "seated"] == [2, 1, 0]
        third.send({"type": "fill", "opponent": "random"})
        start, *_ = (await play_out(third))[0]
        assert start["players"] == ["p2", *["random (bot)"] * 3]


async def test_only_those_who_chose_alike_meet(autojump_clock):
    async with open_server(Auction) as server:
        others = [await join(server, game="othello"), await join(server, name="three")]
        pair = await table(server, 2, options={"players": 2})
        assert (await hear(pair[0]))[0]["options"] == {"players": 2, "note": ""}
        assert [await hear(each) for each in others] == [[], []]


@pytest.mark.parametrize(
    ("hello", "cause"),
    [
        ({"game": AUCTION}, "no such game"),
        ({"game": "openspiel:chess"}, "no such game"),
        ({"options": {"note": "notes.txt"}}, "may set are: players"),
        ({"options": {"players": 10**9}}, "from 0 to 12"),
        ({"options": {"players": 9}}, "2 to 8"),
        ({"options": {"players": [[]]}}, "cannot be"),
        ({"game": "light-cycles", "options": {"size": 10**6}}, "<= 30"),
        ({"invite": True, "opponent": "random"}, "only one of"),
        ({"join": "NOSUCH"}, "no such room"),
        ({"resume": "0" * 32}, "no game to resume"),
        ({"name": "best (bot)"}, "own bots"),
    ],
    ids=range(11),
)
async def test_a_hello_that_cannot_be_granted_is_told_why(hello, cause, autojump_clock, caplog):
    async with open_server(Auction) as server:
        error, closed = await hear(await join(server, **hello))
    assert (cause in error["message"], closed["type"], caplog.text) == (True, "closed", "")


async def test_the_hosts_game_takes_the_name_of_a_built_in_one(autojump_clock):
    async with open_server(Namesake) as server:
        (client := server.connect()).send({"type": "games"})
        (listing,) = await hear(client, 5)
        assert sorted(game["name"] for game in listing["games"]) == sorted(GAMES)
        client.send({"type": "hello", "game": "tictactoe", "opponent": "random"})
        assert last("turn", await hear(client))["view"]["left"] == 7


async def test_a_second_try_costs_only_time_and_a_double_click_nothing(autojump_clock):
    async with open_server("tictactoe") as server:
        client = await join(server, opponent="random", retry=True)
        await hear(client)
        for wrong in ({"line": 9, "column": 9}, b"oops", {"type": "move", "action": 5}):
            client.send(wrong)
            refused, turn = await hear(client)
            assert (refused["type"], turn["seconds"] < 299) == ("refused", True)
        for _ in range(2):
            client.send({"type": "move", "action": {"line": 1, "column": 1}, "number": 0})
            await trio.sleep(1)
        assert await gist(client) == ["turn"]


async def test_a_token_takes_the_seat_back_until_the_grace_is_over(autojump_clock):
    async with open_server("tictactoe") as server:
        first, second = await table(server, 2, token=True, updates=True)
        token = (await hear(first))[0]["token"]
        await first.aclose()
        assert last("state", await hear(second, 20))["players"][0]["away"]
        back = await join(server, resume=token)
        assert await gist(back) == ["seated", "start", "turn"]
        newer = await join(server, resume=token)
        assert (await hear(back))[0]["code"] == "replaced"
        await newer.aclose()
        assert last("end", await hear(second, 31))["reason"] == "absent"
        late = await join(server, resume=token)
        assert await gist(late) == ["seated", "start", "loss: absent", "closed"]


async def test_invited_friends_have_a_rematch_that_no_stranger_joins(autojump_clock):
    async with open_server("tictactoe") as server:
        host, stranger = await join(server, invite=True, rematch=True), await join(server)
        code = (await hear(host))[0]["code"]
        guest = await join(server, join=f" {code.lower()}", rematch=True)
        assert (await hear(await join(server, join=code)))[0]["code"] == "no room"
        await play_out(host, guest)
        host.send({"type": "rematch"})
        assert (await hear(guest))[-1]["answers"] == ["asked", "undecided"]
        guest.send({"type": "rematch"})
        assert last("start", await hear(host))["seat"] == 1
        guest.send({"type": "resign"})
        assert (await hear(host))[-1]["tally"] == {"wins": [0, 2], "draws": 0}
        await guest.aclose()
        assert (await hear(host))[-1]["answers"] == ["gone", "undecided"]
        assert await hear(stranger) == []


@pytest.mark.parametrize("seat", [0, 1])
async def test_one_who_did_not_ask_for_rematches_has_gone(seat, autojump_clock):
    async with open_server("tictactoe") as server:
        pair = [await join(server, name="p", rematch=each == seat) for each in range(2)]
        await play_out(*pair)
        assert (await hear(pair[seat]))[-1]["answers"][1 - seat] == "gone"


async def test_an_outside_bot_is_seated_within_the_cap_and_forfeits_if_it_fails(autojump_clock):
    @asynccontextmanager
    async def broken():
        yield LocalBot("broken", RandomBot(None), Auction())

    def sound():
        return nullcontext(LocalBot("sound", RandomBot(Auction()), Auction()))

    async with memory_context(limits=Limits(bot_seats=3)) as context:
        hall = context.hall
        room, other = (hall.open_room(Auction(), RoomOptions(system="test")) for _ in range(2))
        for opener in (sound, broken, sound):
            hall.seat_outside_bot(room, "guest", opener)
        with pytest.raises(NoSeat, match="bot seats"):
            hall.seat_outside_bot(other, "guest", sound)
        await trio.sleep(1)
        assert (room.result.forfeited, room.game.round, hall.bot_seats) == ((1,), 3, 0)


class Line:
    """A client on a real socket."""

    def __init__(self, port, **hello):
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
            self.file = connection.makefile("rw")
        self.send({"type": "hello", "updates": True, **hello})
        self.token = self.until("seated")["token"]

    def send(self, message):
        print(json.dumps(message), file=self.file, flush=True)

    def until(self, kind, **fields):
        wanted = {"type": kind, **fields}.items()
        return next(each for each in map(json.loads, self.file) if wanted <= each.items())


def test_dice_forfeits_and_half_a_step_survive_a_kill(processes):
    flags = ("--game", AUCTION, "--game", "othello", "--option", "players=4", "--port", 0)
    server = processes.start("trio_arena.custom", *flags, "--grace-seconds", 600)
    before = [Line(server.port, game="auction", token=True, options={"players": 3}) for _ in "abc"]
    before[2].send({"type": "resign"})
    before[0].until("turn")
    before[0].send({"coins": 3})
    state = before[1].until("state", due=[1], move_count=2)
    server.stop(signal.SIGKILL)

    server = processes.start("trio_arena.custom", *flags, "--grace-seconds", 600)
    first, second = (Line(server.port, resume=each.token) for each in before[:2])
    again = second.until("state")
    for key in ("id", "view", "due", "players", "options", "move_count"):
        assert again[key] == state[key]
    for client in (second, second, first, second):
        client.until("turn")
        client.send({"coins": 0})
    scores = first.until("end")["scores"]
    assert (scores[0] >= state["view"]["prize"] - 3, scores[2]) == (True, -10)
    for client in (*before, first, second):
        client.file.close()


def test_serve_hosts_over_websocket_on_both_ports_and_warns_of_a_mistake(processes):
    flags = ("--only", "web,game", "--web-port", 0, "--game-port", 0, "--no-store")
    games = ("--game", f"{awkward.__file__}:Unshowable", "--game", AUCTION)
    server = processes.start("trio_arena", "serve", *flags, *games)
    own, web = map(int, server.expect(r"on \S+:(\d+)\n.*on \S+:(\d+)\n").groups())

    async def first_message(port, path):
        async with open_websocket("127.0.0.1", port, path) as connection:
            connection.send(b'{"type": "hello", "opponent": "random"}')
            return json.loads(await connection.receive())

    for address in ((own, "/"), (web, "/ws/custom")):
        assert trio.run(first_message, *address)["game"] == "auction"
    assert server.stderr.count("Warning: check_game finds a mistake in Unshowable") == 1
