"""What a client of each server says, written from the protocols and not with the wire modules."""

import math
import re

import trio
from msgspec.json import decode, encode

from tests.simulation.carriers import Stream, WebSocket
from tests.simulation.client import PATIENCE
from trio_arena.text import canonical_name

#: Among the requests, this one hangs up.
HANG_UP = None
_WISHES = ("updates", "retry", "token", "rematch")


class Player:
    system: str
    #: The chance of a fault at each request.
    fault_rate = 0.25
    #: A message of this many bytes is past the server's limit.
    too_long = 5000

    def __init__(self, world, name, dice, *, steady):
        self.world, self.name, self.dice, self.steady = world, name, dice, steady
        #: Whether the server may have heard something other than what the player meant.
        self.garbled = False
        #: The results that it has been told, in order.
        self.verdicts = []
        #: Whether it is steady, and has stayed for all that it asked to take part in.
        self.attentive = steady
        self._games_left = dice.randint(1, 3)
        self.fault_rate *= dice.choice((1, 1, 2.5))

    def comes_back(self):
        return self._games_left > 0 and self.dice.random() < 0.6

    def is_owed_an_end(self):
        """Whether the server should have closed a connection on which nothing happens."""
        return True

    def _told(self, verdict):
        self.verdicts.append(verdict)
        self._games_left -= 1

    def _matching(self):
        """The fields of a hello that choose an opponent."""
        return self.dice.choice([{}, {}, {}, {}, {"room": "word"}, {"opponent": "random"}])


class TicTacToePlayer(Player):
    system = "tictactoe"

    def carrier(self):
        old_client = Stream(ending=b"", pattern=rb"(.*?) *\n")
        return self.dice.choice([Stream(), Stream(), old_client, WebSocket("extras=1")])

    def greet(self):
        self._untried = []
        return [encode({"my_name": self.name, **self._matching()})]

    def hear(self, message):
        reply = decode(message)
        match reply.get("error_type", reply["status"]):
            case "play":
                cells = [(line, column) for line in range(3) for column in range(3)]
                self._untried = [cell for cell in cells if not reply["board"][cell[0]][cell[1]]]
                self.dice.shuffle(self._untried)
                return self._move()
            case "INVALID_VALUES":
                return self._move()
            case "OPPONENT_LEFT":
                self._told("win")
                return [] if self.steady or self._games_left > 0 else [HANG_UP]
            case "victory" | "defeat" | "draw" as status:
                status = "draw" if reply.get("draw") else status
                self._told({"victory": "win", "defeat": "loss", "draw": "draw"}[status])
                return [encode({"continue": "y" if self._games_left > 0 else "n"})]
        return []

    def noise(self):
        move = {"line": self.dice.randint(0, 3), "column": str(self.dice.randint(1, 3))}
        return encode(self.dice.choice([move, move, {"continue": "y"}, {"my_name": self.name}]))

    def _move(self):
        line, column = self._untried.pop() if self._untried else (0, 0)
        return [encode({"line": line + 1, "column": column + 1})]


class CustomPlayer(Player):
    """Plays Connect Four."""

    system = "custom"
    fault_rate = 0.12
    too_long = 66_000

    def carrier(self):
        return Stream()

    def greet(self):
        if not self.steady and self.dice.random() < 0.2:
            self.garbled = True  # a bot pipe with no hello has no name either
            return []
        return [self._hello()]

    def hear(self, message):
        match decode(message):
            case {"type": "turn", "view": {"columns": columns}}:
                free = [number for number, discs in enumerate(columns, 1) if len(discs) < 6]
                return [encode({"column": self.dice.choice(free[:3])})]
            case {"type": "end", "result": result}:
                self._told(result)
        return []

    def noise(self):
        return self.dice.choice([self._hello(), b"", encode({"column": self.dice.randint(0, 7)})])

    def _hello(self):
        games = max(1, self._games_left - 1)
        return encode({"type": "hello", "name": self.name, "games": games, **self._matching()})


