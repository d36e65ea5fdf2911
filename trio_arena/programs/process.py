"""Outside programs, each in a process group of its own that ends on every way out.

This keeps accidents in bounds. It is no security sandbox: a program has all of the user's rights.
"""

import logging
import os
import re
import secrets
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import trio

from trio_arena.net.limits import KIB
from trio_arena.net.tasks import background
from trio_arena.text import excerpt, printable

logger = logging.getLogger(__name__)

_LOG_BYTES = 16 * KIB
# A child can keep a pipe open after its parent has gone, so the end of one is never awaited long.
_LAST_WORDS_SECONDS = 0.25
_STRAY_SECONDS = 5
# Leads the group, and kills it and the strays when its stdin closes. The system closes that however
# we die, even by `kill -9`. While it lives, the group's id cannot pass to a stranger either.
_GUARD = """
trap '' HUP INT TERM
read _
for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
    pid=${file#/proc/}
    kill -s KILL "${pid%/*}"
done
kill -s KILL 0
"""
# Every descendant inherits this variable, so one that has left the group can still be found.
_MARK = "TRIO_ARENA_PROGRAM"
_PEAK_MEMORY = re.compile(rb"VmHWM:\s*(\d+) kB")


class CannotStart(OSError):
    """The program could not be started. The message is one line for the user."""


class Log:
    """The end of what a program has written, however much that was."""

    def __init__(self) -> None:
        #: How many bytes were written in all.
        self.total = 0
        self._kept = b""

    def add(self, data: bytes) -> None:
        self.total += len(data)
        self._kept = (self._kept + data)[-_LOG_BYTES:]

    def tail(self, count: int = 10) -> list[str]:
        """The last lines that are not blank, each short and safe in a terminal."""
        lines = [line.expandtabs(4) for line in self._kept.splitlines() if line.strip()]
        return [excerpt(line) for line in lines[-count:]]


class Program:
    """Made by `open_program`. `process` has the pipes, the id and the exit code."""

    def __init__(self, process: trio.Process, group: int) -> None:
        self.process = process
        self.log = Log()
        self._group = group
        self._drained = trio.Event()

    async def wait(self) -> int:
        """Return the exit code once the program has ended, and its last words are in the log."""
        code = await self.process.wait()
        with trio.move_on_after(_LAST_WORDS_SECONDS):
            await self._drained.wait()
        return code

    def describe_exit(self) -> str:
        """Say how a program that has ended did so, as in "exited with code 1"."""
        code = self.process.returncode
        assert code is not None
        if code >= 0:
            return f"exited with code {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def peak_memory(self) -> int:
        """The most bytes that each living process of the group has held, summed. Linux only."""
        if sys.platform != "linux":
            return 0
        total = 0
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with suppress(OSError):  # it has just ended
                if pid != self._group and os.getpgid(pid) in (self._group, self.process.pid):
                    found = _PEAK_MEMORY.search(Path(f"/proc/{pid}/status").read_bytes())
                    total += int(found[1]) * KIB if found else 0
        return total

    def has_unread_input(self) -> bool:
        """Whether anything sent to the program is still in the pipe. Linux only."""
        if sys.platform != "linux" or not isinstance(self.process.stdin, trio.lowlevel.FdStream):
            return False
        import fcntl
        import termios

        return any(fcntl.ioctl(self.process.stdin, termios.FIONREAD, bytes(4)))

    def signal(self, number: int) -> None:
        """Send a signal to the whole group. Windows has no groups, and ends the one process."""
        if sys.platform == "win32":
            self.process.kill()
            return
        # Some programs, such as `timeout`, move to a new group that they lead.
        own = [self.process.pid] if self.process.returncode is None else []
        for group in (self._group, *own):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)

    async def _drain(self, stream: trio.abc.ReceiveStream) -> None:
        with suppress(trio.ClosedResourceError):
            async for data in stream:
                self.log.add(bytes(data))
                if logger.isEnabledFor(logging.DEBUG):
                    for line in data.splitlines():
                        logger.debug("[%d] %s", self.process.pid, excerpt(bytes(line)))
        self._drained.set()

    async def _end(self, grace_seconds: float) -> None:
        with trio.CancelScope(shield=True):
            if grace_seconds and self.process.returncode is None:
                self.signal(signal.SIGTERM)
                with trio.move_on_after(grace_seconds):
                    await self.process.wait()
            self.signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            await _reap(self.process)


@asynccontextmanager
async def open_program(
    command: Sequence[str],
    *,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    log_stdout: bool = False,
    grace_seconds: float = 0,
) -> AsyncIterator[Program]:
    """Run `command` for the length of the block, or raise `CannotStart`.

    Its stdin and stdout are pipes for the caller to use. Its stderr is drained into the log, and
    with `log_stdout` its stdout is too. Leaving the block kills the program and all that it has
    started, after a SIGTERM and `grace_seconds` if any are given.
    """
    async with AsyncExitStack() as stack:
        mark = secrets.token_hex(8)
        marked = {**(os.environ if env is None else env), _MARK: mark}
        options: dict[str, Any] = {"cwd": cwd, "env": marked}
        group = 0
        if sys.platform != "win32":
            guard = await _start_guard(mark)
            stack.push_async_callback(_reap, guard)
            group = options["process_group"] = guard.pid
        nursery = await stack.enter_async_context(background())
        stderr = subprocess.STDOUT if log_stdout else subprocess.PIPE
        process = await _start(command, subprocess.PIPE, stderr, **options)
        program = Program(process, group)
        stack.push_async_callback(_end_strays, mark)
        stack.push_async_callback(program._end, grace_seconds)
        logged = process.stdout if log_stdout else process.stderr
        assert logged is not None
        nursery.start_soon(program._drain, logged)
        yield program


async def _start_guard(mark: str) -> trio.Process:
    command = ("/bin/sh", "-c", _GUARD, "guard", f"{_MARK}={mark}")
    # If we are a program ourselves, our own mark would get the guard killed before it has acted.
    env = {name: value for name, value in os.environ.items() if name != _MARK}
    return await _start(command, subprocess.DEVNULL, subprocess.DEVNULL, process_group=0, env=env)


async def _start(command: Sequence[str], stdout: int, stderr: int, **options: Any) -> trio.Process:
    if not command:
        raise CannotStart("the command is empty")
    try:
        return await trio.lowlevel.open_process(
            list(command), stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, **options
        )
    except (OSError, ValueError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).lower()
        raise CannotStart(printable(f"cannot start {command[0]!r}: {cause}")) from None


async def _reap(process: trio.Process) -> None:
    with trio.CancelScope(shield=True):
        process.kill()
        await process.wait()
        for pipe in (process.stdin, process.stdout, process.stderr):
            if pipe is not None:
                await pipe.aclose()


async def _end_strays(mark: str) -> None:
    """Kill the descendants that have left the group, as a daemon does. Linux only."""
    if sys.platform == "linux":
        variable = f"{_MARK}={mark}".encode()
        with trio.move_on_after(_STRAY_SECONDS, shield=True):
            while await trio.to_thread.run_sync(_kill_marked, variable):  # noqa: ASYNC110
                await trio.sleep(0.01)


def _kill_marked(variable: bytes) -> bool:
    found = False
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb", buffering=0) as environment:
            if variable in environment.read():
                os.kill(int(pid), signal.SIGKILL)
                found = True
    return found
