"""Starting the program under check, reaching it, and ending it."""

import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import psutil
import trio

from trio_arena.check import diagnosis
from trio_arena.check.breaches import Blocked, Breach, NotStarted, breach_of
from trio_arena.check.peer import Silence
from trio_arena.check.subject import Subject
from trio_arena.check.trial import Trial, stretch
from trio_arena.net.addresses import LOOPBACK, NetError, dial
from trio_arena.net.limits import MIB
from trio_arena.net.tasks import background
from trio_arena.programs.bubblewrap import Sandbox
from trio_arena.programs.commands import join_command
from trio_arena.programs.logs import GameLog
from trio_arena.programs.process import CannotStart, Program, java_options, open_program
from trio_arena.programs.working_copies import copy_folder, in_sandboxed_copy
from trio_arena.text import excerpt, printable

T = TypeVar("T")

_KEPT_BYTES = MIB
_FLOOD_PAUSE_SECONDS = 0.05
_REDIAL_SECONDS = 0.03
_LAST_WORDS_SECONDS = 0.25
_STDOUT_LINES = 12
_MEMORY_MB = 1024
_MEMORY_LOOK_SECONDS = 0.5
_PROCESSES = 256
_LARGEST_FILE_MB = 16
# As in a terminal, so that what it has printed is not lost when it is ended.
_ENVIRONMENT = {"PYTHONUNBUFFERED": "1"}


