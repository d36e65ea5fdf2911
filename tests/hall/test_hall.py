import gc
import weakref

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from tests.journals import SlowJournal
from trio_arena.engine.game import GameOver, Result
from trio_arena.engine.records import JournalError, Occupant, Played, RoomOptions
from trio_arena.games.tictactoe.bots.players import Best
from trio_arena.games.tictactoe.rules import Move, TicTacToe
from trio_arena.hall import events
from trio_arena.hall.bots import inline
from trio_arena.hall.clock import CANCELLED, FAILED
from trio_arena.hall.hall import open_hall
from trio_arena.hall.room import NoSeat
from trio_arena.net.limits import Limits

TERMS = RoomOptions(system="test")
DURABLE = RoomOptions(system="test", durable=True, turn_seconds=5)
X_WINS = [Move(1, 1), Move(2, 1), Move(1, 2), Move(2, 2), Move(1, 3)]


class Listener(list):
    def tell(self, seat, event):
        self.append(event)


def pair(hall, options=TERMS):
    return [hall.find_opponent(TicTacToe, options, Occupant(name), Listener()) for name in "xo"]


async def test_players_are_matched_by_their_word_and_never_with_a_leaver():
    async with open_hall() as hall:

        def arrive(word):
            return hall.find_opponent(
                TicTacToe, RoomOptions(system="test", match_key=word), Occupant("p"), Listener()
            )

        arrive("").leave()
        first, club, second, club_too = map(arrive, ["", "club", "", "club"])
        assert (first.index, first.opponent, club.opponent) == (0, second, club_too)
        with pytest.raises(NoSeat):
            first.room.sit(Occupant("late"), Listener())


async def test_nobody_hears_of_a_move_until_it_is_stored(autojump_clock):
    journal = SlowJournal(1)
    async with open_hall(journal=journal) as hall:
        x, o = pair(hall, DURABLE)
        await x.room.settle()
        await x.act(Move(1, 1))
        await trio.sleep(0.9)
        assert x.player[-1] == o.player[-1] == events.Started()
        await trio.sleep(0.2)
        assert journal[-1] == Played(x.room.id, 0, (0, Move(1, 1)))
        assert x.player[-1] == o.player[-1] == events.Moved(0, Move(1, 1), ())


async def test_a_move_that_cannot_be_stored_is_never_told(autojump_clock):
    journal = SlowJournal(0)
    async with open_hall(journal=journal) as hall:
        x, _ = pair(hall, DURABLE)
        heard = x.player
        await x.room.settle()
        journal.seconds = 3600
        await x.act(Move(1, 1))
        await x.room.closed.wait()
        assert heard[-3:] == [events.Started(), events.Stalled(), events.Ended(FAILED)]
        assert x.room.record().moves == ()


async def test_a_game_waits_for_storage_with_its_clock_stopped(autojump_clock):
    journal = SlowJournal(0)
    async with open_hall(journal=journal) as hall:
        x, o = pair(hall, DURABLE)
        await x.room.settle()
        journal.seconds = 60
        await x.act(Move(1, 1))
        await x.room.settle()
        assert o.player[-2:] == [events.Stalled(), events.Moved(0, Move(1, 1), ())]
        assert x.room.seconds_left == DURABLE.turn_seconds


async def test_a_game_that_is_not_durable_ends_even_if_storage_refuses(caplog):
    class Refusing:
        def store(self, entry, done):
            done(entry, JournalError("the disk is full"))

    async with open_hall(journal=Refusing()) as hall:
        x, o = pair(hall)
        heard = o.player
        x.leave()
        await x.room.closed.wait()
    assert heard[-1] == events.Ended(Result(1, "left", forfeited=(0,)))
    assert "is not stored: the disk is full" in caplog.text


async def test_moves_behind_the_last_one_are_refused():
    async with open_hall() as hall:
        seats = pair(hall)
        heard = seats[1].player
        for number, move in enumerate([*X_WINS, Move(3, 3)]):
            seats[number % 2].act_nowait(move)
        await seats[0].room.settle()
        assert heard[-2] == events.Ended(Result(0))
        assert isinstance(heard[-1].error, GameOver)
        assert not hall.rooms


@pytest.mark.parametrize("result", [0, Result(2), Result("X")])
async def test_a_result_that_names_no_seat_is_the_games_own_fault(result, caplog):
    class Careless(TicTacToe):
        def play(self, seat, action):
            self.result = result

    async with open_hall(think=inline) as hall:
        room = hall.between_bots(Careless, TERMS, ("random", "random"))
        await room.closed.wait()
    assert room.result is FAILED
    assert "Careless.play set `result`" in caplog.text


async def test_a_game_is_drawn_at_the_move_limit():
    async with open_hall() as hall:
        x, o = pair(hall, RoomOptions(system="test", most_moves=2))
        await x.act(Move(1, 1))
        await o.act(Move(2, 2))
        await x.room.closed.wait()
        assert x.room.result == Result(None, "move limit")


async def test_a_hasty_player_waits_for_a_slow_room(autojump_clock):
    async with open_hall(journal=SlowJournal(1)) as hall:
        x, _ = pair(hall, DURABLE)
        for _ in range(20):
            await x.act(Move(0, 0))
        assert trio.current_time() == 2


