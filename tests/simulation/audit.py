"""The rules that every run must keep. The audit sees every room, and players see only bytes."""

import re
from collections import Counter
from functools import partial
from itertools import product

import attrs

from trio_arena.engine.game import RuleError
from trio_arena.engine.options import with_options
from trio_arena.engine.session import MOVE_LIMIT, replay
from trio_arena.games.battleships.grid import CELLS, Cell, line
from trio_arena.hall import events
from trio_arena.hall.clock import CANCELLED, FAILED
from trio_arena.hall.ids import hash_token
from trio_arena.text import ANONYMOUS

_CELL_NAME = re.compile(r"\b([A-J])([0-9])\b")
_PLAIN_FIELDS = {"action", "message", "seconds", "opponent", "game", "away", "resumable"}


@attrs.define
class Story:
    """One game, which after a restart goes on in another room."""

    room: object
    #: What the players were told: each move by its number, and each result.
    moves: dict = attrs.Factory(dict)
    results: list = attrs.Factory(list)
    #: Whether its server stopped before it ended.
    cut_short: bool = False
    #: Whether its players were told that it had begun.
    begun: bool = False

    @property
    def names(self):
        """The name in each seat that took part."""
        room = self.room
        playing = getattr(room.game, "fighters", range(len(room.seats)))
        return {index: room.seats[index].name for index in playing}


