"""Outside programs, each in a process group of its own that ends on every way out.

This keeps accidents in bounds. Without a `Sandbox`, a program has all of the user's rights.
"""

import errno
import os
import re
import secrets
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
import trio

from trio_arena.failures import HostFault
from trio_arena.net.limits import KIB, MIB
from trio_arena.net.tasks import background
from trio_arena.programs.bubblewrap import Confined, Sandbox, confine, search_path
from trio_arena.programs.commands import find_program, is_inside
from trio_arena.programs.control_group import memory_kills
from trio_arena.programs.faults import BadProgram
from trio_arena.programs.hints import hint_for_start, with_hint
from trio_arena.programs.logs import Echo, Log
from trio_arena.programs.process_tree import ProcessTree
from trio_arena.programs.windows_job import CREATE_SUSPENDED, job_around
from trio_arena.text import printable

# A child can keep a pipe open after its parent has gone, so the end of one is never awaited long.
_LAST_WORDS_SECONDS = 0.25
_STRAY_SECONDS = 5
_PIPE_BYTES = 64 * KIB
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
_JAVA_NOTICE = re.compile(rb"^Picked up JAVA_TOOL_OPTIONS: -XX:-UsePerfData .*\n", re.MULTILINE)
# bubblewrap, like a shell, reports the signal that ended a program as this much more.
_SIGNAL_CODES = 128
_KILLED = -9
_EXHAUSTED = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.ENOSPC)


class CannotStart(BadProgram):
    """The program could not be started. The message is one line for the user."""


def java_options(memory_mb: int) -> dict[str, str]:
    """Variables that have Java size its heap by our limit. By itself it goes by the machine."""
    if not 0 < memory_mb * MIB < psutil.virtual_memory().total:
        return {}
    return {"JAVA_TOOL_OPTIONS": f"-XX:-UsePerfData -Xmx{max(memory_mb * 7 // 10, 8)}m"}


class Program:
    """Made by `open_program`. `process` has the pipes and the id."""

    def __init__(
        self,
        process: trio.Process,
        group: int,
        tree: ProcessTree,
        confined: Confined | None,
        on_log: Callable[[bytes], None],
        log_without: bytes,
    ) -> None:
        self.process = process
        self.tree = tree
        self.log = Log()
        self._group = group
        self._confined = confined
        self._on_log = on_log
        self._log_without = log_without
        self._drained = trio.Event()
        self._killed = False
        self._earlier_memory_kills = memory_kills()

    @property
    def exit_code(self) -> int | None:
        """None while it runs, and negative if a signal ended it."""
        code = self.process.returncode
        if code is not None and self._confined and _SIGNAL_CODES < code < _SIGNAL_CODES + 32:
            return _SIGNAL_CODES - code
        return code

    async def wait(self) -> int:
        """Return the exit code once the program has ended, and its last words are in the log.

        Raises `HostFault` if the sandbox itself was killed, which nothing inside it can do, or if
        the program was killed because the machine ran out of memory.
        """
        code = await self.process.wait()
        if code < 0 and self._confined and not (self._killed or self._ran_out_of_memory()):
            raise HostFault(f"a sandbox {self.describe_exit()}, from outside it")
        if self._was_killed_for_memory():
            cure = "close other programs, or lower --jobs"
            raise HostFault(f"this machine ran out of memory and ended a program; {cure}")
        with trio.move_on_after(_LAST_WORDS_SECONDS):
            await self._drained.wait()
        assert self.exit_code is not None
        return self.exit_code

    def describe_exit(self) -> str:
        """Say how a program that has ended did so, as in "exited with code 1"."""
        code = self.exit_code
        assert code is not None
        if code >= 0:
            return f"exited with code {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def is_over_memory(self, most_bytes: int) -> bool:
        """Whether `tree`, as last refreshed, holds more than that, or was ended for trying to."""
        return self._ran_out_of_memory() or self.tree.memory(exact_above=most_bytes) > most_bytes

    def _ran_out_of_memory(self) -> bool:
        group = self._confined and self._confined.control_group
        return bool(group and group.ran_out_of_memory())

    def _was_killed_for_memory(self) -> bool:
        # A control group dies whole, so there the sandbox's own death tells of it.
        if self._killed or (self._confined and self._confined.control_group):
            return False
        return self.exit_code == _KILLED and memory_kills() > self._earlier_memory_kills

    def kill(self) -> None:
        """End it and all that it has started."""
        self._killed = True
        self.tree.kill()

    def unread_input(self) -> int | None:
        """How many bytes sent to the program are still in the pipe. Only Linux can tell."""
        if sys.platform != "linux" or not isinstance(self.process.stdin, trio.lowlevel.FdStream):
            return None
        import fcntl
        import termios

        count = fcntl.ioctl(self.process.stdin, termios.FIONREAD, bytes(4))
        return int.from_bytes(count, sys.byteorder)

    def collect_log(self) -> bool:
        """Take in what is waiting on stderr, and say if there was any. Not on Windows."""
        data = read_now(self.process.stderr)
        if data:
            self._add_to_log(data)
        return bool(data)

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

    def _add_to_log(self, data: bytes) -> None:
        if self._log_without:
            data = data.replace(self._log_without, b"")
        if data := _JAVA_NOTICE.sub(b"", data) if b"Picked up" in data else data:
            self.log.add(data)
            self._on_log(data)

    async def _drain(self, stream: trio.abc.ReceiveStream) -> None:
        with suppress(trio.ClosedResourceError):
            async for data in stream:
                self._add_to_log(bytes(data))
        self._drained.set()

    async def _end(self, grace_seconds: float) -> None:
        with trio.CancelScope(shield=True):
            if grace_seconds and self.process.returncode is None:
                self.tree.refresh()
                self.signal(signal.SIGTERM)
                with trio.move_on_after(grace_seconds):
                    await self.process.wait()
            self.kill()
            self.signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            await _reap(self.process)


