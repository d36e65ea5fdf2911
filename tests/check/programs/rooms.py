"""A rooms server with switches for faults and for other habits. It takes only plain requests."""

import binascii
import hashlib
import itertools
import json
import os
import re

from serving import LOCK, ON, hang_up, send, serve

FLEET = [5, 4, 4, 3, 3, 3, 2, 2, 2, 1 if "short-fleet" in ON else 2]
UP = 1 if "up-is-down" in ON else -1
STEPS = {"up": (UP, 0), "down": (-UP, 0), "left": (0, -1), "right": (0, 1)}
rooms, numbers = {}, itertools.count(1)


class Refused(Exception):
    pass


class Player:
    def __init__(self, client):
        self.client, self.id = client, f"player-{next(numbers)}"
        self.other, self.to_move, self.ships, self.wounds = None, False, [], set()

    def tell(self, action, **args):
        if "null-args" in ON and (action in ("place", "lose") or (action == "wait" and self.other)):
            args = None
        data = json.dumps({"action": action, "message": "", "args": args}).encode()
        size = bytes([len(data)]) if len(data) < 126 else b"\x7e" + len(data).to_bytes(2)
        send(self.client, (b"\x82" if "binary-frames" in ON else b"\x81") + size + data)

    def handle(self, action, args):
        if action == "ls-rooms":
            full = 1 if "always-lists-1" in ON else 2
            self.tell("info", **{code: full if host.other else 1 for code, host in rooms.items()})
        elif action == "create-room":
            if rooms and "one-game-only" in ON:
                raise Refused
            rooms[code := f"room-{next(numbers)}"] = self
            self.tell("wait", id=code)
        elif action == "join-room":
            self.join(args["roomId"])
        elif action == "join-random":
            self.join(next((code for code, host in rooms.items() if not host.other), None))
        elif action == "exit":
            self.other.tell("lose" if "exit-wins" in ON else "win")
        elif not self.to_move and "no-turn-order" not in ON:
            self.tell("wait")
        elif action == "place":
            self.place(int(args["x"]), int(args["y"]), args["direction"])
        else:
            self.shoot(int(args["x"]), int(args["y"]))

    def join(self, code):
        host = rooms.get(code)
        if host is None or (host.other and "joins-a-full-room" not in ON):
            raise Refused
        self.other, host.other, host.to_move = host, self, True
        self.tell("wait", id=code)
        host.tell("place", length=FLEET[0])

    def place(self, x, y, direction):
        down, right = STEPS[direction]
        ship = {(x + down * i, y + right * i) for i in range(FLEET[len(self.ships)])}
        reach = 1 if "no-touching" in ON else -1 if "allows-overlap" in ON else 0
        for row, column in ship:
            gaps = [max(abs(row - r), abs(column - c)) for old in self.ships for r, c in old]
            if not (0 <= row < 10 and 0 <= column < 10) or min(gaps, default=9) <= reach:
                raise Refused
        beyond = (x + down * len(ship), y + right * len(ship))
        if ("no-edges" in ON and max(beyond) > 9) or ("no-top-edge" in ON and beyond[0] < 0):
            raise Refused
        self.ships.append(ship)
        shown = str if "string-coordinates" in ON else int
        self.tell("placed", x=shown(x), y=shown(y), length=len(ship), direction=direction)
        self.to_move, self.other.to_move = False, True
        if len(self.other.ships) < len(FLEET):
            self.other.tell("place", length=FLEET[len(self.other.ships)])
        else:
            self.other.tell("shoot")

    def shoot(self, x, y):
        other, repeat = self.other, (x, y) in self.other.wounds
        if max(x, y) > 9 or (repeat and not ON & {"repeat-misses", "repeat-hits"}):
            raise Refused
        other.wounds.add((x, y))
        ship = next((ship for ship in other.ships if (x, y) in ship), None)
        hit = ship is not None and not (repeat and "repeat-misses" in ON)
        sunk = hit and ship <= other.wounds and "never-sunk" not in ON
        outcome = {"x": x, "y": y, "hit": hit, "sunk": sunk}
        won = sum(ship <= other.wounds for ship in other.ships) == (9 if "early-win" in ON else 10)
        if not (won and "no-outcome-before-win" in ON):
            self.tell("shoot-outcome", **outcome)
        if won:
            self.tell("win")
            other.tell("lose", **outcome)
        else:
            self.to_move, other.to_move = False, True
            other.tell("shoot", **outcome)


def frames(client):
    stream = client.makefile("rb")
    opening = b"".join(iter(stream.readline, b"\r\n"))
    key = re.search(rb"(?i)sec-websocket-key: *(\S+)", opening)[1]
    digest = hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
    client.sendall(
        b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Accept: %s\r\n\r\n" % binascii.b2a_base64(digest, newline=False)
    )
    yield None
    while (head := stream.read(2)) and head[0] == 0x81:
        size = head[1] & 127
        size = size if size < 126 else int.from_bytes(stream.read(2))
        mask = stream.read(4)
        yield bytes(byte ^ mask[at % 4] for at, byte in enumerate(stream.read(size)))


def attend(client):
    player = Player(client)
    for request in frames(client):
        with LOCK:
            if request is None:
                player.tell("register", id=player.id)
                continue
            try:
                request = json.loads(request)
                args = request["args"] or {}
                assert request["playerId"] == player.id
                assert all(isinstance(value, str) for value in args.values())
                player.handle(request["action"], args)
            except Refused:
                player.tell("retry")
            except (ValueError, LookupError, TypeError, AssertionError):
                if "dies-of-malformed" in ON:
                    os._exit(2)
                player.tell("retry")
    if player.other and "hides-a-drop" not in ON:
        player.other.tell("win")
    hang_up(client)


serve(attend)
