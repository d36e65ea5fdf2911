"""What a rooms server must do."""

import json
from contextlib import suppress

from trio_arena.check.breaches import Breach, on_the_way
from trio_arena.check.cases import Suite
from trio_arena.check.peer import Hangup, quote
from trio_arena.check.rooms.players import (
    FIRST_FLEET,
    SECOND_FLEET,
    Berth,
    Lobby,
    Player,
    Reply,
    open_lobby,
    ships,
)
from trio_arena.check.servers import as_a_server
from trio_arena.games.battleships.grid import CELLS, Cell

SUITE = Suite("rooms", as_a_server(open_lobby, usual_port=8080), words="(?i)(create|ls).?room")

_TARGETS = ships(SECOND_FLEET)
# First's ships lie in the even rows and Second's in the odd ones.
_MISSES_OF_FIRST = [cell for cell in CELLS if cell.row % 2 == 0]
_MISSES_OF_SECOND = [cell for cell in CELLS if cell.row % 2 == 1]
_FOUR_WAYS = (
    Berth(0, 0, "down"), Berth(9, 0, "up"), Berth(0, 2, "right"), Berth(2, 5, "left"),
    Berth(4, 2), Berth(6, 2), Berth(8, 2), Berth(8, 6), Berth(6, 6), Berth(4, 6),
)  # fmt: skip
# The first four end in the four corners, and the next four in the middle of the four edges.
_TO_THE_EDGES = (
    Berth(0, 5, "right"), Berth(6, 9, "down"), Berth(9, 3, "left"), Berth(2, 0, "up"),
    Berth(2, 7, "right"), Berth(7, 5, "down"), Berth(5, 1, "left"), Berth(1, 3, "up"),
    Berth(4, 4), Berth(4, 7),
)  # fmt: skip
_MALFORMED_IN_THE_LOBBY: tuple[object, ...] = (
    "hello",
    "[]",
    {},
    {"action": "dance", "args": None},
    {"action": "join-room", "args": None},
    {"action": "shoot", "args": {"x": "1", "y": "1"}},
)
_MALFORMED_SHIPS = (
    None,
    {"x": "one", "y": "", "direction": "right"},
    {"x": "-1", "y": "1", "direction": "sideways"},
    {"x": [], "y": 1.5, "direction": None},
)
_MALFORMED_SHOTS = (None, {"x": "one", "y": ""}, {"x": "-1", "y": "99"})
_REACTION_SECONDS = 0.2
_TYPES = {"id": str, "direction": str, "hit": bool, "sunk": bool, "x": int, "y": int, "length": int}
_TYPE_NAMES = {str: "a string", bool: "true or false", int: "a number"}


def _require_flag(reply: Reply, key: str, value: bool, why: str) -> None:
    reply.require(reply.flag(key) == value, f'`"{key}": {str(value).lower()}` for {why}')


@SUITE.case(1, "A new connection gets `register` with an id")
async def registers(lobby: Lobby) -> None:
    player = await lobby.connect()
    player.heard[0].require(player.id, "an `id` in the args of `register`")


@SUITE.case(2, "`ls-rooms` lists nothing on a new server", fresh=True)
async def lists_nothing(lobby: Lobby) -> None:
    reply = await (await lobby.newcomer()).list_rooms()
    reply.require(not reply.args, "`info` with no rooms")


@SUITE.case(3, "`create-room` is answered by `wait` with the room's id")
async def creates(lobby: Lobby) -> None:
    await (await lobby.newcomer()).create_room()


@SUITE.case(4, "`ls-rooms` gives 1 for a waiting room and 2 for a playing one")
async def lists_rooms(lobby: Lobby) -> None:
    playing, waiting = (await lobby.placing()).first, await lobby.host()
    reply = await (await lobby.newcomer()).list_rooms()
    for host, count in ((waiting, 1), (playing, 2)):
        reply.require(reply.number(host.room) == count, f"{count} for the room of {host.name}")


@SUITE.case(5, "`join-room` seats the joiner, and the creator places first")
async def joins_by_id(lobby: Lobby) -> None:
    host = await lobby.host()
    await lobby.join(host, "join-room", roomId=host.room)


