"""Cases on what a program prints."""

import re
from contextlib import nullcontext

from trio_arena.check.breaches import on_the_way, require
from trio_arena.check.p2p import maps, printed
from trio_arena.check.p2p.game import Game
from trio_arena.check.p2p.game_starter import in_both_roles
from trio_arena.check.p2p.link import ERROR_LINE
from trio_arena.check.p2p.maps import Rows
from trio_arena.check.p2p.wire import FORMS, WORDS, Word
from trio_arena.check.peer import quote
from trio_arena.games.battleships.grid import SIZE

_WON, _LOST = "Wygrana", "Przegrana"
_RESULT = re.compile(f"{_WON}|{_LOST}", re.IGNORECASE)
_SURRENDER = re.compile(FORMS["surrender"], re.IGNORECASE)
_MOST_TURNS_TO_SINK_ONE = 60


async def _lost_game(game: Game, unhurried: bool = False) -> list[str]:
    await game.make_it_lose()
    return await game.finish(unhurried)


async def _won_game(game: Game, unhurried: bool = False) -> list[str]:
    await game.let_it_win()
    if await game.surrender():  # it may want a cell, and one that was shot before marks nothing
        await game.surrender(game.habits.naming.cell_name(game.shots[-1]))
    lines = await game.finish(unhurried)
    with on_the_way():
        ended = len(printed.rows_in(lines)) > SIZE or any(map(_RESULT.search, lines))
        crashed = game.link.running.program.process.returncode and not ended
        refused = any(ERROR_LINE in line for line in lines) and not ended
        require(not (crashed or refused), "the game to end with a win", _last_line(lines))
    return lines


def _last_line(lines: list[str]) -> str:
    written = [line for line in lines if line]
    return f"{quote(written[-1])} as the last line" if written else "nothing on stdout"


def _require_result(game: Game, lines: list[str], word: str) -> None:
    results = [line.strip() for line in lines if _RESULT.search(line)]
    require(results, f"the line `{word}`", "no such line")
    # A prompt for a shot has no newline of its own.
    prompted = game.trial.subject.type_shots and results[-1].endswith(word)
    require(word in results or prompted, f"the line `{word}`", quote(results[-1]))


def _require_map(game: Game, shown: Rows, due: Rows, what: str, *, turned: bool = False) -> None:
    """With `turned`, its rows may be the columns, since another case has charged for that."""
    if turned and shown == printed.transposed(due):
        return
    strays = any(m.word != "surrender" and game.cell_of(m) is None for m in game.link.heard)
    with on_the_way() if strays else nullcontext():
        require(len(shown) == SIZE, f"{what}, as ten lines of ten cells", "no such map")
        for number, (row, due_row) in enumerate(zip(shown, due, strict=True), 1):
            require(row == due_row, f"`{due_row}` as row {number} of {what}", quote(row))


def _first_map(game: Game, lines: list[str]) -> Rows:
    """Its own map as printed before the game, which may stand to the right of another."""
    rows, due = printed.rows_in(lines), maps.own_map(game.fleet)
    if rows == _rows_at_the_end(game, lines):
        return []
    first, beside = rows[:SIZE], [row for row in rows[SIZE:] if row.line <= rows[SIZE - 1].line]
    return max(map(printed.cells_of, (first, beside)), key=lambda m: printed.likeness(m, due))


def _rows_at_the_end(game: Game, lines: list[str]) -> list[printed.Row]:
    """The rows of maps that were printed once the game was over."""
    rows = printed.rows_in(lines)
    for sign in (_RESULT, _SURRENDER):
        end = next((number for number, line in enumerate(lines) if sign.search(line)), len(lines))
        if after := [row for row in rows if row.line > end]:
            return after
    if any(map(_SURRENDER.search, lines)):
        return []
    return rows[SIZE:] if printed.cells_of(rows[:SIZE]) == maps.own_map(game.fleet) else rows


def _is_its_own(game: Game, shown: Rows) -> bool:
    own, theirs = maps.own_map(game.fleet, game.shots), maps.opponents_map(game.board)
    return printed.likeness(shown, own) > printed.likeness(shown, theirs)


def _final_maps(game: Game, lines: list[str]) -> tuple[Rows, Rows]:
    """The opponent's map and the own one, as printed after the game. A missing one is empty."""
    rows = printed.cells_of(_rows_at_the_end(game, lines)[-2 * SIZE :])
    first, second = rows[:SIZE], rows[SIZE:]
    if not _is_its_own(game, first):
        return first, second
    return ([], second) if _is_its_own(game, second) else (second, first)


