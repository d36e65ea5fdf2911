"""Entrants who play random tic-tac-toe through the relay, one tournament after another."""

import math
from collections.abc import Mapping

import attrs
import trio

from trio_arena.games.tictactoe.rules import EMPTY_BOARD, MARKS, Board, free_cells, has_won, marked
from trio_arena.load.meter import REPLY_SECONDS, WrongReply, expect
from trio_arena.load.run import LoadGroup
from trio_arena.net.connection import Connection
from trio_arena.net.tcp import wrap_stream
from trio_arena.tournament import wire
from trio_arena.tournament.bot import read_board, write_board
from trio_arena.tournament.framing import Dotted

#: Whether everybody joins one game or tournament.
ONE_GROUP = True


async def drive(table: LoadGroup) -> None:
    while True:  # the last is played out, since the server starts no other until then
        await _Field(table).play()
        await table.meter.rest_if_over()


class _Field:
    def __init__(self, table: LoadGroup) -> None:
        self._table = table
        #: By receiver, the file that is on its way and when it was due.
        self._in_flight: dict[str, tuple[wire.GameFile, float | None]] = {}
        self._patience = trio.CancelScope()
        self._waiting_for_slots = 0
        self._began = False
        tag = f"{table.rng.getrandbits(24):x}"
        self._names = [f"load-{tag}-{number}" for number in range(table.players)]

    async def play(self) -> None:
        with self._patience:
            async with trio.open_nursery() as nursery:
                for name in self._names:
                    await nursery.start(self._enter, name)
                self._table.seated()
                self._renew_patience()
            return
        if self._began:
            raise trio.TooSlowError
        raise WrongReply(f"no game began; the server must start with {len(self._names)} players")

    def _renew_patience(self) -> None:
        """While one entrant holds a move back, the relay may have nothing to say to any."""
        seconds = math.inf if self._waiting_for_slots else REPLY_SECONDS
        self._patience.deadline = trio.current_time() + seconds

    async def _enter(self, name: str, task_status: trio.TaskStatus[None]) -> None:
        stream = await self._table.dial()
        await stream.send_all(bytes(wire.Hello(name)) + b"\n")
        async with wrap_stream(stream, Dotted) as player:
            task_status.started()
            while True:
                data = await player.receive()
                self._began = True
                self._renew_patience()
                match wire.parse_file(data):
                    case wire.TournamentFile() as file if file.white == name:
                        await self._move(player, file.opening(""), EMPTY_BOARD)
                    case wire.GameFile() as file:
                        self._check_arrival(name, file)
                        if not file.done:
                            await self._move(player, file.reply(""), read_board(file.data))
                    case wire.EndFile(scores):
                        return self._check_scores(scores)
                    case wire.ErrorFile(code):
                        raise WrongReply(f"the relay answered {code}")

    async def _move(self, player: Connection, blank: wire.GameFile, board: Board) -> None:
        mark = MARKS[wire.COLOURS.index(blank.sender_colour)]
        board = marked(board, self._table.rng.choice(free_cells(board)), mark)
        won = has_won(board, mark)
        done = won or not free_cells(board)
        file = attrs.evolve(blank, data=write_board(board), done=done, score=int(won))
        self._waiting_for_slots += 1
        self._renew_patience()
        self._in_flight[file.receiver] = (file, await self._table.meter.next_slot())
        self._waiting_for_slots -= 1
        self._renew_patience()
        player.send(bytes(file))

    def _check_arrival(self, name: str, file: wire.GameFile) -> None:
        sent, due = self._in_flight.pop(name, (None, None))
        expect(file, sent, "the relayed file")
        if due is not None:
            self._table.meter.moved(due)
            self._table.meter.games += file.done

    def _check_scores(self, scores: Mapping[str, int]) -> None:
        """Points and byes are the host's choice, so check only what holds for any of them."""
        expect(list(scores.values()), sorted(scores.values()), "the order of the scores")
        expect(set(self._names) - set(scores), set(), "players missing from the end file")