@SUITE.case(6, "`join-random` takes a waiting room", fresh=True)
async def joins_at_random(lobby: Lobby) -> None:
    await lobby.join(await lobby.host(), "join-random")


@SUITE.case(7, "Joining a room that does not exist gets `retry`")
async def refuses_a_missing_room(lobby: Lobby) -> None:
    player = await lobby.newcomer()
    player.send("join-room", roomId="000000")
    await player.expect("retry", why="after joining a room that does not exist")


@SUITE.case(8, "Joining a full room gets `retry`")
async def refuses_a_full_room(lobby: Lobby) -> None:
    room, late = await lobby.placing(), await lobby.newcomer()
    late.send("join-room", roomId=room.first.room)
    await late.expect("retry", why="after joining a full room")


@SUITE.case(9, "`join-random` with no free room gets `retry`", fresh=True)
async def refuses_when_no_room_is_free(lobby: Lobby) -> None:
    await lobby.placing()
    late = await lobby.newcomer()
    late.send("join-random")
    await late.expect("retry", why="after `join-random` with the only room full")


@SUITE.case(10, "Ships of 5, 4, 4, 3, 3, 3, 2, 2, 2, 2 are placed in turn")
async def places_the_fleet(lobby: Lobby) -> None:
    await (await lobby.placing()).place_fleets()


@SUITE.case(11, "`placed` gives the ship's x, y, length and direction")
async def describes_a_ship(lobby: Lobby) -> None:
    room = await lobby.placing()
    with on_the_way():
        reply = await room.first.place(Berth(2, 1))
    reply.require(
        reply.cell == (2, 1) and "length" in reply.args and reply.args.get("direction") == "right",
        "`placed` with x 2, y 1, a length and the direction `right`",
    )


@SUITE.case(12, "Ships run `up`, `down`, `left` and `right` from their first cell")
async def follows_directions(lobby: Lobby) -> None:
    await lobby.shooting()  # placing itself is another case's business
    room = await lobby.placing()
    await room.place_fleets(_FOUR_WAYS)
    for berth, ship, miss in zip(_FOUR_WAYS[:4], ships(_FOUR_WAYS), _MISSES_OF_FIRST, strict=False):
        _, reply = await room.volley(miss, ship[-1])
        _require_flag(reply, "hit", True, f"the far end of the ship that points {berth.direction}")


@SUITE.case(13, "A ship that overlaps another gets `retry`, and the turn is kept")
async def refuses_an_overlap(lobby: Lobby) -> None:
    room = await lobby.placing()
    with on_the_way():
        await room.first.place(FIRST_FLEET[0])
        await room.second.expect("place", why="after the opponent's ship")
        await room.second.place(SECOND_FLEET[0])
        await room.first.expect("place", why="after the opponent's ship")
    room.first.send("place", **Berth(0, 3)._asdict())
    await room.first.expect("retry", why="after a ship that overlaps another")
    await room.first.place(FIRST_FLEET[1])


@SUITE.case(14, "A ship that runs off the board gets `retry`, and the turn is kept")
async def refuses_a_ship_off_the_board(lobby: Lobby) -> None:
    room = await lobby.placing()
    room.first.send("place", **Berth(4, 7)._asdict())
    await room.first.expect("retry", why="after a ship that runs off the board")
    await room.first.place(FIRST_FLEET[0])


@SUITE.case(15, "A ship placed out of turn changes nothing")
async def holds_back_a_ship(lobby: Lobby) -> None:
    room = await lobby.placing()
    room.second.send("place", **SECOND_FLEET[0]._asdict())
    await lobby.expect_to_be_held_back(room.second, "`place`")
    with on_the_way():
        await room.first.place(FIRST_FLEET[0])
    await room.second.expect("place", why="after the opponent's ship")
    await room.second.place(SECOND_FLEET[0])