async def test_a_finished_room_is_freed_without_the_garbage_collector(request):
    gc.disable()
    request.addfinalizer(gc.enable)
    async with open_hall() as hall:
        seats = pair(hall)
        room = weakref.ref(seats[0].room)
        for number, move in enumerate(X_WINS):
            await seats[number % 2].act(move)
        await wait_all_tasks_blocked()
        assert [seat.name for seat in room().seats] == ["x", "o"]
        del seats
        assert room() is None


async def test_a_watcher_that_fails_is_removed_and_the_game_goes_on():
    async with open_hall(think=inline) as hall:
        hall.watchers.append(lambda room, event: 1 / 0)
        room = hall.between_bots(TicTacToe, TERMS, ("best", "best"))
        await room.closed.wait()
        assert (room.result, len(room.moves), hall.watchers) == (Result(None), 9, [])


async def test_a_log_that_fails_ends_no_game(caplog):
    async with open_hall(log=lambda line: 1 / 0) as hall:
        seats = pair(hall)
        for number, move in enumerate(X_WINS):
            await seats[number % 2].act(move)
        await seats[0].room.closed.wait()
        assert seats[0].room.result.winner == 0
    assert "ZeroDivisionError" in caplog.text


async def test_bot_seats_are_capped_and_given_back():
    async with open_hall(Limits(bot_seats=3), think=inline) as hall:
        room = hall.between_bots(TicTacToe, TERMS, ("random", "greedy"))
        with pytest.raises(NoSeat, match="all 3 bot seats"):
            hall.between_bots(TicTacToe, TERMS, ("random", "greedy"))
        await room.closed.wait()
        await wait_all_tasks_blocked()
        assert (hall.bot_seats, hall.rooms) == (0, {})


@pytest.mark.parametrize("turn", [lambda bot, view: 1 / 0, lambda bot, view: Move(9, 9)])
async def test_a_broken_bot_aborts_its_own_room(monkeypatch, turn):
    monkeypatch.setattr(Best, "turn", turn)
    async with open_hall() as hall:
        broken = hall.between_bots(TicTacToe, TERMS, ("best", "random"))
        sound = hall.between_bots(TicTacToe, TERMS, ("greedy", "random"))
        await broken.closed.wait()
        await sound.closed.wait()
        assert (broken.result, sound.result.reason) == (FAILED, "played")


async def test_a_move_in_an_idle_room_is_told_at_once_and_others_keep_their_order():
    async with open_hall() as hall:
        x, o = pair(hall)
        await x.room.settle()
        x.act_nowait(Move(1, 1))
        assert o.player[-1] == events.Moved(0, Move(1, 1), ())
        o.forfeit("left")
        o.act_nowait(Move(2, 2))
        await x.room.closed.wait()
        assert len(x.room.moves) == 1


async def test_a_game_that_raises_in_the_asking_task_ends_only_its_room(caplog):
    class Faulty(TicTacToe):
        def play(self, seat, action):
            raise KeyError("faulty")

    async with open_hall() as hall:
        x, o = (hall.find_opponent(Faulty, TERMS, Occupant(name), Listener()) for name in "xo")
        heard, (sound, _) = o.player, pair(hall)
        await x.room.settle()
        await x.act(Move(1, 1))
        await sound.act(Move(1, 1))
        await x.room.closed.wait()
        await sound.room.settle()
        assert (heard[-1], len(sound.room.moves)) == (events.Ended(FAILED), 1)
    assert "faulty" in caplog.text


async def test_a_move_that_is_stored_after_its_hall_has_stopped_is_told_to_nobody(autojump_clock):
    journal = SlowJournal(1)
    async with open_hall(journal=journal) as hall:
        x, o = pair(hall, DURABLE)
        await x.room.settle()
        await x.act(Move(1, 1))
    await trio.sleep(2)
    assert (journal[-1].number, o.player[-1]) == (0, events.Started())


@pytest.mark.parametrize("ending", [lambda x: x.leave(), lambda x: x.act_nowait(X_WINS[-1])])
async def test_a_game_may_end_just_as_its_deadline_passes(autojump_clock, ending):
    async with open_hall() as hall:
        for turns_later in [0, 1, 2, 3] * 5:  # and trio runs ready tasks in a random order
            seats = pair(hall, RoomOptions(system="test", turn_seconds=5))
            room = seats[0].room
            for number, move in enumerate(X_WINS[:-1]):
                await seats[number % 2].act(move)
            await room.settle()
            await trio.sleep_until(room.clock.turn_ends)
            for _ in range(turns_later):
                await trio.lowlevel.checkpoint()
            ending(seats[0])
            await room.closed.wait()
            assert room.result.reason in ("left", "played", "timeout")


async def test_a_room_closes_as_soon_as_its_result_is_stored_and_told(autojump_clock):
    async with open_hall(journal=SlowJournal(0.25)) as hall:
        seats = pair(hall)
        await seats[0].room.settle()
        for number, move in enumerate(X_WINS):
            await seats[number % 2].act(move)
        await seats[0].room.closed.wait()
        assert trio.current_time() == 0.25


async def test_a_waiting_room_in_which_only_bots_are_left_is_cancelled(autojump_clock):
    async with open_hall(think=inline) as hall:
        room = hall.open_room(TicTacToe(), TERMS)
        room.sit(Occupant("ann", awaited=True), None, away_until=5)
        await room.settle()
        (bot,) = hall.bots.hire(TicTacToe, ["random"], TERMS)
        hall.bots.seat_hired(room, bot)
        await trio.sleep(10)
        assert (room.result, hall.bot_seats, hall.rooms) == (CANCELLED, 0, {})
