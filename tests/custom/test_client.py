"""The console client, against the real server in virtual time."""

from contextlib import asynccontextmanager

import attrs
import pytest
import trio

from tests.memory import memory_context, serve_in_memory
from trio_arena import Game, Result
from trio_arena.console.prompts import Prompter, Quit
from trio_arena.custom import client, wire
from trio_arena.custom.server import CustomServer
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp, wrap_stream


@attrs.frozen
class Say:
    word: str


@attrs.frozen
class Said:
    words: tuple[str, ...]


class Words(Game[Say, Said]):
    name = "words"
    action_type = Say
    view_type = Said
    words = ()

    def play(self, seat, action):
        self.words += (action.word,)
        self.turn = 1 - seat
        if len(self.words) == 2:
            self.result = Result(None)

    def view(self, seat):
        return Said(self.words)

    def legal_actions(self, view):
        return [Say("bxc3"), Say("Bxc3"), Say("Nf3")]


@asynccontextmanager
async def open_consoles(capsys):
    """Yields a function that opens a console, and returns a function that types into it."""

    async def play(lines):
        async with wrap_stream(listener.connect(), Lines) as connection:
            connection.send(wire.encode_hello(wire.Hello(games=1)))
            try:
                await client.play(connection, Words(), Prompter(lines, interactive=True))
            except Quit:
                print("(quit)")

    async def open_console():
        keys, lines = trio.open_memory_channel(9)

        async def type_line(line):
            capsys.readouterr()
            keys.send_nowait(line)
            await trio.sleep(1)
            return capsys.readouterr().out

        nursery.start_soon(play, lines)
        await trio.sleep(1)
        return type_line

    async with memory_context() as context, background() as nursery:
        listener = serve_in_memory(nursery, context, CustomServer(context, Words), over_tcp(Lines))
        yield open_console


async def test_quit_leaves_while_waiting_for_an_opponent(autojump_clock, capsys):
    async with open_consoles(capsys) as open_console:
        alone = await open_console()
        assert await alone("quit") == "(quit)\n"


async def test_move_typed_out_of_turn_is_not_kept_for_later(autojump_clock, capsys):
    async with open_consoles(capsys) as open_console:
        first, second = await open_console(), await open_console()
        assert "not your turn" in await second("Nf3")
        assert (await first("Nf3")).endswith('["Nf3"]}\nYour move (word)> ')


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("bxc3", '["bxc3"]'),
        ("Bxc3", '["Bxc3"]'),
        ("nF3", '["Nf3"]'),
        ("BXC3", "Choose from: bxc3, Bxc3, Nf3"),
    ],
)
async def test_letter_case_counts_only_where_it_tells_moves_apart(
    autojump_clock, capsys, typed, shown
):
    async with open_consoles(capsys) as open_console:
        first, _ = await open_console(), await open_console()
        assert shown in await first(typed)
