"""Rematches: after a game, who has asked to play again, who has gone, and the tally so far."""

from typing import Literal, Protocol
from weakref import WeakKeyDictionary

import attrs

from trio_arena.engine.game import GameFactory, Result
from trio_arena.hall import events
from trio_arena.hall.bots import BotPlayer
from trio_arena.hall.hall import Hall
from trio_arena.hall.room import NoSeat, Player, Room, Seat

Answer = Literal["undecided", "asked", "gone"]


@attrs.frozen
class RematchTally:
    """The games that the same players have finished together. `wins` is by seat."""

    wins: tuple[int, ...]
    draws: int = 0

    def after(self, result: Result | None) -> "RematchTally":
        if result is None or result.aborted:
            return self
        wins = tuple(won + (seat == result.winner) for seat, won in enumerate(self.wins))
        return RematchTally(wins, self.draws + (result.winner is None))


class RematchPlayer(Player, Protocol):
    def tell_answers(self, answers: list[Answer]) -> None:
        """Pass on, without waiting, where each seat stands on a rematch."""

    def take_seat(self, seat: Seat) -> None:
        """The rematch is on, and this is the player's seat in it. Its events follow."""


def _first_answer(seat: Seat) -> Answer:
    if seat.occupant.bot:
        return "asked"
    # An outside bot ends with its game.
    return "gone" if seat.player is None or isinstance(seat.player, BotPlayer) else "undecided"


class Answers:
    """Where each seat of one finished game stands. A bot has always asked."""

    def __init__(self, room: Room) -> None:
        self.by_seat: list[Answer] = list(map(_first_answer, room.seats))
        #: Those who are told of each change, by seat.
        self.players: dict[int, RematchPlayer] = {}

    def give(self, seat: Seat, player: RematchPlayer, answer: Answer) -> None:
        """Note what `player` says for `seat`, and tell everyone who is still there."""
        index = seat.index
        if answer != "gone":
            if (older := self.players.get(index, player)) is not player:
                older.tell(seat, events.Replaced())
            self.players[index] = player
        elif self.players.get(index, player) is player:
            self.players.pop(index, None)
        else:
            return  # a newer connection has the seat
        self.by_seat[index] = answer
        for each in list(self.players.values()):
            each.tell_answers(self.by_seat)


class Rematches:
    """The rematches of one server. Each is forgotten along with its room, and nothing awaits."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._answers = WeakKeyDictionary[Room, Answers]()
        self._earlier = WeakKeyDictionary[Room, RematchTally]()

    def tally(self, room: Room) -> RematchTally:
        """The games up to and including the one in `room`."""
        earlier = self._earlier.get(room) or RematchTally((0,) * len(room.seats))
        return earlier.after(room.result)

    def is_offered(self, room: Room) -> bool:
        """Whether anyone has stayed after the game in `room`, and may yet ask for a rematch."""
        return room in self._answers and bool(self._answers[room].players)

    def stay(self, seat: Seat, player: RematchPlayer) -> None:
        """`player` has heard the result, perhaps after resuming, and is told of all answers."""
        self._answers_in(seat.room).give(seat, player, "undecided")

    def leave(self, seat: Seat, player: RematchPlayer) -> None:
        """`player` has gone. Call it also for one who never stayed, since others may have."""
        if (answers := self._answers.get(seat.room)) is not None:
            answers.give(seat, player, "gone")

    def ask(self, seat: Seat, player: RematchPlayer, new_game: GameFactory) -> None:
        """Ask for a rematch, which starts once everyone has asked. Raises `NoSeat`.

        It has the same room code and tokens, and everyone moves up one seat.
        """
        room = seat.room
        if room.result is None or not room.full:
            raise NoSeat("a rematch follows a finished game")
        answers = self._answers_in(room)
        others = (answer for at, answer in enumerate(answers.by_seat) if at != seat.index)
        if any(answer != "asked" for answer in others):
            answers.give(seat, player, "asked")
            return
        players = {**answers.players, seat.index: player}
        order = [*range(1, len(room.seats)), 0]
        new = self._hall.open_again(room, new_game, [(at, players.get(at)) for at in order])
        del self._answers[room]
        tally = self.tally(room)
        self._earlier[new] = RematchTally(tuple(tally.wins[at] for at in order), tally.draws)
        for at, new_seat in zip(order, new.seats, strict=True):
            if at in players:
                players[at].take_seat(new_seat)

    def _answers_in(self, room: Room) -> Answers:
        if room not in self._answers:
            self._answers[room] = Answers(room)
        return self._answers[room]
