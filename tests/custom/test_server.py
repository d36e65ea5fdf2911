import inspect

import pytest
import trio

from tests.custom.example import ConnectFour, Drop
from trio_arena.testing import open_server


async def hear(client, seconds=1):
    """Every message of the next `seconds`, and "closed" if the server closes."""
    heard = []
    with trio.move_on_after(seconds):
        try:
            while True:
                heard.append(await client.receive())
        except EOFError:
            heard.append({"type": "closed"})
    return heard


async def gist(client, seconds=1):
    return [
        f"{message['result']}: {message['reason']}" if "result" in message else message["type"]
        for message in await hear(client, seconds)
    ]


async def join(server, **hello):
    client = server.connect()
    if hello:
        client.send({"type": "hello", **hello})
    await trio.sleep(1)
    return client


async def pair(server, **hello):
    first, second = await join(server, **hello), await join(server, **hello)
    assert (await gist(first), await gist(second)) == (["start", "turn"], ["start"])
    return first, second


async def drop(first, second, columns):
    """Make the moves, reading each `turn`, so that only the ending is left to read."""
    for number, column in enumerate(columns):
        mover, other = (first, second) if number % 2 == 0 else (second, first)
        mover.send(Drop(int(column)))
        if number + 1 < len(columns):
            assert (await other.receive())["type"] == "turn"
    await trio.sleep(1)


async def test_silent_clients_get_only_pipe_messages_and_swap_seats_each_game(autojump_clock):
    async with open_server(ConnectFour) as server:
        first = await join(server)
        assert await hear(first, 600) == []
        second = await join(server)
        start, turn = await hear(first)
        assert start == {
            "type": "start",
            "game": "connect-four",
            "seat": 0,
            "seed": start["seed"],
            "seats": 2,
            "options": {},
            "opponent": "Anonymous",
            "players": ["Anonymous", "Anonymous"],
            "id": start["id"],
        }
        assert turn == {
            "type": "turn",
            "view": {"disc": "X", "columns": [""] * 7},
            "legal": [{"column": number} for number in range(1, 8)],
            "seconds": 300,
        }
        assert (await second.receive())["seed"] != start["seed"]
        await drop(first, second, "1212121")
        end, start = await hear(first)
        assert (end["result"], end["view"]["columns"][0], start["seat"]) == ("win", "XXXX", 1)
        assert await gist(second) == ["loss: played", "start", "turn"]


async def test_a_hello_gives_a_name_a_word_and_a_number_of_games(autojump_clock):
    async with open_server(ConnectFour) as server:
        ann, stranger = await join(server, name="ann", room="w", games=1), await join(server)
        bob = await join(server, room="w")
        assert ((await bob.receive())["opponent"], await gist(ann)) == ("ann", ["start", "turn"])
        await drop(ann, bob, "1212121")
        assert await gist(ann) == ["win: played", "closed"]
        assert (await gist(bob), await gist(stranger)) == (["loss: played"], [])


async def test_a_late_hello_counts_at_once_when_waiting_and_else_from_the_next_game(autojump_clock):
    async with open_server(ConnectFour) as server:
        late = await join(server)
        late.send({"type": "hello", "opponent": "random"})
        assert (await hear(late))[0]["opponent"] == "random (bot)"
        first, second = await pair(server)
        first.send({"type": "hello", "opponent": "random", "games": 1})
        await drop(first, second, "1212121")
        assert (await hear(first))[1]["opponent"] == "random (bot)"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"type": "hello", "name": "\x1b"}, "printable characters"),
        ({"type": "hello", "name": 3}, "$.name"),
        ({"type": "hello", "games": 0}, "1 or more"),
        ({"type": "hello", "opponent": "cmd:ls"}, "choose from random"),
        ({"name": "ann"}, '"hello"'),
        (b"x" * 70_000, "too long"),
    ],
    ids=range(6),
)
async def test_a_bad_first_line_gets_its_cause_and_a_close(line, cause, autojump_clock):
    async with open_server(ConnectFour) as server:
        client = server.connect()
        client.send(line)
        error, closed = await hear(client)
        assert (error["type"], closed["type"]) == ("error", "closed")
        assert cause in error["message"]


@pytest.mark.parametrize(
    ("seat", "line", "reason"),
    [
        (0, Drop(8), "illegal move"),
        (0, {"column": "a"}, "no answer"),
        (0, b"thinking", "no answer"),
        (1, Drop(1), "spoke out of turn"),
    ],
)
async def test_a_fault_loses_the_game_and_the_connection(seat, line, reason, autojump_clock):
    async with open_server(ConnectFour) as server:
        clients = await pair(server)
        clients[seat].send(line)
        assert await gist(clients[seat]) == [f"loss: {reason}", "error", "closed"]
        assert await gist(clients[1 - seat]) == [f"win: {reason}"]


async def test_an_answer_that_comes_after_its_game_is_not_played_in_the_next(autojump_clock):
    async with open_server(ConnectFour, turn_seconds=10) as server:
        slow, other = await pair(server)
        assert await gist(slow, 6) == []
        assert (await gist(slow, 60), await gist(other)) == (["loss: timeout"], ["win: timeout"])
        slow.send(Drop(4))
        assert (await hear(other))[-1]["view"]["columns"] == [""] * 7
        await other.aclose()
        assert await gist(slow) == ["start", "win: left"]


async def test_two_who_leave_together_leave_no_ghost(autojump_clock):
    async with open_server(ConnectFour) as server:
        async with trio.open_nursery() as nursery:
            for client in await pair(server):
                nursery.start_soon(client.aclose)
        assert await hear(await join(server)) == []


class Fragile(ConnectFour):
    """Column 5, 6 or 7 sets off a bug, each in another method."""

    def play(self, seat, action):
        if action.column == 5:
            raise KeyError("in play")
        super().play(seat, action)

    def view(self, seat):
        if self.columns[5]:
            raise KeyError("in view")
        return super().view(seat)

    def parse_action(self, data):
        if data["column"] == 7:
            raise KeyError("in parse_action")
        return super().parse_action(data)


@pytest.mark.parametrize(("column", "method"), [(5, "play"), (6, "view"), (7, "parse_action")])
async def test_a_bug_in_the_game_ends_that_room_alone_and_is_located(
    column, method, caplog, autojump_clock
):
    async with open_server(Fragile) as server:
        victims, others = await pair(server), await pair(server)
        victims[0].send(Drop(column))
        for victim in victims:
            assert await gist(victim) == ["draw: failed", "error", "closed"]
        await drop(*others, "1212121")
        assert (await gist(others[0]))[0] == "win: played"
    line = inspect.getsourcelines(getattr(Fragile, method))[1] + 2
    (logged,) = caplog.messages
    assert f"in {method}" in logged
    assert f"(test_server.py, line {line})" in logged


async def test_a_game_that_cannot_be_made_is_logged_and_the_server_goes_on(caplog, autojump_clock):
    makers = iter([lambda: 1 / 0])
    async with open_server(lambda: next(makers, ConnectFour)()) as server:
        assert await gist(await join(server)) == ["error", "closed"]
        await pair(server)
    assert "ZeroDivisionError" in caplog.text
