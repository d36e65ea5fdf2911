import json

import pytest
import trio

from tests.memory import memory_context, serve_in_memory
from tests.tictactoe.players import DRAW, O_WINS, X_WINS, move, open_arena, play_out
from trio_arena.games.tictactoe.rules import TicTacToe
from trio_arena.net.limits import Limits
from trio_arena.net.tasks import background
from trio_arena.net.websocket import over_websocket, wrap_websocket
from trio_arena.tictactoe.server import TicTacToeServer

EMPTY = [["", "", ""]] * 3
DRAWN = [["X", "O", "X"], ["X", "O", "O"], ["O", "X", "X"]]


@pytest.fixture
async def arena():
    async with open_arena() as arena:
        yield arena


async def test_whoever_waited_longer_is_x_and_names_may_repeat(arena, autojump_clock):
    x, o = await arena.join("żółć"), await arena.join("żółć")
    for player, mark, status in [(x, "X", "play"), (o, "O", "opponent")]:
        assert await player.hear() == [
            {"status": "waiting"},
            {"status": "matched", "mark": mark, "opponent_name": "żółć"},
            {"status": status, "board": EMPTY},
        ]
    board = [["", "", "X"], ["", "", ""], ["", "", ""]]
    assert await play_out(x, o, [("1", "3")]) == (
        [{"status": "opponent", "board": board}],
        [{"status": "play", "board": board}],
    )


@pytest.mark.parametrize(
    ("cells", "statuses"),
    [(X_WINS, ["victory", "defeat"]), (O_WINS, ["defeat", "victory"]), (DRAW, ["draw", "draw"])],
)
async def test_a_result_carries_the_final_board_and_nothing_else(
    arena, cells, statuses, autojump_clock
):
    board = [["", "", ""] for _ in range(3)]
    for number, (line, column) in enumerate(cells):
        board[line - 1][column - 1] = "XO"[number % 2]
    heard = await play_out(*await arena.pair(), cells)
    assert list(heard) == [[{"status": status, "final_board": board}] for status in statuses]


@pytest.mark.parametrize("first", [b'{"name": "ann"}\n', b"hello", b"[]\n", b'{"my_name": '])
async def test_a_first_message_that_is_no_hello_is_closed_in_silence(arena, first, autojump_clock):
    player = arena.connect()
    assert (await player.gist(first, seconds=2), player.closed) == ([], True)


@pytest.mark.parametrize(
    ("hello", "error"),
    [
        *(({"my_name": name}, "INVALID_NAME") for name in ["", "x" * 33, "a\x1b[2J", 7, None]),
        ({"my_name": "ann", "room": ["a"]}, "INVALID_NAME"),
        *(({"my_name": "ann", "opponent": bot}, "UNKNOWN_BOT") for bot in ["cmd:ls", "", 1, {}]),
    ],
)
async def test_a_hello_that_cannot_be_accepted_gets_one_error_and_a_close(
    arena, hello, error, autojump_clock
):
    player = arena.connect()
    assert (await player.gist(hello), player.closed) == ([error], True)