class Running:
    """A program that has been started. Its stdout is read all the time, so it never blocks."""

    def __init__(self, trial: Trial, subject: Subject, program: Program, log: GameLog) -> None:
        self.program = program
        #: What the program prints when it leaves on purpose, whatever its exit code.
        self.farewell = ""
        #: Closes the checker's connections to it. That waits until its last words have been read,
        #: so that hanging up cannot be what crashed it.
        self.hang_up: Callable[[], None] = lambda: None
        self._trial = trial
        self._subject = subject
        self._log = log
        self._over_memory = False
        #: What `crash` was when the checker hung up.
        self._crash_before_hang_up: str | None = None
        self._stdout = bytearray()
        self._stdout_ended = trio.Event()

    @property
    def exited(self) -> bool:
        return self.program.process.returncode is not None

    @property
    def stdout(self) -> str:
        return self._stdout.decode(errors="replace")

    @property
    def stderr(self) -> list[str]:
        """The beginning and the end of it, as lines that are safe in a terminal."""
        lines = "".join(part.text for part in self._log.take()).splitlines()
        return [excerpt(line.expandtabs(4).encode()) for line in lines if line.strip()]

    @property
    def crash(self) -> str:
        """How the program or one of its threads broke down before we hung up, or "" if none did."""
        if self._crash_before_hang_up is not None:
            return self._crash_before_hang_up
        if self._over_memory:
            return f"it used over {_MEMORY_MB} MB of memory"
        if exception := diagnosis.uncaught_exception(self.stderr):
            return exception
        if self.program.process.returncode and not self._gave_up:
            return f"it {self.program.describe_exit()}"
        return ""

    @property
    def _gave_up(self) -> bool:
        return bool(self.farewell) and self.farewell in "".join([self.stdout, *self.stderr])

    def ports(self) -> set[int]:
        """The TCP ports on which the program and its children listen."""
        ports = set()
        with suppress(psutil.Error):
            parent = psutil.Process(self.program.process.pid)
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.Error):
                    sockets = process.net_connections("tcp")
                    ports |= {s.laddr.port for s in sockets if s.status == psutil.CONN_LISTEN}
        return ports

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

    async def before_hang_up(self, seconds: float) -> None:
        """Give the program time to end by itself. Any later crash may be the checker's doing."""
        await self.wait(seconds * stretch())
        self._crash_before_hang_up = self.crash

    def record_stdout(self, count: int) -> None:
        """Put the last lines of stdout in the transcript."""
        for line in self._stdout.splitlines()[-count:]:
            self._trial.record("stdout", "<", excerpt(bytes(line)))

    async def while_starting(self, expected: str, connect: Callable[[], Awaitable[T]]) -> T:
        """Wait for `connect` while the program starts, or raise `NotStarted`."""
        seconds = self._subject.start_seconds * stretch()
        async with background() as nursery:
            nursery.start_soon(self._cancel_at_exit, nursery.cancel_scope)
            with trio.move_on_after(seconds):
                return await connect()
        came = f"none in {seconds:.0f} s"
        if self.exited:
            came = f"none, and the program {self.program.describe_exit()}"
            if diagnosis.port_was_taken([*self.stderr, *self.stdout.splitlines()]):
                self._trial.doubt()
            elif not self._subject.fixed_port and not self._gave_up:
                self._trial.certain = True
        raise NotStarted(expected, came)

    async def reach(self, port: int) -> trio.SocketStream:
        """Connect as soon as the program listens. There is no probe: it may accept only once."""
        return await self.while_starting(f"a server on port {port}", partial(_redial, port))

    async def _cancel_at_exit(self, scope: trio.CancelScope) -> None:
        if await self.program.wait() == 0:
            # A script may have left the server starting in the background.
            with trio.move_on_after(self._subject.start_seconds * stretch()):
                await self._stdout_ended.wait()
        await trio.sleep(_LAST_WORDS_SECONDS)
        scope.cancel()

    async def _watch_memory(self) -> None:
        while not self._over_memory:
            await trio.sleep(_MEMORY_LOOK_SECONDS)
            self.program.tree.refresh()
            self._over_memory = self.program.is_over_memory(_MEMORY_MB * MIB)
        self.program.kill()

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

    async def _explain(self, breach: Breach) -> None:
        """Add the program's last words to the transcript, and what they show to `breach`."""
        await self.wait(_LAST_WORDS_SECONDS * stretch())
        started, crash = not isinstance(breach, NotStarted), self.crash
        silent = isinstance(breach, Silence) or not started
        self._trial.timed_out = silent and not self.exited
        if silent:
            self.record_stdout(_STDOUT_LINES)
        for line in diagnosis.telling_lines(self.stderr):
            self._trial.record("stderr", "<", line)
        if self.exited:
            self._trial.remark("", f"the program {self.program.describe_exit()}")
        if started or diagnosis.uncaught_exception(self.stderr):
            breach.amend(crash=crash)
        if not breach.finding.hint and (silent or crash):
            symptoms = diagnosis.Symptoms(
                stdout=self.stdout[-_KEPT_BYTES // 100 :],
                stderr=self.stderr,
                exit_code=self.program.exit_code,
                crashed=bool(crash),
                connected=started,
                spoke=self._trial.heard_anything,
                ports=set() if started else self.ports(),
            )
            breach.amend(hint=diagnosis.likely_cause(symptoms))


async def _redial(port: int) -> trio.SocketStream:
    while True:
        with suppress(NetError):
            return await dial(LOOPBACK, port)
        await trio.sleep(_REDIAL_SECONDS)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="trio-arena-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _sandbox(subject: Subject, file: Path | None) -> Sandbox:
    assert subject.copy is not None
    if file is not None:
        file.chmod(0o666)  # in the sandbox it may be another user
    return Sandbox(
        readable=(subject.copy,),
        writable=file,
        env={**_ENVIRONMENT, **java_options(_MEMORY_MB), "TRIO_ARENA_DATA": "/tmp/data"},
        memory_mb=_MEMORY_MB,
        processes=_PROCESSES,
        file_mb=_LARGEST_FILE_MB,
        shared_loopback=True,
    )


@asynccontextmanager
async def launch(
    trial: Trial, subject: Subject, command: Sequence[str], file: Path | None = None
) -> AsyncIterator[Running]:
    """Run `command` for the length of the block. If that goes badly, record its last words.

    A sandbox lets it read and write the one `file`.
    """
    trial.record("", "$", printable(join_command(command)))
    if subject.directory is not None and not await trio.Path(subject.directory).is_dir():
        raise NotStarted(printable(f"the folder {subject.directory}"), "no such folder")
    async with AsyncExitStack() as stack:
        # Our own servers store games, and must neither find old ones nor leave these behind.
        data = stack.enter_context(scratch_folder())
        log = GameLog(Path(command[0]).name)
        cwd = subject.directory
        if subject.copy and subject.sandbox:
            command = in_sandboxed_copy(command, subject.copy, small=subject.is_small)
        elif subject.copy and subject.is_small and cwd:
            own = stack.enter_context(scratch_folder()) / "work"
            await copy_folder(subject.copy, own)
            cwd = own / cwd.relative_to(subject.copy)
        opening = open_program(
            command,
            cwd=cwd,
            env={**os.environ, **_ENVIRONMENT, "TRIO_ARENA_DATA": str(data)},
            sandbox=_sandbox(subject, file) if subject.sandbox else None,
            on_log=log.add,
        )
        try:
            program = await stack.enter_async_context(opening)
        except CannotStart as error:
            raise NotStarted("a command that can be run", str(error)) from None
        running = Running(trial, subject, program, log)
        nursery = await stack.enter_async_context(background())
        nursery.start_soon(running._read_stdout)
        if subject.sandbox:
            nursery.start_soon(running._watch_memory)
        try:
            yield running
        except (Breach, Blocked) as ending:
            await running._explain(breach_of(ending))
            raise
        finally:
            running.hang_up()