def read_now(pipe: trio.abc.ReceiveStream | None) -> bytes:
    """What is waiting in a program's pipe, without waiting or yielding. Nothing on Windows."""
    if sys.platform != "win32" and isinstance(pipe, trio.lowlevel.FdStream):
        with suppress(OSError):
            return os.read(pipe.fileno(), _PIPE_BYTES)
    return b""


@asynccontextmanager
async def open_program(
    command: Sequence[str],
    *,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    log_stdout: bool = False,
    grace_seconds: float = 0,
    sandbox: Sandbox | None = None,
    label: str | None = None,
    on_log: Callable[[bytes], None] | None = None,
    in_copy: bool = False,
) -> AsyncIterator[Program]:
    """Run `command` for the length of the block. Its stdin and stdout are pipes for the caller.

    Leaving the block kills the program and all that it has started.

    Args:
        command: Its first word is looked up as `find_program` says.
        cwd: The folder to run in.
        env: Its variables, in place of ours. A sandbox has its own instead.
        log_stdout: Whether stdout goes to the log too, as stderr always does.
        grace_seconds: If any, it gets SIGTERM and this long before it is killed.
        sandbox: What to confine it to.
        label: Goes before each line of its log under --verbose. By default it is its id.
        on_log: Is given its log as it comes, in place of that.
        in_copy: Whether `cwd` is a copy of the author's folder. The log then names its files
            without that path, or a traceback would lead the author to edit the copy.

    Raises:
        CannotStart: With the likely cause.
        HostFault: This machine cannot make the sandbox, or has no room for another process.
    """
    if not command:
        raise CannotStart("the command is empty")
    name, folder = command[0], Path(cwd or "")
    env = os.environ if env is None else env
    words = list(command)
    # What lies outside a sandboxed program's folder is looked for only inside the sandbox, or the
    # refusal would tell its author of our files.
    if sandbox is None or is_inside(name, folder):
        words[0] = _locate(name, folder, search_path() if sandbox else env.get("PATH"))
    async with AsyncExitStack() as stack:
        options: dict[str, Any] = {"cwd": cwd}
        confined = None
        if sandbox is not None:
            confined = stack.enter_context(confine(words, folder, sandbox))
            words, env, options["pass_fds"] = confined.command, confined.env, confined.pass_fds
        mark = secrets.token_hex(8)
        options["env"] = {**env, _MARK: mark}
        group = 0
        if sys.platform == "win32":
            options["creationflags"] = CREATE_SUSPENDED
            # Python would write to our pipes in the local code page, which may have no "ł".
            options["env"].setdefault("PYTHONIOENCODING", "utf-8")
        else:
            guard = await _start_guard(mark)
            stack.push_async_callback(_reap, guard)
            group = options["process_group"] = guard.pid
        nursery = await stack.enter_async_context(background())
        older = frozenset(psutil.pids())
        stderr = subprocess.STDOUT if log_stdout else subprocess.PIPE
        try:
            process = await _start(words, subprocess.PIPE, stderr, **options)
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in _EXHAUSTED:
                raise HostFault(f"this machine cannot start a process: {error}") from None
            raise _refusal(name, folder, getattr(error, "strerror", None) or str(error)) from None
        stack.enter_context(job_around(process.pid))
        if sys.platform == "win32":
            psutil.Process(process.pid).resume()
        echo, shown = Echo(), str(process.pid) if label is None else label
        stack.callback(echo.finish)
        tree = ProcessTree(process.pid, group, older, confined=confined is not None)
        copy = os.fsencode(os.path.join(cwd, "")) if in_copy and cwd else b""
        program = Program(process, group, tree, confined, on_log or partial(echo.add, shown), copy)
        stack.push_async_callback(_end_strays, mark, older)
        stack.push_async_callback(program._end, grace_seconds)
        logged = process.stdout if log_stdout else process.stderr
        assert logged is not None
        nursery.start_soon(program._drain, logged)
        yield program