@pytest.mark.parametrize(
    ("message", "error"),
    [
        *((m, "INVALID_FORMAT") for m in [b"oops\n", b"[1, 2]", b"{}", {"line": 1}, b"\xff\n"]),
        ({"continue": "y"}, "INVALID_FORMAT"),
        (b'{"line": ' + b"[" * 2000 + b"]" * 2000 + b"}", "INVALID_FORMAT"),
        *((move(bad, 1), "INVALID_VALUES") for bad in [0, 4, "a", "", 1.5, True, None, [1]]),
        (move(2, 2), "INVALID_VALUES"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_after_an_error_the_move_is_still_due(arena, message, error, autojump_clock):
    x, o = await arena.pair()
    await play_out(x, o, [(2, 2)])
    assert (await o.gist(message), await x.gist()) == ([error], [])
    assert (await o.gist(move(1, 1)), await x.gist()) == (["opponent"], ["play"])


async def test_an_unfinished_object_is_an_error_after_one_second(arena, autojump_clock):
    x, _ = await arena.pair()
    assert await x.gist(b'{"line": 1,', seconds=0.99) == []
    assert await x.gist(seconds=0.02) == ["INVALID_FORMAT"]
    assert await x.gist(b'{"line": 1,\n "column": 1,},') == ["opponent"]


async def test_a_move_that_is_not_due_is_discarded(arena, autojump_clock):
    x = await arena.join()
    assert await x.gist(move(1, 1)) == ["waiting", "NOT_YOUR_TURN"]
    o = await arena.join()
    assert (await o.gist(move("a", 3)))[-1] == "NOT_YOUR_TURN"
    glued = b'{"line":1,"column":1}{"line":3,"column":3}{}'
    assert await x.gist(glued) == ["matched", "play", "opponent", "NOT_YOUR_TURN", "INVALID_FORMAT"]
    await play_out(o, x, X_WINS[1:])
    assert await x.gist(move(3, 3)) == ["NOT_YOUR_TURN"]


async def test_continue_goes_back_to_the_matcher_or_closes(arena, autojump_clock):
    x, o = await arena.pair()
    await play_out(x, o, X_WINS)
    for wrong in ("yes", "", 1, None, ["y"]):
        assert await o.gist({"continue": wrong}) == ["INVALID_FORMAT"]
    assert await o.gist({"continue": "Y"}) == []
    assert await x.gist({"continue": "y"}) == ["matched", "opponent"]
    assert await o.gist() == ["matched", "play"]
    await play_out(o, x, X_WINS[:4])
    assert await o.gist(b'{"line":1,"column":3}{"continue":"N"}') == ["victory"]
    assert (o.closed, await x.gist()) == (True, ["defeat"])


async def test_whoever_is_left_behind_is_matched_again(arena, autojump_clock):
    x, o = await arena.pair()
    await o.stream.aclose()
    assert await x.gist() == ["OPPONENT_LEFT"]
    await arena.join()
    assert await x.gist() == ["matched", "play"]


async def test_nobody_is_matched_with_someone_who_has_gone(arena, autojump_clock):
    for player in await arena.pair():
        await trio.aclose_forcefully(player.stream)
    await (await arena.join()).stream.aclose()
    stayer, hasty = await arena.join(), arena.connect(old=True)
    await hasty.say({"my_name": "gone"})
    await hasty.stream.aclose()
    assert await stayer.gist(seconds=5) == ["waiting"]


async def test_running_out_of_time_is_defeat_and_errors_buy_no_time(autojump_clock):
    async with open_arena(turn_seconds=10) as arena:
        x, o = await arena.pair()
        assert await x.gist(move(0, 0), seconds=9) == ["INVALID_VALUES"]
        assert (await x.gist(seconds=1), await o.gist()) == (["defeat"], ["victory"])
        assert await x.gist({"continue": "y"}) == []


async def test_a_room_word_matches_only_the_same_word_and_is_private(arena, autojump_clock):
    first, other, stranger, second = [
        await arena.join(**more) for more in ({"room": "a"}, {"room": "b"}, {}, {"room": "a"})
    ]
    assert [len(await p.gist()) for p in (first, other, stranger, second)] == [3, 1, 1, 3]
    assert [room.options.private for room in arena.context.hall.rooms.values()] == [
        True,
        True,
        False,
    ]


async def test_a_bot_is_matched_at_once_and_again_after_continue(arena, autojump_clock):
    waiting, player = await arena.join(), await arena.join(opponent="greedy")
    heard = await player.hear()
    assert heard[1] == {"status": "matched", "mark": "X", "opponent_name": "greedy (bot)"}
    while board := heard[-1].get("board"):
        free = [(i + 1, j + 1) for i in range(3) for j in range(3) if not board[i][j]]
        await player.say(move(*free[0]))
        heard = await player.hear()
    assert await player.gist({"continue": "y"}) == ["matched", "play"]
    assert await waiting.gist() == ["waiting"]


async def test_the_cap_on_bot_seats_is_named(autojump_clock):
    async with open_arena(limits=Limits(bot_seats=1)) as arena:
        await arena.join(opponent="random")
        (error,) = await (await arena.join(opponent="random")).hear()
        assert "bot seats are taken" in error["message"]


async def test_a_message_past_the_limit_closes_its_sender_alone(arena, autojump_clock):
    x, o = await arena.pair()
    assert (await x.gist({"line": "x" * 5000}), x.closed) == (["TOO_LONG"], True)
    assert (await o.gist(), o.closed) == (["OPPONENT_LEFT"], False)


async def test_every_wait_but_the_turn_has_a_deadline(autojump_clock):
    async with open_arena(turn_seconds=0) as arena:
        playing, finished = await arena.pair(), await arena.pair()
        await play_out(*finished, X_WINS)
        idlers = [arena.connect(), await arena.join(), *finished]
        for seconds, closed in [(61, [True, False, False, False]), (1800, [True] * 4)]:
            await trio.sleep(seconds)
            for player in (*idlers, *playing):
                await player.hear()
            assert [player.closed for player in (*idlers, *playing)] == [*closed, False, False]


@pytest.mark.parametrize("turn_seconds", [0, 600])
async def test_a_game_may_outlast_the_idle_limit(turn_seconds, autojump_clock):
    async with open_arena(turn_seconds=turn_seconds) as arena:
        x, o = await arena.pair()
        for number, cell in enumerate(DRAW):
            await trio.sleep(590)
            await (x, o)[number % 2].say(move(*cell))
        assert (await x.gist())[-1] == (await o.gist())[-1] == "draw"
        assert await x.gist({"continue": "y"}) == []
        assert not x.closed


async def test_a_room_that_fails_closes_its_own_players(arena, monkeypatch, autojump_clock):
    (x, o), (other, _) = await arena.pair(), await arena.pair()
    with monkeypatch.context() as patch:
        patch.setattr(TicTacToe, "play", None)
        assert await x.gist(move(1, 1)) == await o.gist() == ["SERVER_CLOSING"]
    assert await other.gist(move(1, 1)) == ["opponent"]


async def test_a_stopping_server_says_so(autojump_clock):
    async with open_arena() as arena:
        players = [*await arena.pair(), await arena.join()]
        await players[-1].hear()
    assert [await player.gist() for player in players] == [["SERVER_CLOSING"]] * 3


async def test_a_hello_is_old_only_with_no_newline_within_100_ms(arena, autojump_clock):
    for pause, length in [(0.09, 21), (0.11, 1024)]:
        player = arena.connect(old=True)
        await player.say({"my_name": "ann", "room": str(pause)})
        await trio.sleep(pause)
        assert (await player.gist(b"\n"), len(player.raw)) == (["waiting"], length)


async def test_an_old_client_is_told_of_a_draw_as_a_defeat_with_the_board(arena, autojump_clock):
    x, o = await arena.pair(old=True)
    draw = {"status": "defeat", "draw": True, "board": DRAWN, "final_board": DRAWN}
    assert await play_out(x, o, DRAW) == ([draw], [draw])
    assert (len(x.raw), x.raw[-2:]) == (1024, b" \n")


async def test_an_old_client_at_its_prompt_is_matched_only_after_its_stale_move(
    arena, autojump_clock
):
    x, o = await arena.pair(old=True)
    await o.stream.aclose()
    await trio.sleep(1)
    newcomer = await arena.join()
    assert (await x.gist(), await newcomer.gist()) == (["OPPONENT_LEFT"], ["waiting"])
    assert await x.gist(move("9", "9")) == ["matched", "opponent"]
    await newcomer.stream.aclose()
    await trio.sleep(1)
    await arena.join()
    assert await x.gist() == ["OPPONENT_LEFT", "matched", "play"]


async def test_over_websocket_no_old_rule_applies_and_extras_are_for_those_who_ask(autojump_clock):
    async with memory_context() as context, background() as nursery:
        listener = serve_in_memory(
            nursery, context, TicTacToeServer(context), over_websocket("/ws")
        )
        async with (
            wrap_websocket(listener.connect(), "test", "/ws?extras=1") as x,
            wrap_websocket(listener.connect(), "test", "/ws") as o,
        ):
            for player in (x, o):
                player.send(b'{"my_name": "ann"}')
                assert await player.receive() == b'{"status":"waiting"}'
            (room,) = context.hall.rooms.values()
            for number, cell in enumerate(DRAW):
                (x, o)[number % 2].send(json.dumps(move(*cell)).encode())
                await trio.sleep(1)
            with_extras = [json.loads(await x.receive()) for _ in range(11)]
            plain = [json.loads(await o.receive()) for _ in range(11)]
    assert {reply["game"] for reply in with_extras} == {room.id}
    assert with_extras[1] == {"status": "play", "board": EMPTY, "seconds": 300, "game": room.id}
    assert with_extras[-1]["reason"] == "played"
    assert plain[-1] == {"status": "draw", "final_board": DRAWN}
