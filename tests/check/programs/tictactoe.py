"""A tic-tac-toe server with switches for faults and for other habits."""

import json

from serving import LOCK, ON, hang_up, lines, send, serve

LINES = [[(r, c) for c in range(3)] for r in range(3)] + [
    [(r, c) for r in range(3)] for c in range(3)
]
if "no-diagonals" not in ON:
    LINES += [[(i, i) for i in range(3)], [(i, 2 - i) for i in range(3)]]
if "no-last-column" in ON:
    del LINES[5]
PLAIN = "plain" in ON
waiting = []


class Player:
    def __init__(self, client):
        self.client, self.name = client, None
        self.other = self.board = self.mark = None
        self.to_move = False

    def tell(self, status, **fields):
        if PLAIN:
            fields = {
                key: fields[key] for key in fields.keys() & {"error_type", "message", "board"}
            }
            if status == "opponent":
                fields = {}
        if "other-signs" in ON and "board" in fields:
            fields["board"] = [
                [" OX".find(cell) or None for cell in row] for row in fields["board"]
            ]
        text = json.dumps({"status": status, **fields})
        text = text.replace("opponent", "oponnent") if "oponnent" in ON else text
        send(self.client, (text if "no-newlines" in ON else text + "\n").encode())

    def refuse(self, kind):
        self.tell("error", error_type=kind, message="no")
        if "prompts-again" in ON:
            self.prompt()

    def prompt(self):
        board = list(zip(*self.board, strict=True)) if "swapped-axes" in ON else self.board
        self.tell("play" if self.to_move else "opponent", board=board)

    def queue(self):
        self.other = None
        waiting.append(self)
        if len(waiting) == 2:
            board = [[""] * 3 for _ in range(3)]
            for player, other, mark in zip(waiting, waiting[::-1], "XO", strict=True):
                player.other, player.board, player.mark = other, board, mark
                player.to_move = mark == "X"
                player.tell("matched", mark=mark, opponent_name=other.name)
                player.prompt()
            waiting.clear()

    def handle(self, message):
        if self.name is None:
            if "my_name" in message:
                self.name = message["my_name"]
                if "no-waiting" not in ON:
                    self.tell("waiting")
                self.queue()
            else:
                if "answers-a-stranger" in ON:
                    self.refuse("INVALID_FORMAT")
                hang_up(self.client)
        elif self.other is None:
            if message.get("continue") == "y" and "no-second-game" not in ON:
                self.queue()
            else:
                hang_up(self.client)
        elif "line" not in message:
            self.refuse("INVALID_VALUES" if "wrong-error" in ON else "INVALID_FORMAT")
        elif self.to_move or "any-turn" in ON:
            self.move(message["line"] - 1, message["column"] - 1)

    def move(self, row, column):
        lowest = -1 if "takes-zero" in ON else 0
        on_board = lowest <= min(row, column) <= max(row, column) < 3
        if not on_board or (self.board[row][column] and "overwrites" not in ON):
            self.refuse("INVALID_VALUES")
            return
        self.board[row][column] = self.mark
        other = self.other
        if self.has_won() or (all(map(all, self.board)) and "draw-is-victory" in ON):
            self.end("victory", "defeat")
        elif all(map(all, self.board)) and "endless-draw" not in ON:
            self.end(*["defeat" if "draw-is-defeat" in ON else "draw"] * 2)
        else:
            self.to_move, other.to_move = False, True
            self.prompt()
            other.prompt()

    def has_won(self):
        if "full-board-is-a-draw" in ON and all(map(all, self.board)):
            return False
        for line in LINES[: 6 if self.mark == "O" and "no-diagonals-for-o" in ON else None]:
            marks = {self.board[row][column] for row, column in line}
            if marks == {self.mark}:
                return True
            if marks == {""} and line == LINES[0] and "stops-at-an-empty-line" in ON:
                return False
        return False

    def end(self, *statuses):
        for player, status in zip((self, self.other), statuses, strict=True):
            player.other = None
            if status == "draw" and "draw-hangs-up" in ON:
                hang_up(player.client)
            player.tell(
                status, **{"board" if "board-on-result" in ON else "final_board": self.board}
            )


def attend(client):
    player = Player(client)
    for line in lines(client):
        with LOCK:
            player.handle(json.loads(line) if line.startswith("{") else {})
    with LOCK:
        if player.other is not None:
            if "no-opponent-left" in ON:
                hang_up(player.other.client)
            player.other.tell("error", error_type="OPPONENT_LEFT", message="gone")
            player.other.queue()


serve(attend)