def _locate(name: str, folder: Path, path: str | None) -> str:
    if not os.path.isdir(folder):
        raise CannotStart(printable(f"cannot start {name!r}: there is no folder {str(folder)!r}"))
    if (found := find_program(name, folder, path)) is None:
        cause = errno.EACCES if os.path.exists(folder / name) else errno.ENOENT
        raise _refusal(name, folder, os.strerror(cause))
    return found


def _refusal(name: str, folder: Path, cause: str) -> CannotStart:
    reason = f"cannot start {name!r}: {cause.lower()}"
    return CannotStart(printable(with_hint(reason, hint_for_start(name, folder))))


async def _start_guard(mark: str) -> trio.Process:
    command = ("/bin/sh", "-c", _GUARD, "guard", f"{_MARK}={mark}")
    # If we are a program ourselves, our own mark would get the guard killed before it has acted.
    env = {name: value for name, value in os.environ.items() if name != _MARK}
    return await _start(command, subprocess.DEVNULL, subprocess.DEVNULL, process_group=0, env=env)


async def _start(command: Sequence[str], stdout: int, stderr: int, **options: Any) -> trio.Process:
    return await trio.lowlevel.open_process(
        list(command), stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, **options
    )


async def _reap(process: trio.Process) -> None:
    with trio.CancelScope(shield=True):
        process.kill()
        await process.wait()
        for pipe in (process.stdin, process.stdout, process.stderr):
            if pipe is not None:
                await pipe.aclose()


async def _end_strays(mark: str, older: frozenset[int]) -> None:
    """Kill the descendants that have left both the group and the tree, as a daemon does."""
    if sys.platform != "win32":
        with trio.move_on_after(_STRAY_SECONDS, shield=True):
            while await trio.to_thread.run_sync(_kill_marked, mark, older):  # noqa: ASYNC110
                await trio.sleep(0.01)


def _kill_marked(mark: str, older: frozenset[int]) -> bool:
    found = False
    for pid in set(psutil.pids()) - older:
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(_MARK) == mark:
                process.kill()
                found = True
    return found
