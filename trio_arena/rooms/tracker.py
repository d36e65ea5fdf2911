"""What a client knows of its game, worked out from the server's replies."""

import attrs

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import View
from trio_arena.games.battleships.grid import Ship
from trio_arena.rooms import wire


@attrs.define
class Tracker:
    room: str | None = None
    opponent: str | None = None
    ships: list[Ship] = attrs.Factory(list)
    shots: list[Shot] = attrs.Factory(list)
    incoming: list[Shot] = attrs.Factory(list)
    #: "place" or "shoot", while that is asked of us.
    due: str | None = None
    #: "win", "lose" or "aborted", once the game is over.
    result: str | None = None

    def view(self) -> View:
        return View(tuple(self.shots), tuple(self.incoming), tuple(self.ships), self.due == "place")

    def update(self, reply: wire.Reply) -> None:
        """Take in one reply. Raises `wire.BadRequest` if its arguments make no sense."""
        args = reply.args or {}
        if isinstance(opponent := reply.more.get("opponent"), str):
            self.opponent = opponent
        match reply.action:
            case "wait" if "id" in args:
                self.room = str(args["id"])
            case "state":
                self.room = str(args.get("id", self.room))
                self.ships = [wire.read_ship(each) for each in _objects(args, "ships")]
                self.shots = [wire.read_shot(each) for each in _objects(args, "shots")]
                self.incoming = [wire.read_shot(each) for each in _objects(args, "incoming")]
            case "placed":
                self.ships.append(wire.read_ship(args))
                self.due = None
            case "shoot-outcome":
                self.shots.append(wire.read_shot(args))
                self.due = None
            case "place" | "shoot":
                self._note_incoming(args)
                self.due = reply.action
            case "win" | "lose" | "aborted" if not reply.more.get("resumable"):
                self._note_incoming(args if reply.action == "lose" else {})
                self.due, self.result = None, reply.action

    def _note_incoming(self, args: wire.Args) -> None:
        # After a resume, the prompt repeats the last shot of `state`.
        if "x" in args and (shot := wire.read_shot(args)) not in self.incoming[-1:]:
            self.incoming.append(shot)


def _objects(args: wire.Args, key: str) -> list[wire.Args]:
    items = args.get(key)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise wire.BadRequest(f"{key} must be a list of objects")
    return items
