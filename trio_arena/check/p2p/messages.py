"""Cases on how a program starts, and on how it writes its messages."""

from collections.abc import Callable

from trio_arena.check.breaches import Breach, Excused, on_the_way, require
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.game import Game, shown
from trio_arena.check.p2p.game_starter import SUITE, GameStarter, in_both_roles
from trio_arena.check.p2p.link import FORM_CASE, SPELLING_CASE
from trio_arena.check.p2p.wire import WORDS, Dialect, Message
from trio_arena.check.peer import quote
from trio_arena.check.subject import Role
from trio_arena.games.battleships.grid import CELLS

# A program that shoots rows 0 to 9 at random goes this long without row 0 once in 300,000.
_TURNS_TO_SEE_THE_RANGE = 120
# The weight of all other cases together. So any program that can play a whole game beats any that
# cannot, whatever else either gets right.
_ALL_OTHERS = 41


async def _opens(starter: GameStarter, role: Role) -> None:
    if role not in starter.trial.subject.roles:
        raise Excused(f"The {role} role was not asked for.")
    async with starter.game(role, starter.habits(role)) as game:
        try:
            await game.begin(role)
            if role == "server":
                await game.shoot_water()
        except Breach as breach:
            if breach.case is None:  # otherwise it has spoken, and another case judges how
                raise


async def _sample(game: Game, judge: Callable[[Message], None]) -> None:
    """Draw out each kind of message, and judge it as it comes."""
    if game.link.heard:
        judge(game.last)
    for cell in (maps.water(game.fleet)[0], *maps.ship_cells(game.fleet)):
        if not game.surrendered:
            with on_the_way():
                await game.shoot(cell)
            judge(game.last)


@SUITE.case(1, "With `-mode server` it listens on `-port`, and answers `start`")
async def serves(starter: GameStarter) -> None:
    await _opens(starter, "server")


@SUITE.case(2, "With `-mode client` it connects to `-port`, and sends `start`")
async def connects(starter: GameStarter) -> None:
    await _opens(starter, "client")


@in_both_roles(3, "It plays a whole game with a plain peer", dialect=Dialect(), weight=_ALL_OTHERS)
async def plays_a_whole_game(game: Game) -> None:
    """The peer reads and writes only the protocol's own form, and does not know the map."""

    def judge() -> None:
        if game.link.heard:
            require(game.last.is_plain, "a message in the protocol's own form", shown(game.last))

    judge()
    first = [maps.water(game.fleet)[0], *maps.ship_cells(game.fleet)]
    for cell in dict.fromkeys([*first, *CELLS]):
        if not (game.surrendered or game.board.all_sunk):
            await game.shoot(cell)
            judge()


@in_both_roles(4, "A message has nothing before it, such as a length, and a newline after it")
async def frames(game: Game) -> None:
    def judge(message: Message) -> None:
        require(not message.before or message.echo, "nothing before the message", shown(message))
        require(message.ending.endswith(b"\n"), "a newline after the message", shown(message))
        game.trial.advise(message.ending == b"\n", "a newline with no `\\r`", shown(message))

    await _sample(game, judge)


@in_both_roles(FORM_CASE, "The answer and the next shot share one line, joined by `;`")
async def joins(game: Game) -> None:
    def judge(message: Message) -> None:
        if message.word != "surrender":
            expected = quote(message.spelling + b";" + message.name.encode())
            extras = message.after or message.echo
            require(message.separator == b";" and not extras, expected, shown(message))

    await _sample(game, judge)


@in_both_roles(
    SPELLING_CASE, "Words are spelled exactly, in lower case and UTF-8, and cells in upper case"
)
async def spells(game: Game) -> None:
    def judge(message: Message) -> None:
        word = WORDS[message.word]
        require(message.spelling == word.encode(), f"`{word}` in UTF-8", quote(message.spelling))
        if message.cell is not None:
            require(message.name.isupper(), f"`{message.name.upper()}`", quote(message.name))

    await _sample(game, judge)


@in_both_roles(7, "Its shots stay within A1 to J10", ours=maps.OURS_UPSIDE_DOWN)
async def shoots_on_the_board(game: Game) -> None:
    for _ in range(_TURNS_TO_SEE_THE_RANGE):
        with on_the_way():
            going_on = await game.let_it_shoot()
        for message in game.link.heard[-2:]:
            on_board = game.cell_of(message) is not None or message.word == "surrender"
            require(on_board, "a column from A to J and a row from 1 to 10", shown(message))
        if not going_on:
            return
