import json
import socket
from concurrent.futures import ThreadPoolExecutor

from tests.processes import PATIENCE
from tests.tictactoe.players import DRAW, O_WINS, X_WINS

MODULE = "trio_arena.tictactoe"


class OldClient:
    """Parses each recv(1024) as one JSON value, sends no newlines, and knows no `draw` status."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.send({"my_name": "old"})
        assert self.receive() == {"status": "waiting"}

    def send(self, message):
        self.socket.sendall(json.dumps(message).encode())

    def receive(self):
        return json.loads(self.socket.recv(1024))

    def play(self, cells, leave_after=None):
        """Follow the script `cells`, and return the message that ends the game."""
        assert self.receive()["status"] == "matched"
        while (reply := self.receive())["status"] in ("play", "opponent"):
            made = sum(map(bool, sum(reply["board"], [])))  # noqa: RUF017
            if made == leave_after:
                return self.socket.close()
            if reply["status"] == "play":
                self.send({"line": str(cells[made][0]), "column": str(cells[made][1])})
        if reply["status"] != "error":
            self.send({"continue": "y"})
        return reply


def test_a_client_that_parses_each_recv_finishes_fifty_games(processes):
    server = processes.start(MODULE, "--port", 0, "--no-store")
    scripts = [(X_WINS, O_WINS, DRAW)[number % 3] for number in range(54)]
    leavings = {10: 1, 20: 2, 30: 3, 40: 4}

    def opponents():
        opponent = None
        for number, cells in enumerate(scripts):
            opponent = opponent or OldClient(server.port)
            if opponent.play(cells, leavings.get(number)) is None:
                opponent = None
        opponent.socket.close()

    client = OldClient(server.port)
    with client.socket, ThreadPoolExecutor() as pool:
        others = pool.submit(opponents)
        endings = [client.play(cells) for cells in scripts]
        others.result()
    for number, (cells, ending) in enumerate(zip(scripts, endings, strict=True)):
        if number in leavings:
            assert ending["error_type"] == "OPPONENT_LEFT"
        else:
            assert ending["status"] in ("victory", "defeat")
            assert ending.get("draw", False) == (cells is DRAW)
            assert str(ending["board"]).count("X") == len(cells[::2])
    assert server.stop() == 0


def test_a_person_and_bots_play_through_the_commands(processes):
    server = processes.start(MODULE, "serve", "--port", 0)
    address = ("--port", server.port)
    bot = processes.start(MODULE, "bot", *address, "--games", 3, "--against", "best")
    every_cell = "".join(f"{line} {column}\n" for line in "123" for column in "123")
    typed = f"\nann\n{every_cell}n\n"
    person = processes.run(MODULE, "client", *address, "--against", "best", typed=typed)
    assert person.code == 0
    for shown in ("a name is 1 to 32", "You are X, against best (bot).", "You lose.", "Play again"):
        assert shown in person.stdout
    assert (bot.wait(), bot.stdout) == (0, "draw against best (bot)\n" * 3)
    assert server.stop() == 0
    assert "starts: ann against best (bot)" in server.stderr


def test_the_demo_plays_a_whole_game(processes):
    demo = processes.run("trio_arena", "demo", "tictactoe", "--seed", 1)
    assert demo.code == 0
    assert "---+---+---" in demo.stdout
    assert demo.stdout.splitlines()[-1] in ("best (X) wins", "a draw")