def _require_final_map(game: Game, lines: list[str], *, own: bool) -> None:
    """A habit that an earlier case charges for costs nothing more here.

    Those are rows for columns, in its names for cells or in its first map, and after a win the
    choice of marks.
    """
    shown = _final_maps(game, lines)[own]
    due = maps.own_map(game.fleet, game.shots) if own else maps.opponents_map(game.board)
    turned = game.habits.naming.letter_is_row
    turned = turned or _first_map(game, lines) == printed.transposed(maps.own_map(game.fleet))
    forms = [due, printed.transposed(due)] if turned else [due]
    if game.surrendered or not any(printed.differs_only_in_marks(shown, form) for form in forms):
        what = "its own final map" if own else "the opponent's map"
        _require_map(game, shown, due, what, turned=turned)


def _as_printed(word: Word, name: str) -> re.Pattern[str]:
    """How a message is spelled and joined has its own cases."""
    cell = rf"\W+(?:\w+\W+){{0,2}}{name}(?![0-9])" if name and word != "surrender" else ""
    return re.compile(FORMS[word] + cell, re.IGNORECASE)


@in_both_roles(29, "It prints its own map first", true_to_map=True)
async def shows_its_map(game: Game) -> None:
    lines, due = await _lost_game(game), maps.own_map(game.fleet)
    if game.trial.subject.map_form != "line" or "".join(due) not in lines:
        turned = game.habits.naming.letter_is_row
        _require_map(game, _first_map(game, lines), due, "its own map", turned=turned)


@in_both_roles(30, "It prints every message that it sends or receives", true_to_map=True)
async def shows_every_message(game: Game) -> None:
    output = "\n".join(await _lost_game(game))
    for word, name in game.messages:
        text = f"{WORDS[word]};{name}".removesuffix(";")
        require(_as_printed(word, name).search(output), f"`{text}` on stdout", "no line with it")


@in_both_roles(31, f"After a loss it prints `{_LOST}`", true_to_map=True)
async def admits_a_loss(game: Game) -> None:
    _require_result(game, await _lost_game(game), _LOST)


@in_both_roles(32, f"After a win it prints `{_WON}`")
async def claims_a_win(game: Game) -> None:
    _require_result(game, await _won_game(game), _WON)


@in_both_roles(33, "After a loss it prints what it knows of the opponent's map", true_to_map=True)
async def shows_what_it_knows(game: Game) -> None:
    with on_the_way():
        await game.sink(maps.ship_cells(game.fleet)[:-1])
        # The cells around a sunk ship are known, so let it sink one.
        for _ in range(_MOST_TURNS_TO_SINK_ONE):
            if game.surrendered or any(shot.result == "sunk" for shot in game.board.shots):
                break
            await game.shoot_water()
    _require_final_map(game, await _lost_game(game), own=False)


@in_both_roles(34, "After a win it prints the opponent's whole map")
async def shows_the_whole_map(game: Game) -> None:
    _require_final_map(game, await _won_game(game), own=False)


@in_both_roles(35, "After a loss it prints its own map, with `~` and `@`", true_to_map=True)
async def shows_the_damage(game: Game) -> None:
    _require_final_map(game, await _lost_game(game), own=True)


@in_both_roles(
    36, "It ends with the result, one map, an empty line and the other", true_to_map=True
)
async def keeps_the_order(game: Game) -> None:
    lines = await _lost_game(game)
    results = [number for number, line in enumerate(lines) if _RESULT.search(line)]
    with on_the_way():
        require(results, f"the line `{_LOST}`", "no such line")
        require(all(_final_maps(game, lines)), "two final maps", _last_line(lines))
    rows = _rows_at_the_end(game, lines)[-2 * SIZE :]
    require(results[0] < rows[0].line, "the result before the maps", "the result after a map")
    own_first = _is_its_own(game, printed.cells_of(rows[:SIZE]))
    require(not own_first, "the opponent's map before its own", "its own map first")
    end, start = rows[SIZE - 1].line, rows[SIZE].line
    came = "none" if end < start else "the maps side by side"
    require("" in lines[end + 1 : start], "an empty line between the maps", came)
    extras = [line for line in lines[results[-1] + 1 :] if line and len(line) != SIZE]
    game.trial.advise(
        not extras, "nothing but the two maps after the result", quote("".join(extras[:1]))
    )
    exited = game.link.running.exited
    game.trial.advise(exited, "the program to end after the game", "a program that still runs")


@in_both_roles(37, "After a win it prints its own map, with `~`, `@` and `#`", true_to_map=True)
async def shows_what_is_left(game: Game) -> None:
    with on_the_way():
        await game.sink(maps.cells("A1 C2"))
    _require_final_map(game, await _won_game(game), own=True)


@in_both_roles(40, "It ends a game without a crash", true_to_map=True)
async def ends_cleanly(game: Game) -> None:
    # One role loses and the other wins, which sees both endings in two games.
    await (_lost_game if game.link.peer.name == "server" else _won_game)(game, unhurried=True)
    running = game.link.running
    # An exit code alone is no crash: a program may use one to say that it lost.
    crashed = running.crash and not running.crash.startswith("it exited")
    require(not crashed, "an end with no uncaught exception", "a crash after the last message")
