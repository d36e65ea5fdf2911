"""Starting a server for a case, and finding out how it is told its port."""

import socket
import struct
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

import attrs
import trio

from trio_arena.check.breaches import Breach, NotStarted, on_the_way
from trio_arena.check.cases import Preparation, Prepare, Stage, Staging
from trio_arena.check.launch import Running, launch
from trio_arena.check.peer import Peer, Wrap
from trio_arena.check.ports import claim_port, is_free, take_turn_at
from trio_arena.check.subject import Subject, fill, mentions
from trio_arena.check.trial import Trial, hold_trial
from trio_arena.net.addresses import LOOPBACK, NetError, address, dial

#: The arguments that may give a server its port, each with how a report says that.
_PORT_FORMS: dict[tuple[str, ...], str] = {
    ("{port}",): "as its only argument",
    **{(flag, "{port}"): f"after `{flag}`" for flag in ("--port", "-port", "-p")},
    ("{host}", "{port}"): "after its host",
}
_POLL_SECONDS = 0.05
# A system keeps a closed connection's port from a plain `bind` for up to a minute.
_LINGERING_SECONDS = 65
_RESET_ON_CLOSE = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


class LaunchedServer:
    """The server that a case talks to: one started for it, or one that was running already."""

    def __init__(self, trial: Trial, host: str, port: int, running: Running | None) -> None:
        self.trial = trial
        self.address = address(host, port)
        #: None if it was running already, and may have other players.
        self.running = running
        self._host, self._port = host, port
        self._streams: list[trio.SocketStream] = []

    async def connect(self, name: str, wrap: Wrap) -> Peer:
        if self.running is not None and not self._streams:
            with on_the_way():
                if self.trial.subject.fixed_port:  # whoever else holds that port is not to be met
                    await _listening(self.running)
                stream = await self.running.reach(self._port)
        else:
            try:
                stream = await dial(self._host, self._port)
            except NetError as error:
                breach = Breach if self._streams else NotStarted
                raise breach("the server to accept a connection", str(error)) from None
        self._streams.append(stream)
        self.trial.remark(name, "connected")
        peer = Peer(self.trial, name)
        await peer.open(stream, wrap)
        return peer

    def _free_the_port(self) -> None:
        """Have the open connections end in a reset, which leaves the port free at once."""
        for stream in self._streams:
            with suppress(OSError):
                stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            stream.socket.close()


@asynccontextmanager
async def open_server(trial: Trial) -> AsyncIterator[LaunchedServer]:
    subject = trial.subject
    if subject.running_at is not None:
        yield LaunchedServer(trial, *subject.running_at, running=None)
        return
    with nullcontext(subject.fixed_port) if subject.fixed_port else claim_port() as port:
        if subject.fixed_port and trial.slack > 1:
            await _until_free(port)
        command = fill(subject.command, host=LOOPBACK, port=port)
        async with launch(trial, subject, command) as running:
            server = LaunchedServer(trial, LOOPBACK, port, running)
            if subject.fixed_port:
                running.hang_up = server._free_the_port
            yield server


async def _until_free(port: int) -> None:
    with trio.move_on_after(_LINGERING_SECONDS):
        while not is_free(port):  # noqa: ASYNC110
            await trio.sleep(_POLL_SECONDS)


async def _listening(running: Running) -> set[int]:
    """Wait until the program listens anywhere, and return its ports. Raises `NotStarted`."""

    async def poll() -> set[int]:
        while not (ports := running.ports()):  # noqa: ASYNC110
            await trio.sleep(_POLL_SECONDS)
        return ports

    return await running.while_starting("a server that listens on some port", poll)


@attrs.define
class _Probe:
    """One start of a server with one form of arguments, to see where it listens."""

    subject: Subject
    #: The port that it probably wants, if it is not told one.
    usual_port: int | None
    obeys: bool = False
    ports: set[int] = attrs.Factory(set)

    async def run(self, trial: Trial) -> None:
        if self.usual_port and trial.slack > 1:
            await _until_free(self.usual_port)
        with claim_port() as port:
            command = fill(self.subject.command, host=LOOPBACK, port=port)
            async with launch(trial, self.subject, command) as running:
                self.ports = await _listening(running)
        self.obeys = port in self.ports


def as_a_server(staging: Staging[Stage], *, usual_port: int) -> Prepare[Stage]:
    """The preparation for a server. If its command has no `{port}`, the usual forms are tried."""

    async def prepare(subject: Subject) -> Preparation[Stage]:
        if subject.running_at or mentions(subject.command, "port"):
            return Preparation(staging, subject)
        async with take_turn_at(usual_port):
            for form in (*_PORT_FORMS, ()):
                told = attrs.evolve(subject, command=subject.command + form)
                probe = _Probe(told, None if form else usual_port)
                trial = await hold_trial(subject, probe.run)
                if probe.obeys:
                    note = f"It takes its port {_PORT_FORMS[form]}."
                    return Preparation(staging, probe.subject, (note,))
                if trial.timed_out or trial.hopeless:
                    break
        trial.confirm_start()
        port = usual_port if usual_port in probe.ports else min(probe.ports, default=usual_port)
        note = f"It always listens on port {port}, so its cases ran one at a time."
        return Preparation(staging, attrs.evolve(subject, fixed_port=port), (note,))

    return prepare
