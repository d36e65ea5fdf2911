import importlib.util
import os
import socket
import sys

import pytest
import trio

from tests.processes import PATIENCE, require
from trio_arena.net.addresses import NetError
from trio_arena.net.framing import Lines
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_tcp
from trio_arena.server.context import open_context
from trio_arena.server.protocol import serve
from trio_arena.server.settings import Settings
from trio_arena.warfare.server import WarfareServer

HOST = "127.0.0.1"


@pytest.fixture
def gui():
    require(importlib.util.find_spec("_tkinter"), "this Python has no Tk")
    require(sys.platform != "linux" or os.environ.get("DISPLAY"), "no display; use xvfb-run")
    return importlib.import_module("trio_arena.warfare.window")


async def until(condition):
    with trio.fail_after(PATIENCE):
        while not condition():  # noqa: ASYNC110 - a widget has no event to wait for
            await trio.sleep(0.01)


def test_window_logs_in_plays_and_ends_disabled_with_its_text_readable(gui):
    root = gui.open_root("test")
    window = gui.Window(root)

    def shown():
        return window.text.get("1.0", "end").strip().splitlines()

    async def person():
        async with open_context(Settings()) as context, background() as nursery:
            port = await nursery.start(serve, WarfareServer(context), 0)
            async with open_tcp(HOST, port, Lines) as rival, trio.open_nursery() as windows:
                rival.send("login Żaneta".encode())
                await rival.receive()
                windows.start_soon(window.play, HOST, port)
                await until(window.field.winfo_viewable)
                window.field.insert(0, "login ahmed")
                window.field.focus_force()
                window.field.event_generate("<Return>")
                await until(lambda: "|ahmed | alive | 0 |" in shown())
                assert window.field.get() == ""
                window.field.insert(0, "shoot żaneta")
                window.button.invoke()
                await until(lambda: window.field.instate(["disabled"]))

                assert window.button.instate(["disabled"])
                window.text.insert("end", "the text is read-only")
                assert shown()[-7:] == [
                    *("Żaneta is dead", "game finished", "winner: ahmed"),
                    *("|username|status|score|", "|ahmed | alive | 1 |", "|Żaneta | dead | -1 |"),
                    "quit",
                ]
                await until(lambda: window.text.dlineinfo("end - 2 chars"))
                assert windows.child_tasks, "the window must stay open"
                root.tk.call(root.protocol("WM_DELETE_WINDOW"))

    gui.run_as_guest(root, person)


def test_window_says_when_the_connection_is_lost(gui):
    root = gui.open_root("test")
    window = gui.Window(root)

    async def person():
        (listener,) = await trio.open_tcp_listeners(0, host=HOST)
        async with listener, background() as nursery:
            nursery.start_soon(window.play, *listener.socket.getsockname())
            await (await listener.accept()).aclose()
            await until(lambda: window.button.instate(["disabled"]))
            assert window.text.get("1.0", "end").strip() == "the connection was lost"

    gui.run_as_guest(root, person)


def test_window_with_no_server_closes_with_the_error(gui):
    root = gui.open_root("test")
    with socket.socket() as unheard:
        unheard.bind((HOST, 0))
        with pytest.raises(NetError, match="cannot connect"):
            gui.run_as_guest(root, gui.Window(root).play, *unheard.getsockname())