class Audit:
    def __init__(self, trace, disk):
        self.stories = {}
        self._trace, self._require = trace, trace.require
        self._disk = disk
        self._seats = {}

    # While the games are played.

    def watch(self, room, event):
        story = self.stories.setdefault(room.id, Story(room))
        story.room = room
        self._trace.note(f"room {room.code}", repr(event))
        story.begun |= isinstance(event, events.Started)
        if isinstance(event, events.Moved | events.Chosen):
            self._require(not story.results, f"{room.id} has a move after its result")
            story.moves[len(room.moves) - 1] = room.moves[-1]
            held = isinstance(event, events.Moved) and room.session.mid_step
            self._require(not held, f"a held choice leaks in {room.id}")
        elif isinstance(event, events.Forfeited | events.Unseated):
            self._trace.tally[f"{room.options.system}: {type(event).__name__.lower()}"] += 1
        elif isinstance(event, events.Ended):
            story.results.append(event.result)
            self._trace.tally[f"{room.options.system}: ends {event.result.reason}"] += 1
        if room.options.system == "rooms" and (len(room.moves) % 16 == 1 or room.result):
            self._inspect_public_view(room)

    def check_recovery(self, room):
        story = self.stories.setdefault(room.id, Story(room))
        story.room = room
        lost = [number for number in story.moves if number >= len(room.moves)]
        self._require(not lost, f"{room.id} is recovered, but lacks moves that were told: {lost}")

    def inspect_reply(self, token, reply):
        """No reply may name a cell but those of the player's own ships, and those shot at."""
        seat = self._seat_of(token)
        if seat is None or reply["action"] in ("win", "lose", "aborted"):
            self._require(seat is None or seat.room.result or "fleet" not in reply, "a ship leaks")
            return
        boards = seat.room.game.boards
        own, other = boards[seat.index], boards[1 - seat.index]
        values = [value for key, value in reply.items() if key not in _PLAIN_FIELDS]
        cells = []
        for found in _objects_in(values):
            if "direction" in found:
                ship = line(Cell(found["x"], found["y"]), found["direction"], found["length"])
                mine = any(sorted(ship) == sorted(each) for each in own.ships)
                self._require(mine, f"a ship leaks to {seat.name}: {reply}")
            else:
                cells.append(Cell(found["x"], found["y"]))
        for letter, number in _CELL_NAME.findall(reply["message"]):
            cells.append(Cell(ord(letter) - ord("A"), int(number)))
        for cell in cells:
            known = own.was_shot(cell) or other.was_shot(cell) or any(cell in s for s in own.ships)
            self._require(known, f"a ship leaks to {seat.name}: {reply}")

    def good_shot(self, token, dice):
        """Mostly a hit, by looking, since an honest game takes twice as many moves."""
        seat = self._seat_of(token)
        board = seat.room.game.boards[1 - seat.index]
        cells = CELLS if dice.random() < 0.05 else (cell for ship in board.ships for cell in ship)
        return next((cell for cell in cells if not board.was_shot(cell)), CELLS[0])

    def _seat_of(self, token):
        if token not in self._seats:
            token_hash = hash_token(token)
            for story in self.stories.values():
                for seat in story.room.seats:
                    if seat.occupant.token_hash == token_hash:
                        self._seats[token] = story, seat.index
        story, index = self._seats.get(token, (None, 0))
        return story.room.seats[index] if story and index < len(story.room.seats) else None

    def _inspect_public_view(self, room):
        shots = [board.shots for board in room.game.boards]
        allowed = [
            {"shots": [{"row": s.row, "column": s.column, "result": s.result} for s in each]}
            for each in shots
        ]
        shown = room.game.public_view()
        self._require(shown["boards"] == allowed, f"a ship leaks to spectators of {room.id}")

    # Afterwards.

    def check_game(self, story, new_game, *, troubled):
        """It has one result, told and stored, and its stored moves give the game as it was."""
        room, told = story.room, story.results
        stored = self._disk.results.get(room.id, [])
        if troubled and stored[1:] == [FAILED]:
            stored = [FAILED]  # a result that was too slow to store is replaced, and was never told
        is_unheard_of = story.cut_short and not story.begun and room.id not in self._disk.games
        if told == [CANCELLED] or ((room.started is None or is_unheard_of) and not stored):
            self._require(not stored and not told[1:], f"{room.id} is cancelled, yet has a result")
            return
        if story.cut_short and not room.options.durable:
            self._require(len(stored) <= 1 and not told, f"{room.id} has {stored} and {told}")
            return
        one = len(stored) == 1 and (told == stored or (story.cut_short and not told))
        self._require(one, f"{room.id} has not exactly one result: stored {stored}, told {told}")
        if stored:
            self._check_replay(story, new_game)

    def _check_replay(self, story, new_game):
        room, record = story.room, self._disk.games[story.room.id]
        try:
            seeded = partial(with_options(new_game, record.game_options), record.seed)
            again = replay(seeded, record.moves).game
        except RuleError as error:
            self._require(False, f"the replay of {room.id} breaks the rules: {error}")
            return
        kept = [(seat, again.parse_action(action)) for seat, action in record.moves]
        lost = [n for n, move in story.moves.items() if kept[n : n + 1] != [move]]
        self._require(not lost, f"the replay of {room.id} lacks moves that were told: {lost}")
        if record.result is FAILED:  # the live game may hold the move that could not be stored
            same = len(kept) == len(story.moves)
        else:
            live, seats = room.game, range(len(room.seats))
            same = (
                [again.view(seat) for seat in seats] == [live.view(seat) for seat in seats]
                and (again.result, again.turn) == (live.result, live.turn)
                and (again.result in (record.result, None) or record.result.forfeited)
                and (again.result is not None or record.result.reason != "played")
            )
        self._require(same, f"the replay of {room.id} differs from the live game")

    def check_verdicts(self, player, *, every_one):
        """A player is told only its games' true results, and perhaps `every_one`."""
        told, true = Counter(player.verdicts), self._verdicts_of(player.system, player.name)
        # A hello that comes late loses its name, so any game without one may be this player's.
        nameless = self._verdicts_of(player.system, ANONYMOUS)
        right = any(
            told <= Counter(own + others) and (Counter(own) <= told or not every_one)
            for own, others in product(product(*true), product(*nameless))
        )
        self._require(right, f"{player.name} was told {dict(told)}, but had {true}")

    def _verdicts_of(self, system, name):
        """For each game of that player's, the verdicts of which they may be told one."""
        # Whoever is sent away from a game that goes on is told of a loss, even if it is aborted.
        return [
            [result.verdict(seat), *(["loss"] if _left_early(story.room, result, seat) else [])]
            for story in self.stories.values()
            if story.room.options.system == system
            for result in self._disk.results.get(story.room.id, story.results)[-1:]
            for seat, seated in story.names.items()
            if seated == name and result is not CANCELLED
        ]

    def check_fair_play(self, story, steady_names):
        """Whatever the others do, a game between steady players is played to its end."""
        names = set(story.names.values())
        if story.results and story.room.started and len(names) >= 2 and names <= steady_names:
            (result, *_) = story.results
            finished = result == story.room.game.result or result is MOVE_LIMIT
            self._require(finished, f"{story.room.id} between steady players ended as {result}")


def _objects_in(value):
    """Every object with coordinates, however deep in `value`."""
    if isinstance(value, dict):
        if "x" in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects_in(item)


def _left_early(room, result, seat):
    goes_on = len(room.seats) > 2 or room.game.rank_by_score
    return result.aborted and goes_on and seat in room.session.forfeits