class HostedPlayer(CustomPlayer):
    """Plays a game with chance or simultaneous moves, and asks for all that a hello can."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._token = self._game_id = None
        self._told_for = {}
        self._wishes = {wish: self.dice.random() < 0.7 for wish in _WISHES}
        # With a token, this makes its rooms wait for it. A board would overflow the small backlog.
        has_board = self.world.hosted_game.get("game") == "light-cycles"
        self._wishes["scenes"] = self._wishes["updates"] and not has_board

    def carrier(self):
        return self.dice.choice([Stream(), WebSocket()])

    def comes_back(self):
        return self._token is not None or super().comes_back()

    def greet(self):
        self._rematches = 1
        if self._token is None:
            return [self._hello()]
        self.world.trace.count(self.name, "custom: resume")
        return [encode({"type": "hello", "resume": self._token, **self._wishes})]

    def hear(self, message):
        match decode(message):
            case {"type": "seated", "code": code} as seated:
                self._token = seated.get("token")
                self.world.invitations.append(code)
            case {"type": "start", "id": game_id}:
                self._game_id = game_id
            case {"type": "state", "phase": "waiting", "seat": 0} if self.dice.random() < 0.2:
                return [encode({"type": "fill", "opponent": "random"})]
            case {"type": "turn", "legal": legal}:
                return [encode(self.dice.choice(legal))]
            case {"type": "end", "result": result, "reason": reason}:
                self._token = None
                if reason != "cancelled" and self._game_id not in self._told_for:
                    self._told_for[self._game_id] = result
                    self._told(result)
            case {"type": "rematch", "answers": answers}:
                if "gone" in answers or self._games_left <= 0:
                    return [HANG_UP]
                self._rematches -= 1
                if self._rematches == 0:
                    self.world.trace.count(self.name, "custom: rematch")
                    return [encode({"type": "rematch"})]
            case {"type": "error", "code": "unknown token"}:
                self._token = None
        return []

    def noise(self):
        kind = self.dice.choice(["resign", "fill", "rematch", "games", "move"])
        request = {"type": kind, "opponent": "random", "action": {"coins": 1}}
        return self.dice.choice([self._hello(), encode(request), encode(request), b"{}"])

    def _matching(self):
        ways = [super()._matching()] * 4 + [{"invite": True}]
        ways += [{"join": code} for code in self.world.invitations[-2:]]
        return {**self.world.hosted_game, **self._wishes, **self.dice.choice(ways)}


class WarfarePlayer(Player):
    system = "warfare"

    def carrier(self):
        return self.dice.choice([Stream(), Stream(ending=b"\r\n"), WebSocket()])

    def greet(self):
        self._living, self._looks, self._last_line = [], 0, None
        return [f"login {self.name}".encode()]

    def hear(self, message):
        line = message.decode()
        trace = self.world.trace
        trace.require(self._last_line != "quit", f"{self.name} is sent {line!r} after quit")
        trace.require(line == "quit" or "quit" not in line, f"{self.name} is sent {line!r}")
        self._last_line = line
        if line == "|username|status|score|":
            self._living = []
        elif row := re.fullmatch(r"\|(\S+) \| (alive|dead) \| -?\d+ \|", line):
            self._living += [row[1]] if row[2] == "alive" else []
            return self._act() if row[1] == self.name else []
        elif line.startswith("winner: "):
            self._told("win" if line == f"winner: {self.name}" else "loss")
        elif line.startswith("there is no winner"):
            self._told("draw")
        elif "idle" in line:
            self.attentive = False  # its game may have ended in that very moment
        elif line.endswith("is dead") and self.dice.random() < 0.7:
            return [b"players"]
        return []

    def noise(self):
        anyone = self.dice.choice(self.world.players).name
        return self.dice.choice([b"players", b"", b"help", f"shoot {anyone}".encode()])

    def _act(self):
        self._looks += 1
        if self._looks > 4:
            return []
        shot = f"shoot {self.dice.choice(self.world.players).name}".encode()
        return [shot, b"players"] if self.dice.random() < 0.8 else [shot]


class TournamentPlayer(Player):
    system = "tournament"
    fault_rate = 0.2
    too_long = 9000

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        #: The scores in each end file received.
        self.final_scores = []
        self._secret = self.dice.choice([{}, {"secret": "s"}])
        self._header = None

    def carrier(self):
        self._framing = self.dice.choice(["dotted", "dotted", "bare", "old"])
        if self._framing == "dotted":
            return _Files(b"\n", b".\n", rb"(?s)(.*?\n)\.\n")
        keyword = rb"^(?:GAMEFILE|TOURNAMENTFILE|ENDFILE|ERROR_LOG)\n"
        newline = b"\n" if self._framing == "bare" else b""
        return _Files(newline, b"", rb"(?ms)%b.*?(?=%b|\Z)" % (keyword, keyword))

    def greet(self):
        self._header, self._known_as, self._playing_since = None, self.name, math.inf
        framing = {"framing": "dotted"} if self._framing == "dotted" else {}
        return [encode({"name": self.name, **framing, **self._secret})]

    def hear(self, message):
        text = message.decode(errors="replace")
        keys = dict(re.findall(r"^([A-Z]+):[^\S\n]*(.*?)\s*$", text, re.MULTILINE))
        match text.partition("\n")[0]:
            case "TOURNAMENTFILE":
                self._playing_since = min(self._playing_since, trio.current_time())
                return self._begin(keys.get("NEXTPLAYERS", ""))
            case "GAMEFILE" if "TPLAYER" in keys:
                # A file is relayed as it was written, perhaps with invisible signs in the name.
                ours = self.garbled or canonical_name(keys["TPLAYER"]) == self._known_as
                self.world.trace.require(ours, f"{self.name} is sent another player's game file")
                return [] if keys.get("GAMEDONE") == "1" or not self._header else [self._file()]
            case "ENDFILE":
                scores = re.findall(r"^PLAYERSCORE: (\S+) (\d+)$", text, re.MULTILINE)
                self.final_scores.append({name: int(score) for name, score in scores})
                self._games_left = 0
            case "ERROR_LOG" if "DUPLICATE_NAME" in text:
                self._known_as = text.split()[-1]
        return []

    def noise(self):
        return self._file() if self._header else b"GAMEFILE\nFPLAYER: nobody\n"

    def is_owed_an_end(self):
        # An entrant may wait in the lobby without limit, which can use up its patience.
        return trio.current_time() - self._playing_since > PATIENCE / 2

    def _begin(self, next_players):
        colours = dict(each.rsplit(":", 1) for each in next_players.split())
        if (own := colours.pop(self._known_as, None)) is None:
            return []
        ((opponent, other),) = colours.items()
        self._header = (
            f"GAMEFILE\nFPLAYER: {self._known_as}\nFPCOLOUR: {own}\n"
            f"TPLAYER: {opponent}\nTPCOLOUR: {other}\n"
        )
        return [self._file()] if own == "W" else []

    def _file(self):
        done, score = int(self.dice.random() < 0.35), self.dice.randint(-1, 1)
        return f"{self._header}GAMEDONE: {done}\nGAMESCORE: {score}\nBOARD: x\n".encode()


class _Files(Stream):
    """The relay's framing, in which a hello and a file end in different ways."""

    def __init__(self, after_hello, after_file, pattern):
        super().__init__(after_file, pattern)
        self._after_hello = after_hello

    def wrap(self, message, dice):
        return message + (self._after_hello if message.startswith(b"{") else self._ending)


