"""A journal in memory, which can be slow, can refuse a write, and can outlive its server."""

from collections import deque

import attrs
import msgspec
import trio

from trio_arena.engine.records import GameRecord, JournalError, Played
from trio_arena.engine.session import Move

REFUSAL = "the disk is full"
# Around how long a room waits for the archive, before it pauses, and before it gives up.
_STALLS = (0.9, 1, 5, 40, 605, 700)


def _as_stored(move):
    return Move(move.seat, msgspec.json.decode(msgspec.json.encode(move.action)))


class Disk:
    """What survives a crash."""

    def __init__(self, trace):
        self._trace = trace
        #: The latest record of each game, by id.
        self.games = {}
        #: Every result that was ever stored for each game.
        self.results = {}

    def store(self, entry):
        if isinstance(entry, Played):
            game = self.games[entry.game_id]
            in_order = entry.number == len(game.moves) and game.result is None
            self._trace.require(in_order, f"move {entry.number} of {game.id} is stored out of turn")
            game.moves.append(_as_stored(entry.move))
        elif entry.result is not None and entry.started is None:
            self.games.pop(entry.id, None)
        else:
            self.games[entry.id] = attrs.evolve(entry, moves=list(map(_as_stored, entry.moves)))
            if entry.result is not None:
                self.results.setdefault(entry.id, []).append(entry.result)


class MemoryJournal:
    """One server's use of the disk. With `trouble`, one write stalls or is refused."""

    def __init__(self, disk, trace, dice, *, trouble):
        self._disk, self._trace, self._dice = disk, trace, dice
        self._latency = dice.choice((0, 0, 0.002, 0.03))
        self._trouble = trouble
        #: The entries that are not yet on the disk, each with the time when it will be.
        self._queue = deque()
        self._crashed = False

    def store(self, entry, done):
        seconds, error = self._latency, None
        ending = isinstance(entry, GameRecord) and entry.result is not None
        if self._trouble and self._dice.random() < (0.3 if ending else 0.02):
            self._trouble = False
            # A room that is not durable has no second try, so a refusal simply loses its game.
            if (isinstance(entry, Played) or entry.options.durable) and self._dice.random() < 0.5:
                self._trace.count("journal", "storage: refusal")
                error = JournalError(REFUSAL)
            else:
                self._trace.count("journal", "storage: stall")
                seconds = self._dice.choice(_STALLS)
        if error and self._dice.random() < 0.5:  # as when too many writes are waiting
            return done(entry, error)
        now = trio.current_time()
        due = max(now + seconds, self._queue[-1][0] if self._queue else now)
        if not error:
            self._queue.append((due, entry))
        return trio.lowlevel.spawn_system_task(self._answer, due, entry, error, done)

    async def _answer(self, due, entry, error, done):
        await trio.sleep_until(due)
        self.flush(until=due)
        if not self._crashed:
            done(entry, error)

    async def recover(self, system, port):
        games = self._disk.games.values()
        return [game for game in games if game.options.system == system and game.result is None]

    async def trace(self, system, token_hash):
        await trio.sleep(self._latency)
        return [
            game
            for game in self._disk.games.values()
            if game.result is not None
            and any(each.token_hash == token_hash for each in game.players)
        ]

    def flush(self, until=float("inf")):
        while self._queue and self._queue[0][0] <= until and not self._crashed:
            self._disk.store(self._queue.popleft()[1])

    def crash(self):
        """Lose what has not reached the disk by now."""
        self.flush(until=trio.current_time())
        self._crashed = True
