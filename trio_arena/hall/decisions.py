"""What each request does to a room. Each runs in the room's task, or after the game is over.

A decision only changes the room, notes what is to be stored and adds to the news. It never waits.
"""

import math
import time
from functools import partial
from typing import Any

import trio

from trio_arena.engine.game import GameOver, NotYourTurn, Result, RuleError
from trio_arena.engine.records import GameRecord, Played
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED, FAILED, Clock, Loss
from trio_arena.hall.room import OVER, PLAYING, WAITING, Player, PrivateEvent, Room, Seat


def take_seat(room: Room, seat: Seat, away_until: float) -> None:
    if room.result is not None or seat.vacated:
        return
    room.news.append(events.Seated(seat.index))
    if seat.player is None:
        room.clock.away[seat.index] = away_until
    if room.phase is WAITING and room.game.seats in (None, seat.index + 1):
        room.phase, room.started = PLAYING, time.time()
        _start_turn(room)
        for index, until in room.clock.away.items():
            room.clock.away[index] = min(until, trio.current_time() + room.options.grace_seconds)
        room.news.append(events.Started())
        if room.game.result is not None:
            finish(room, room.game.result)
            return
    if room.durable:
        room.unsaved = room.record()


def move(room: Room, seat: Seat, player: Player | None, action: Any) -> None:
    try:
        if room.phase is not PLAYING:
            raise GameOver if room.result else NotYourTurn("the game has not started")
        if seat.index in room.session.forfeits:
            raise NotYourTurn("you have forfeited")
        _play(room, seat.index, action)
    except RuleError as error:
        room.news.append(PrivateEvent(seat, player, events.Refused(error)))


def stand_in(room: Room) -> None:
    if (made := room.session.stand_in()) is not None:
        _play(room, *made)


def _play(room: Room, seat: int, action: Any) -> None:
    session = room.session
    outcome = session.move(seat, action)
    if room.durable:
        room.unsaved = Played(room.id, len(session.moves) - 1, session.moves[-1])
    room.hall.moves[room.options.system] += 1
    if type(room.game.turn) is tuple and session.mid_step:
        room.news.append(events.Chosen(seat))
        return
    room.news.append(events.Moved(seat, action, outcome))
    if session.result is None:
        _start_turn(room)
    else:
        finish(room, session.result)


def leave(room: Room, seat: Seat) -> None:
    seat.player = None
    if room.game.seats is not None and not seat.vacated:
        finish(room, Loss((seat.index,), "left"))


def drop(room: Room, seat: Seat, player: Player) -> None:
    if seat.player is player and room.result is None and not seat.vacated:
        seat.player = None
        _start_grace(room, seat)
        room.news.append(events.Away(seat.index))


def resume(room: Room, seat: Seat, player: Player) -> None:
    if seat.returning is player:
        seat.returning = None
    if room.phase is PLAYING and room.clock.away.get(seat.index, math.inf) < trio.current_time():
        # Their grace is over. The game was only kept for others, who were away as well.
        finish(room, room.clock.absence(seat.index))
    if room.result is not None:
        room.news.append(PrivateEvent(seat, player, events.Resumed(seat.index)))
        return
    if seat.vacated:
        room.news.append(PrivateEvent(seat, player, events.Ended(CANCELLED)))
        return
    if seat.player not in (None, player):
        room.news.append(PrivateEvent(seat, seat.player, events.Replaced()))
    seat.player = player
    room.clock.away.pop(seat.index, None)
    room.news.append(events.Resumed(seat.index))


def run_out(room: Room) -> None:
    room.overdue = False
    if room.clock.deadline() > trio.current_time():
        return
    if room.phase is not WAITING:
        finish(room, room.clock.verdict(None if room.game.seats is None else room.due))
    elif room.clock.away and room.clock.expires > trio.current_time() and not room.full:
        room.vacate(room.seats[min(room.clock.away, key=room.clock.away.__getitem__)])
    else:
        finish(room, CANCELLED)


def finish(room: Room, ending: Result | Loss) -> None:
    if room.result is not None:
        return
    session = room.session
    if isinstance(ending, Loss):
        losers = [seat for seat in ending.seats if seat not in session.forfeits]
        session.forfeit_together(losers, ending.reason)
        if session.result is None:
            for seat in losers:
                room.clock.retire(seat)
                announce(room, events.Forfeited(seat, ending.reason))
    else:
        session.end(ending)
    if (result := session.result) is not None:
        room.phase, room.result, room.clock = OVER, result, Clock()
        room.hall.unlist(room)
        room.news.append(events.Ended(result))
        if room.durable or (room.hall.journal is not None and result is not CANCELLED):
            room.unsaved = room.record()


def announce(room: Room, event: events.Event) -> None:
    """Tell of a change that is no move, once it is stored."""
    if room.result is None:
        room.news.append(event)
        if room.durable:
            room.unsaved = room.record()


def _start_turn(room: Room, seconds_used: float = 0) -> None:
    if room.options.turn_seconds and room.game.turn is not None:
        room.clock.turn_ends = trio.current_time() + room.options.turn_seconds - seconds_used


def _start_grace(room: Room, seat: Seat) -> None:
    options = room.options
    seconds = options.invitation_seconds if room.phase is WAITING else options.grace_seconds
    if seat.index not in room.session.forfeits:
        room.clock.away[seat.index] = trio.current_time() + seconds


def fail(room: Room) -> None:
    room.news.clear()
    room.stalled = False
    room.result = room.session.result = None  # what nobody was told of does not stand
    del room.session.moves[room.moves_told :]
    finish(room, FAILED)


def restore(room: Room, record: GameRecord) -> None:
    """Take up a stored game that the session has replayed. Every person starts as away."""
    room.started, room.result = record.started, record.result
    room.moves_told = len(room.moves)
    room.hold_seats(record.players)
    if room.result is not None:
        room.close()
        return
    if room.full:
        room.phase, room.started = PLAYING, room.started or time.time()
        _start_turn(room, record.seconds_used)
        if room.session.forfeits:
            room.post(partial(stand_in, room))
    for seat in room.seats:
        if seat.occupant.bot is None:
            _start_grace(room, seat)