@SUITE.case(16, "`shoot-outcome` gives the cell, and tells a hit from a miss")
async def tells_hit_from_miss(lobby: Lobby) -> None:
    room = await lobby.shooting()
    cell = _MISSES_OF_FIRST[1]
    miss, _ = await room.volley(cell, _MISSES_OF_SECOND[0])
    miss.require(miss.cell == cell, f"x {cell.row} and y {cell.column}")
    _require_flag(miss, "hit", False, "a shot into water")
    _require_flag(await room.first.shoot(_TARGETS[0][2]), "hit", True, "a shot at a ship")


@SUITE.case(17, "`sunk` is true for a ship's last cell only")
async def tells_of_sinking(lobby: Lobby) -> None:
    room, misses = await lobby.shooting(), iter(_MISSES_OF_SECOND)
    for ship in (_TARGETS[3], _TARGETS[9]):
        for count, cell in enumerate((*ship[1:], ship[0]), 1):
            reply, _ = await room.volley(cell, next(misses))
            with on_the_way():
                _require_flag(reply, "hit", True, "a shot at a ship")
            _require_flag(
                reply, "sunk", count == len(ship), f"hit {count} on a ship of {len(ship)}"
            )


@SUITE.case(18, "The turn passes after every shot, with `shoot` and that shot's outcome")
async def passes_the_turn(lobby: Lobby) -> None:
    room = await lobby.shooting()
    for shooter, other, cell in (
        (room.first, room.second, _TARGETS[0][2]),
        (room.second, room.first, _MISSES_OF_SECOND[3]),
    ):
        with on_the_way():
            outcome = await shooter.shoot(cell)
        prompt = await other.expect("shoot", why="after the opponent's shot")
        same = all(prompt.flag(key) == outcome.flag(key) for key in ("hit", "sunk"))
        prompt.require(same and prompt.cell == outcome.cell, "the same args as in `shoot-outcome`")


@SUITE.case(19, "A shot out of turn changes nothing")
async def holds_back_a_shot(lobby: Lobby) -> None:
    room, early, proper = await lobby.shooting(), Cell(5, 5), Cell(7, 7)
    room.second.send("shoot", x=early.row, y=early.column)
    await lobby.expect_to_be_held_back(room.second, "`shoot`")
    _, reply = await room.volley(_MISSES_OF_FIRST[0], proper)
    reply.require(reply.cell != early, "no outcome for the shot that was out of turn")


@SUITE.case(20, "A repeated shot does no damage")
async def forgives_a_repeat(lobby: Lobby) -> None:
    room, cell = await lobby.shooting(), _TARGETS[9][0]
    await room.volley(cell, _MISSES_OF_SECOND[0])
    reply = await room.first.shoot(cell, "retry")
    reply.require(not reply.flag("hit"), "`retry`, or a miss, for a cell that was hit before")


@SUITE.case(21, "Sinking the whole fleet gives `win` and `lose`")
async def ends_the_game(lobby: Lobby) -> None:
    room = await lobby.shooting()
    *cells, last = (cell for ship in _TARGETS for cell in ship)
    for count, (cell, miss) in enumerate(zip(cells, _MISSES_OF_SECOND, strict=False), 1):
        with on_the_way():
            outcome = await room.first.shoot(cell, "win")
            if outcome.action != "win":
                _require_flag(outcome, "hit", True, "a shot at a ship")
                outcome = await room.second.expect("shoot", "lose", why="after the opponent's shot")
        outcome.require(outcome.action == "shoot", f"play to go on after {count} of the 30 hits")
        with on_the_way():
            await room.second.shoot(miss)
            await room.first.expect("shoot", why="after the opponent's shot")
    if (await room.first.shoot(last, "win")).action != "win":
        await room.first.expect("win", why="after sinking the whole fleet")
    await room.second.expect("lose", why="with the whole fleet sunk")


@SUITE.case(22, "`exit` during a game gives the opponent `win`")
async def exit_loses(lobby: Lobby) -> None:
    room = await lobby.placing()
    room.first.send("exit")
    await room.second.expect("win", why="after the opponent's `exit`")


