"""Cases on whether a program's answers are true to its map."""

from collections.abc import Iterable
from contextlib import suppress

from trio_arena.check.breaches import Breach, on_the_way, require
from trio_arena.check.p2p import maps, printed
from trio_arena.check.p2p.game import Game, shown
from trio_arena.check.p2p.game_starter import SUITE, GameStarter, in_both_roles
from trio_arena.check.p2p.link import ERROR_LINE
from trio_arena.check.p2p.survey import find_naming
from trio_arena.check.p2p.wire import WORDS, Message
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.grid import SIZE, Cell
from trio_arena.games.battleships.rules import P2P

_SURRENDER = f"`{WORDS['surrender']}`"


async def _shoot(game: Game, cell: Cell) -> Message:
    """Fire a shot whose answer is to be judged, unless it is a surrender: that has its own case."""
    with on_the_way():
        answer = await game.shoot(cell)
        require(not game.surrendered, "the game to go on", shown(answer))
    return answer


async def _require_truth(game: Game, truth: Board, cells: Iterable[Cell], what: str) -> None:
    for cell in cells:
        due, answer = truth.shoot(cell).result, await _shoot(game, cell)
        expected = f"`{WORDS[due]}` for {game.habits.naming.cell_name(cell)}, {what}"
        require(answer.word == due, expected, shown(answer))


async def _all_but_the_last_cell(game: Game) -> Cell:
    """The ship of four comes last, so that neither hits nor sinkings can be miscounted unseen."""
    *cells, last = maps.ship_cells(reversed(game.fleet))
    for count, cell in enumerate(cells, 1):
        with on_the_way():
            answer = await game.shoot(cell)
        require(not game.surrendered, f"play to go on after {count} of the 20 hits", shown(answer))
    return last


@in_both_roles(8, "Its hits and misses follow the `-map` file", naming=P2P)
async def reads_the_map(game: Game) -> None:
    await find_naming(game)


@in_both_roles(9, "It leaves the map file as it was")
async def keeps_the_map(game: Game) -> None:
    with suppress(Breach):
        await game.sink(maps.ship_cells(game.fleet))
    await game.finish()
    require(game.link.map_is_intact(), "the map file unchanged", "a changed or missing file")


@in_both_roles(10, "A letter is a column, and a number is a row", true_to_map=True, naming=P2P)
async def takes_letters_for_columns(game: Game) -> None:
    with on_the_way():
        naming = await find_naming(game)
    expected = "C2 taken as the third column of the second row"
    require(not naming.letter_is_row, expected, "answers that fit the map with letters as rows")


@in_both_roles(11, "It takes rows as 1 to 10", true_to_map=True)
async def counts_rows_from_one(game: Game) -> None:
    ships = maps.ship_cells(game.fleet)
    for cell in maps.cells("A10 D1 D10"):
        name, hit = game.habits.naming.cell_name(cell), cell in ships
        answer = await game.shoot(cell)
        expected = f"{'a hit' if hit else 'a miss'} at {name}"
        require((answer.word != "miss") == hit, expected, shown(answer))
    came = "answers that fit the map with rows 0 to 9"
    require(game.habits.naming.first_number == 1, "row 1 taken as the top row", came)


@in_both_roles(12, "A straight ship is sunk by its last cell, and no sooner", true_to_map=True)
async def sinks_straight_ships(game: Game) -> None:
    cells = maps.cells("A1  E6 D6  H5 H4 H6  C2 F2 D2 E2")
    await _require_truth(game, Board(P2P, game.fleet), cells, "a cell of a straight ship")


@SUITE.case(13, "A bent ship is sunk by its last cell, and no sooner")
async def sinks_bent_ships(starter: GameStarter) -> None:
    for turn, role in enumerate(starter.roles(13)):
        for fleet, cells in maps.BENT[turn :: len(starter.given.roles)]:
            async with starter.game(role, starter.habits(role, true_to_map=True), fleet) as game:
                truth, straight = Board(P2P, fleet), maps.cells("D6 E6")
                with on_the_way():
                    await game.begin(role)
                    await _require_truth(game, truth, straight, "a cell of a straight ship")
                await _require_truth(game, truth, cells, "a cell of a bent ship")


@in_both_roles(14, "A repeated shot is answered by the board as it stands", true_to_map=True)
async def answers_repeats(game: Game) -> None:
    truth = Board(P2P, game.fleet)
    with on_the_way():
        await _require_truth(game, truth, maps.cells("F7 C2 D6 E6"), "a first shot")
    for cell in maps.cells("F7 C2 D6"):
        due, answer = truth.shoot(cell).result, await game.shoot(cell)
        expected = f"`{WORDS[due]}` for a second shot at {game.habits.naming.cell_name(cell)}"
        require(answer.word == due, expected, shown(answer))


@in_both_roles(15, "A repeated shot does no new damage", true_to_map=True)
async def takes_no_damage_from_repeats(game: Game) -> None:
    cells = maps.cells("C2 B4")
    with on_the_way():
        await _require_truth(game, Board(P2P, game.fleet), cells, "a first shot")
    # Enough hits to sink a whole fleet, if they counted.
    for cell in cells * 10:
        with on_the_way():
            answer = await game.shoot(cell)
        expected = f"the ship at {game.habits.naming.cell_name(cell)} afloat, with one cell hit"
        require(answer.word not in ("sunk", "surrender"), expected, shown(answer))


@in_both_roles(16, "It does not surrender while a ship floats", true_to_map=True)
async def fights_on(game: Game) -> None:
    await _all_but_the_last_cell(game)


@in_both_roles(17, f"Its last cell is answered by {_SURRENDER}", true_to_map=True)
async def surrenders(game: Game) -> None:
    with on_the_way():
        last = await _all_but_the_last_cell(game)
    answer = await game.shoot(last)
    require(game.surrendered, _SURRENDER, shown(answer))


@in_both_roles(18, f"It sends {_SURRENDER} with no cell", true_to_map=True)
async def surrenders_without_a_cell(game: Game) -> None:
    await game.make_it_lose()
    rest = game.last.separator + game.last.name.encode() + game.last.after
    require(not rest, f"{_SURRENDER} and nothing more", shown(game.last))


@in_both_roles(19, f"It accepts {_SURRENDER} with no cell")
async def accepts_a_surrender(game: Game) -> None:
    await game.let_it_win()
    reply = await game.surrender()
    lines, program = await game.finish(), game.link.running.program
    output = "\n".join(lines)
    if "Wygrana" in output:  # what it prints is for other cases to judge, but this settles it
        return
    expected = f"the game to end on {_SURRENDER}"
    require(not reply, expected, reply)
    require(ERROR_LINE not in output, expected, f"`{ERROR_LINE}`")
    if program.process.returncode and len(printed.rows_in(lines)) <= SIZE:
        raise Breach(expected, f"no final maps, and the program {program.describe_exit()}")


@in_both_roles(38, "A repeated shot at a sunk ship is not another sinking", true_to_map=True)
async def counts_each_sinking_once(game: Game) -> None:
    _afloat, *ships = game.fleet
    for cell in maps.ship_cells(ships):
        await _shoot(game, cell)
    # With nine ships down, one more sinking of any kind would end the game.
    for *_, cell in ships:
        name, answer = game.habits.naming.cell_name(cell), await game.shoot(cell)
        expected = f"play to go on after a second shot at {name}, with the ship of four unharmed"
        require(not game.surrendered, expected, shown(answer))
