"""Starting the program under check, reaching it, and ending it."""

import os
import shlex
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path

import trio

from trio_arena.check.breaches import Blocked, Breach, NotStarted, on_the_way
from trio_arena.check.peer import Peer, Wrap
from trio_arena.check.ports import claim_port
from trio_arena.check.subject import Subject, fill
from trio_arena.check.trial import Trial, stretch
from trio_arena.net.addresses import LOOPBACK, NetError, address, dial
from trio_arena.net.limits import MIB
from trio_arena.net.tasks import background
from trio_arena.programs.process import CannotStart, Program, open_program
from trio_arena.text import excerpt, printable

_KEPT_BYTES = MIB
_FLOOD_PAUSE_SECONDS = 0.05
_REDIAL_SECONDS = 0.03
_LAST_WORDS_SECONDS = 0.25
_STDERR_LINES = 12


class Running:
    """A program that has been started. Its stdout is read all the time, so it never blocks."""

    def __init__(self, trial: Trial, subject: Subject, program: Program) -> None:
        self.program = program
        self._trial = trial
        self._subject = subject
        self._stdout = bytearray()
        self._stdout_ended = trio.Event()

    @property
    def exited(self) -> bool:
        return self.program.process.returncode is not None

    @property
    def stdout(self) -> str:
        return self._stdout.decode(errors="replace")

    async def type(self, line: str) -> None:
        self._trial.record("stdin", ">", line)
        stdin = self.program.process.stdin
        assert stdin is not None
        with trio.move_on_after(self._trial.patience), suppress(trio.BrokenResourceError):
            await stdin.send_all(f"{line}\n".encode())

    async def wait(self, seconds: float) -> None:
        """Wait until the program has ended and all that it printed is read, or for `seconds`."""
        with trio.move_on_after(seconds):
            await self.program.wait()
        if self.exited:
            with trio.move_on_after(_LAST_WORDS_SECONDS * stretch()):
                await self._stdout_ended.wait()

    def record_stdout(self, count: int) -> None:
        """Put the last lines of stdout in the transcript."""
        for line in self._stdout.splitlines()[-count:]:
            self._trial.record("stdout", "<", excerpt(bytes(line)))

    async def first_connection(
        self, expected: str, connect: Callable[[], Awaitable[trio.SocketStream]]
    ) -> trio.SocketStream:
        """Wait for `connect` while the program starts, or raise `NotStarted`."""
        seconds = self._subject.start_seconds * stretch()
        async with background() as nursery:
            nursery.start_soon(self._cancel_at_exit, nursery.cancel_scope)
            with trio.move_on_after(seconds):
                return await connect()
        came = f"none in {seconds:.0f} s"
        if self.exited:
            came = f"none, and the program {self.program.describe_exit()}"
            self._trial.doubt()  # something else may have taken the port
        if not self._subject.mentions("port"):
            came += " (the command has no {port})"
        raise NotStarted(expected, came)

    async def reach(self, port: int) -> trio.SocketStream:
        """Connect as soon as the program listens. There is no probe: it may accept only once."""
        return await self.first_connection(f"a server on port {port}", partial(_redial, port))

    async def _cancel_at_exit(self, scope: trio.CancelScope) -> None:
        if await self.program.wait() == 0:
            # A script may have left the server starting in the background.
            with trio.move_on_after(self._subject.start_seconds * stretch()):
                await self._stdout_ended.wait()
        await trio.sleep(_LAST_WORDS_SECONDS)
        scope.cancel()

    async def _read_stdout(self) -> None:
        stdout = self.program.process.stdout
        assert stdout is not None
        with suppress(trio.ClosedResourceError):
            async for data in stdout:
                self._stdout += data
                if len(self._stdout) > 2 * _KEPT_BYTES:
                    del self._stdout[_KEPT_BYTES : -_KEPT_BYTES // 2]
                    await trio.sleep(_FLOOD_PAUSE_SECONDS)
        self._stdout_ended.set()

    async def _record_last_words(self, *, started: bool) -> None:
        await self.wait(_LAST_WORDS_SECONDS)
        last_words = self.program.log.tail(_STDERR_LINES)
        for line in last_words:
            self._trial.record("stderr", "<", line)
        if not started and not last_words:
            self.record_stdout(_STDERR_LINES)
        if self.exited:
            self._trial.remark("", f"the program {self.program.describe_exit()}")


async def _redial(port: int) -> trio.SocketStream:
    while True:
        with suppress(NetError):
            return await dial(LOOPBACK, port)
        await trio.sleep(_REDIAL_SECONDS)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="trio-arena-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@asynccontextmanager
async def launch(trial: Trial, subject: Subject, command: Sequence[str]) -> AsyncIterator[Running]:
    """Run `command` for the length of the block. If that goes badly, record its last words."""
    trial.record("", "$", printable(shlex.join(command)))
    if subject.directory is not None and not await trio.Path(subject.directory).is_dir():
        raise NotStarted(printable(f"the folder {subject.directory}"), "no such folder")
    async with AsyncExitStack() as stack:
        # Our own servers store games, and must neither find old ones nor leave these behind.
        data = stack.enter_context(scratch_folder())
        environment = {**os.environ, "TRIO_ARENA_DATA": str(data)}
        try:
            program = await stack.enter_async_context(
                open_program(command, cwd=subject.directory, env=environment)
            )
        except CannotStart as error:
            raise NotStarted("a command that can be run", str(error)) from None
        running = Running(trial, subject, program)
        nursery = await stack.enter_async_context(background())
        nursery.start_soon(running._read_stdout)
        try:
            yield running
        except (Breach, Blocked) as ending:
            breach = ending.breach if isinstance(ending, Blocked) else ending
            await running._record_last_words(started=not isinstance(breach, NotStarted))
            raise


class LaunchedServer:
    """The server that a case talks to: one started for it, or one that was running already."""

    def __init__(self, trial: Trial, host: str, port: int, running: Running | None) -> None:
        self.trial = trial
        self.address = address(host, port)
        #: None if it was running already, and may have other players.
        self.running = running
        self._host, self._port = host, port
        self._reached = False

    async def connect(self, name: str, wrap: Wrap) -> Peer:
        if self.running is not None and not self._reached:
            with on_the_way():
                stream = await self.running.reach(self._port)
        else:
            try:
                stream = await dial(self._host, self._port)
            except NetError as error:
                breach = Breach if self._reached else NotStarted
                raise breach("the server to accept a connection", str(error)) from None
        self._reached = True
        self.trial.remark(name, "connected")
        peer = Peer(self.trial, name)
        await peer.open(stream, wrap)
        return peer


@asynccontextmanager
async def open_server(trial: Trial) -> AsyncIterator[LaunchedServer]:
    subject = trial.subject
    if subject.running_at is not None:
        yield LaunchedServer(trial, *subject.running_at, running=None)
        return
    with claim_port() as port:
        command = fill(subject.command, host=LOOPBACK, port=port)
        async with launch(trial, subject, command) as running:
            yield LaunchedServer(trial, LOOPBACK, port, running)
