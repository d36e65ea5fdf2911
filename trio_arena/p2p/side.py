"""What one peer knows: its own board, and the answers to its shots."""

from collections import Counter
from collections.abc import Iterable

from trio_arena.engine.game import RuleError
from trio_arena.games.battleships.board import Board, Shot
from trio_arena.games.battleships.game import View
from trio_arena.games.battleships.grid import CELLS, Cell, Ship, groups, sides, surroundings
from trio_arena.games.battleships.rules import P2P
from trio_arena.p2p import wire
from trio_arena.p2p.maps import draw, fleet_marks


class Side:
    def __init__(self, fleet: Iterable[Ship]) -> None:
        self.board = Board(P2P, fleet)
        #: Our shots that have been answered, oldest first.
        self.shots: list[Shot] = []
        #: None until the game is over.
        self.won: bool | None = None
        self._last_sent: wire.Start | wire.Reply | None = None
        self._unanswered: Cell | None = None

    def view(self) -> View:
        return View(tuple(self.shots), tuple(self.board.shots), tuple(self.board.ships))

    @property
    def barred(self) -> Cell | None:
        """The cell that would make our next line a copy of our last, which reads as a resend."""
        last = self._last_sent
        return last.cell if last is not None and self._message(last.cell) == last else None

    def fire(self, cell: Cell) -> wire.Start | wire.Reply:
        """Return the message that answers the peer's latest shot and takes ours."""
        self._last_sent, self._unanswered = self._message(cell), cell
        return self._last_sent

    def receive(self, message: wire.Message) -> None:
        """Play a message. Of several in a row, only the first tells how our shot fell."""
        if self._unanswered is not None:
            outcome = message.outcome if isinstance(message, wire.Reply) else "sunk"
            self.shots.append(Shot(*self._unanswered, outcome))
            self._unanswered = None
        if isinstance(message, wire.Surrender):
            self.won = True
        else:
            self.board.shoot(message.cell)
            if self.board.all_sunk:
                self.won = False

    def report(self) -> list[str]:
        """The 22 lines that close a game: the result, the opponent's map, a gap, and our own."""
        hits, misses = self._answered("hit", "sunk"), self._answered("miss")
        water = CELLS if self.won else misses | surroundings(sum(self._wrecks(), ()))
        theirs = dict.fromkeys(water, ".") | dict.fromkeys(hits, "#")
        ours = fleet_marks(self.board.ships) | {
            shot.cell: "~" if shot.result == "miss" else "@" for shot in self.board.shots
        }
        return [wire.WON if self.won else wire.LOST, *draw(theirs, "?"), "", *draw(ours)]

    def contradiction(self) -> str | None:
        """Something in the peer's answers that no legal fleet could give, if there is any."""
        hits, misses = self._answered("hit", "sunk"), self._answered("miss")
        if both := hits & misses:
            return f"{P2P.cell_name(min(both))} was both a hit and a miss"
        ships, wrecks = groups(hits), self._wrecks()
        for ship in ships:
            try:
                # Only wrecks are whole: two hits on one bent ship may touch at a corner.
                P2P.check_ship(ship, [wreck for wreck in wrecks if wreck != ship])
            except RuleError as error:
                return str(error)
            has_room = not {side for cell in ship for side in sides(cell)} <= hits | misses
            if ship not in wrecks and (len(ship) >= max(P2P.fleet) or not has_room):
                return f"the ship at {P2P.cell_name(ship[0])} should have sunk"
        if extra := Counter(map(len, wrecks)) - Counter(P2P.fleet):
            return f"too many ships of length {min(extra)} have sunk"
        if bool(self.won) != (len(wrecks) == len(P2P.fleet)):
            verb = "surrendered" if self.won else "did not surrender"
            return f"it {verb} after {len(hits)} hits and {len(wrecks)} sinkings"
        return None

    def _message(self, cell: Cell) -> wire.Start | wire.Reply:
        incoming = self.board.shots
        return wire.Reply(incoming[-1].result, cell) if incoming else wire.Start(cell)

    def _answered(self, *outcomes: str) -> set[Cell]:
        return {shot.cell for shot in self.shots if shot.result in outcomes}

    def _wrecks(self) -> list[Ship]:
        sinkings = self._answered("sunk")
        return [ship for ship in groups(self._answered("hit", "sunk")) if sinkings & set(ship)]
