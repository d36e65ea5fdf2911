"""What a tic-tac-toe server must do."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations

from trio_arena.check.breaches import on_the_way, require
from trio_arena.check.cases import Suite
from trio_arena.check.peer import Hangup, quote
from trio_arena.check.servers import as_a_server
from trio_arena.check.tictactoe.players import PROMPTS, Game, Matcher, Square, open_matcher
from trio_arena.check.tictactoe.wire import Notice
from trio_arena.check.trial import Trial

SUITE = Suite("tictactoe", as_a_server(open_matcher, usual_port=5332), words="(?i)my_?name")

_PAUSE_SECONDS = 0.3

Line = tuple[Square, ...]
_ROWS = [tuple((line, column) for column in (1, 2, 3)) for line in (1, 2, 3)]
_COLUMNS = list(zip(*_ROWS, strict=True))
_DIAGONALS: list[Line] = [((1, 1), (2, 2), (3, 3)), ((1, 3), (2, 2), (3, 1))]
_WIN_ON_A_FULL_BOARD = ((1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (3, 2), (3, 1), (3, 3))
_DRAW: tuple[Square, ...] = ((1, 1), (1, 2), (1, 3), (2, 2), (2, 1), (2, 3), (3, 2), (3, 1), (3, 3))


def _mind_the_spelling(trial: Trial, notice: Notice) -> None:
    trial.advise(not notice.is_misspelt, "the spelling `opponent`", quote(notice.raw))


def _the_board(game: Game) -> str:
    return f"a board like `{json.dumps(game.board)}`, with any signs"


def _games_won_by(line: Line) -> Iterator[list[Square]]:
    """The first player wins with each line beside this one left empty, and then the second wins."""
    free = [square for square in chain(*_ROWS) if square not in line]
    if line in _COLUMNS:
        free.sort(key=lambda square: square[1])
    for one, other in (free[:2], free[-2:]):
        yield [line[0], one, line[1], other, line[2]]
    harmless = next(
        three
        for three in combinations(free, 3)
        if tuple(sorted(three)) not in (*_ROWS, *_COLUMNS, *_DIAGONALS)
    )
    yield list(chain(*zip(harmless, (line[2], line[0], line[1]), strict=True)))


async def _win_with_each(matcher: Matcher, lines: list[Line]) -> None:
    for line in lines:
        for squares in _games_won_by(line):
            await matcher.win_and_leave(squares)


async def _expect_refusal(game: Game, error: str, what: str) -> None:
    await game.mover.expect(error, why=f"after {what}")


@SUITE.case(1, "A name is answered by `waiting`")
async def greets(matcher: Matcher) -> None:
    player = await matcher.arrive()
    await player.expect("waiting", why="after `my_name`")
    with on_the_way():
        await matcher.begin(*await matcher.match(player))


@SUITE.case(2, "A first message without `my_name` is closed with no reply")
async def closes_on_a_stranger(matcher: Matcher) -> None:
    player, expected = await matcher.connect(), "the connection closed with no reply"
    player.send({"name": player.name})
    try:
        said = await player.peer.receive(expected)
    except Hangup:
        return
    require(False, expected, quote(said))


@SUITE.case(3, "Two players get `matched`")
async def matches(matcher: Matcher) -> None:
    players = await matcher.match()
    for player in players:
        _mind_the_spelling(matcher.trial, player.heard[-1])
    with on_the_way():
        await matcher.begin(*players)


@SUITE.case(4, "One player gets `play` and the other `opponent`, in turns")
async def takes_turns(matcher: Matcher) -> None:
    with on_the_way():
        players = await matcher.match()
    game = await matcher.begin(*players)
    await game.play((1, 1), (2, 2))
    _mind_the_spelling(matcher.trial, game.waiter.heard[-1])


@SUITE.case(5, "`board` has each move at [line-1][column-1]")
async def shows_the_board(matcher: Matcher) -> None:
    game = await matcher.game()
    for square in ((1, 3), (2, 1), (3, 3)):
        with on_the_way():
            await game.play(square)
        for notice in (game.mover.heard[-1], game.waiter.heard[-1]):
            if notice.kind == "play" or notice.board is not None:
                require(notice.shows(game.board), _the_board(game), quote(notice.raw))


@SUITE.case(6, "Each full line gives `victory` and `defeat`, for either player")
async def sees_a_line(matcher: Matcher) -> None:
    await _win_with_each(matcher, _ROWS)


@SUITE.case(7, "Each full column wins, for either player")
async def sees_a_column(matcher: Matcher) -> None:
    await _win_with_each(matcher, _COLUMNS)


@SUITE.case(8, "Each diagonal wins, for either player, also with the ninth move")
async def sees_the_diagonals(matcher: Matcher) -> None:
    await _win_with_each(matcher, _DIAGONALS)
    await matcher.win_and_leave(_WIN_ON_A_FULL_BOARD)


@SUITE.case(9, "A board that comes with a result shows the last position", advice=True)
async def shows_the_last_position(matcher: Matcher) -> None:
    game = await matcher.game()
    with on_the_way():
        # This position is its own mirror image, so that swapped axes are left to their own case.
        results = await game.win(((1, 1), (1, 2), (2, 2), (2, 1), (3, 3)))
    for result in results:
        require(not result.board or result.shows(game.board), _the_board(game), quote(result.raw))


@SUITE.case(10, "An object that is no move gets INVALID_FORMAT, and the move is still due")
async def refuses_missing_fields(matcher: Matcher) -> None:
    game = await matcher.game()
    game.mover.send({"hello": "there"})
    await _expect_refusal(game, "INVALID_FORMAT", "an object with no `line` or `column`")
    await game.play((1, 1))


@SUITE.case(11, "Text that is not JSON gets INVALID_FORMAT, and the move is still due")
async def refuses_other_text(matcher: Matcher) -> None:
    game = await matcher.game()
    game.mover.peer.send(b"hello")
    await _expect_refusal(game, "INVALID_FORMAT", "text that is not JSON")
    await game.play((1, 1))


@SUITE.case(12, "A coordinate outside 1 to 3 gets INVALID_VALUES, and the move is still due")
async def refuses_a_square_off_the_board(matcher: Matcher) -> None:
    game = await matcher.game()
    for line, column in ((4, 1), (1, 0)):
        game.mover.move(line, column)
        await _expect_refusal(game, "INVALID_VALUES", f"line {line}, column {column}")
    await game.play((1, 1))


@SUITE.case(13, "A taken cell gets INVALID_VALUES, and the move is still due")
async def refuses_a_taken_square(matcher: Matcher) -> None:
    game = await matcher.game()
    with on_the_way():
        await game.play((2, 2))
    game.mover.move(2, 2)
    await _expect_refusal(game, "INVALID_VALUES", "a move to a taken cell")
    await game.play((1, 1))


@SUITE.case(14, "When a player leaves, the other gets OPPONENT_LEFT")
async def tells_of_leaving(matcher: Matcher) -> None:
    game = await matcher.game()
    matcher.forget(game)
    game.mover.peer.close()
    notice = await game.waiter.expect("OPPONENT_LEFT", why="after the opponent left")
    _mind_the_spelling(matcher.trial, notice)
    with matcher.trial.advising():
        await matcher.begin(*await matcher.match(game.waiter))


@SUITE.case(15, "`continue` with `y` leads to a new game")
async def plays_again(matcher: Matcher) -> None:
    game = await matcher.game()
    with on_the_way():
        await game.win()
    matcher.forget(game)
    for player in (game.mover, game.waiter):
        player.send({"continue": "y"})
    for player in (game.mover, game.waiter):
        await player.expect_match(why="after both chose to continue")
    await (await matcher.begin(game.mover, game.waiter)).play((1, 1))


@SUITE.case(16, "`continue` with `n` closes the connection")
async def lets_go(matcher: Matcher) -> None:
    game = await matcher.game()
    with on_the_way():
        await game.win()
    matcher.forget(game)
    await game.leave()
    for player in (game.mover, game.waiter):
        await player.peer.expect_close(f"the connection of {player.name} closed after `n`")


@SUITE.case(17, "A full board with no three in a row ends with no winner", fresh=True, advice=True)
async def ends_a_draw(matcher: Matcher) -> None:
    game = await matcher.game()
    with on_the_way():
        await game.play(*_DRAW[:-1])
    game.move(_DRAW[-1])
    for player in (game.mover, game.waiter):
        with suppress(Hangup):
            end = await player.peer.find(
                "an end of any kind", lambda raw: Notice.read(raw).kind not in PROMPTS
            )
            require(Notice.read(end).kind != "victory", "no `victory` in a draw", quote(end))


@SUITE.case(18, "Two games run at once", fresh=True, advice=True)
async def runs_two_games(matcher: Matcher) -> None:
    one = await matcher.game()
    other = await matcher.begin(*await matcher.match())
    for game in (other, one):
        await game.play((2, 2))


@SUITE.case(19, "A move out of turn is not played at once", fresh=True, advice=True)
async def keeps_the_turn(matcher: Matcher) -> None:
    """It may be refused, dropped, or left unread until that player's turn."""
    game = await matcher.game()
    game.waiter.move(3, 3)
    said = await game.mover.peer.peek(_PAUSE_SECONDS * matcher.trial.slack)
    expected = f"no move by {game.waiter.name}, since it is the turn of {game.mover.name}"
    notice = Notice.read(said)
    require(notice.kind not in PROMPTS or notice in game.mover.heard, expected, quote(said))