@SUITE.case(23, "Two games run at once, each on its own boards")
async def runs_two_games(lobby: Lobby) -> None:
    one, host = await lobby.shooting(), await lobby.connect()
    await host.create_room()
    other = await lobby.join(host, "join-room", roomId=host.room)
    await other.place_fleets()
    outcomes = [await room.first.shoot(_TARGETS[0][0]) for room in (one, other)]
    outcomes[1].require(
        all(outcomes[0].flag(key) == outcomes[1].flag(key) for key in ("hit", "sunk")),
        "the same outcome for the same first shot in both games",
    )


@SUITE.case(24, "Every field of a reply has the protocol's type")
async def keeps_to_the_types(lobby: Lobby) -> None:
    room = await lobby.shooting()
    await room.volley(_MISSES_OF_FIRST[0], _MISSES_OF_SECOND[0])
    visitor = await lobby.newcomer()
    with on_the_way():
        listing = await visitor.list_rooms()
    listing.require(all(type(n) is int for n in listing.args.values()), "a number for each room")
    for reply in room.first.heard + room.second.heard:
        reply.require(isinstance(reply.fields.get("message", ""), str), "a string as `message`")
        reply.require(
            isinstance(reply.fields.get("args"), dict | None), "an object or null as args"
        )
        for key in sorted(_TYPES.keys() & reply.args.keys()):
            kind = _TYPES[key]
            reply.require(type(reply.args[key]) is kind, f"{_TYPE_NAMES[kind]} as `{key}`")


@SUITE.case(25, "A shot off the board gets `retry`", fresh=True, advice=True)
async def refuses_a_shot_off_the_board(lobby: Lobby) -> None:
    room = await lobby.shooting()
    room.first.send("shoot", x=3, y=10)
    await room.first.expect("retry", why="after a shot off the board")


@SUITE.case(26, "A ship may end on any edge of the board, and be hit there")
async def allows_the_edges(lobby: Lobby) -> None:
    await lobby.shooting()  # placing itself is another case's business
    room = await lobby.placing()
    await room.place_fleets(_TO_THE_EDGES)
    for corner, miss in zip((Cell(0, 9), Cell(9, 0)), _MISSES_OF_FIRST, strict=False):
        _, reply = await room.volley(miss, corner)
        _require_flag(reply, "hit", True, "the end of a ship in a corner")


@SUITE.case(27, "A player whose opponent's connection drops is told", fresh=True, advice=True)
async def tells_of_a_drop(lobby: Lobby) -> None:
    placing, shooting = await lobby.placing(), await lobby.shooting()
    for leaver, other in ((placing.first, placing.second), (shooting.second, shooting.first)):
        await lobby.trial.pause(_REACTION_SECONDS)
        other.peer.take_unread()
        leaver.peer.close()
        with suppress(Hangup):
            await other.peer.receive(f"any message for {other.name} after the opponent's drop")


async def _survive(lobby: Lobby, sender: Player, request: object) -> None:
    """The sender may be refused, ignored or thrown out, so long as others are still served."""
    text = request if isinstance(request, str) else json.dumps(request)
    sender.peer.send(text.encode())
    with suppress(Breach):
        await sender.peer.receive("anything", within=_REACTION_SECONDS * lobby.trial.slack)
    try:
        await (await lobby.connect()).list_rooms()
    except Breach as breach:
        expected = f"other players to be served after {quote(text)}"
        raise Breach(expected, breach.finding.came) from None


@SUITE.case(28, "A malformed request does not stop the server", fresh=True, advice=True)
async def survives_malformed_requests(lobby: Lobby) -> None:
    with on_the_way():
        await (await lobby.connect()).list_rooms()
    for request in _MALFORMED_IN_THE_LOBBY:
        sender = await lobby.newcomer()
        signed = {"playerId": sender.id, **request} if isinstance(request, dict) else request
        await _survive(lobby, sender, signed)
    for action, open_room, malformed in (
        ("place", lobby.placing, _MALFORMED_SHIPS),
        ("shoot", lobby.shooting, _MALFORMED_SHOTS),
    ):
        for args in malformed:
            sender = (await open_room()).first
            await _survive(lobby, sender, {"playerId": sender.id, "action": action, "args": args})