class RoomsPlayer(Player):
    system = "rooms"
    fault_rate = 0.07

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._games_left = 1
        self._token, self._due = "", None
        self._seated = self._resuming = False
        self._told_for = {}
        self._rows = self.dice.sample(range(10), 10)
        self._ships = 0

    def carrier(self):
        # A seat can be stored just before a crash and never told of, so a careful client asks.
        self._resuming = self._seated or (self.steady and self._token != "")
        query = [f"resume={self._token}"] if self._resuming else []
        query += self.dice.choice([[], ["extras=1"]])
        return WebSocket("&".join(query))

    def comes_back(self):
        if self._games_left > 0:
            return self.steady or self.dice.random() < 0.9
        return self.dice.random() < 0.2  # only to hear the result again

    def greet(self):
        return []

    def hear(self, message):
        reply = decode(message)
        action, args = reply["action"], reply["args"]
        if action == "register":
            if args["id"] == self._token:
                return []
            self._token, self._seated, self._due, self._ships = args["id"], False, None, 0
            return [] if self._resuming else self._enter()
        self.world.audit.inspect_reply(self._token, reply)
        return self._answer(action, args, reply)

    def noise(self):
        if self.dice.random() < 0.02:
            return _request("exit")
        action = self.dice.choice(["ls-rooms", "join-random", "shoot", "shoot", "place"])
        x, y = self.dice.randint(0, 10), self.dice.randint(0, 9)
        return _request(action, x=x, y=y, direction="down", name=self.name)

    def _answer(self, action, args, reply):
        match action:
            case "wait" if args:
                self._seated = True
                self.world.invitations.append(args["id"])
            case "state":
                self._seated, self._ships = True, len(args["ships"])
                self.world.trace.count(self.name, "rooms: resume")
            case "placed" | "shoot-outcome":
                self._due, self._ships = None, self._ships + (action == "placed")
            case "place" | "shoot":
                self._due = action
                return [self._move(again=False)]
            case "retry" if self._due:
                self.world.trace.require(not self.steady, f"{self.name} is refused: {reply}")
                return [self._move(again=True)]
            case "retry" if not self._seated and "already" not in reply["message"]:
                return self._enter(create=True)
            case "win" | "lose":
                self._hear_result("win" if action == "win" else "loss")
            case "aborted" if "game is aborted" in reply["message"]:
                self._hear_result("draw")
        return []

    def _hear_result(self, verdict):
        self._due = None
        if self._token not in self._told_for:
            self._told(verdict)
        first = self._told_for.setdefault(self._token, verdict)
        self.world.trace.require(first == verdict, f"{self.name} is told {first}, then {verdict}")

    def _enter(self, *, create=False):
        if self._games_left <= 0:
            return [HANG_UP]
        if create:
            kind = self.dice.choice([{}, {}, {}, {}, {"private": True}, {"bot": "random"}])
            return [_request("create-room", name=self.name, **kind)]
        if self.world.invitations and self.dice.random() < 0.5:
            return [_request("join-room", name=self.name, roomId=self.world.invitations[-1])]
        return [_request("join-random", name=self.name)]

    def _move(self, *, again):
        dice = self.dice
        if self._due == "place":
            x = dice.randrange(10) if again else self._rows[self._ships % 10]
            return _request("place", x=str(x), y=dice.randint(0, 5), direction="right")
        x, y = self.world.audit.good_shot(self._token, dice)
        return _request("shoot", x="ABCDEFGHIJ"[x], y=y)


def _request(action, **args):
    return encode({"action": action, "args": args})
