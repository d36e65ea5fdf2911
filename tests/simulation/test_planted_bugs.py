"""Each check of the simulation can fail: it catches a bug that is planted for one test."""

import attrs
import pytest

from tests.simulation.seeds import SYSTEMS, complaint, simulate
from trio_arena.games.battleships.game import Battleships
from trio_arena.hall.bots import BotPlayer
from trio_arena.hall.room import Room
from trio_arena.hall.room_task import RoomTask
from trio_arena.net.connection import Connection
from trio_arena.p2p.turns import Turns

SEEDS_TRIED = 200


def a_view_has_the_other_fleet(view):
    return lambda game, seat: attrs.evolve(view(game, seat), ships=view(game, 1 - seat).ships)


def a_finished_game_can_end_again(end):
    def planted(room, result):
        if room.full:
            room.result = room.session.result = None
        end(room, result)

    return planted


def a_move_is_told_before_it_is_stored(store_or_tell):
    def planted(task):
        task._room.tell()
        store_or_tell(task)

    return planted


def a_bot_stays_after_its_game(tell):
    return lambda bot, seat, event: seat.room.result is None and tell(bot, seat, event)


def an_idle_client_is_never_closed(expire_in):
    return lambda connection, seconds: expire_in(connection, float("inf"))


def a_resend_is_played_as_a_turn(on_first_line):
    def planted(turns, *arguments):
        turns._answered = None
        return on_first_line(turns, *arguments)

    return planted


def the_seed_is_not_stored(record):
    return lambda room: attrs.evolve(record(room), seed=None)


BUGS = [
    (the_seed_is_not_stored, Room, "record", "custom", "differs from the live game"),
    (a_view_has_the_other_fleet, Battleships, "view", "rooms", "a ship leaks"),
    (a_finished_game_can_end_again, Room, "_finish", "custom", "not exactly one result"),
    (
        a_move_is_told_before_it_is_stored,
        RoomTask,
        "_store_or_tell",
        "rooms",
        "lacks moves that were told",
    ),
    (a_bot_stays_after_its_game, BotPlayer, "tell", "tictactoe", "tasks are left"),
    (an_idle_client_is_never_closed, Connection, "expire_in", "warfare", "are left open"),
    (a_resend_is_played_as_a_turn, Turns, "_on_first_line", "p2p", "replay of a p2p game differs"),
]


@pytest.mark.parametrize(
    ("bug", "owner", "method", "system", "breach"), BUGS, ids=[bug.__name__ for bug, *_ in BUGS]
)
def test_it_is_caught_when(monkeypatch, bug, owner, method, system, breach):
    monkeypatch.setattr(owner, method, bug(getattr(owner, method)))
    seeds = range(SYSTEMS.index(system), SEEDS_TRIED * len(SYSTEMS), len(SYSTEMS))
    for seed in seeds:
        trace = simulate(seed)
        if any(breach in each for each in trace.breaches):
            break
    else:
        pytest.fail("no seed caught it")
    assert complaint(seed, trace).endswith(f"python -m tests.simulation --seed {seed}")
    monkeypatch.undo()
    assert not simulate(seed).breaches
