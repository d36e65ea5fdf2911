"""Building a folder once for each version, on a copy that is kept in a cache."""

import codecs
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import attrs
import platformdirs
import trio

from trio_arena.net.limits import MIB
from trio_arena.programs.bubblewrap import NOBODY, Sandbox, is_root, search_path
from trio_arena.programs.commands import find_program, join_command, shell_command
from trio_arena.programs.faults import BuildFailed, MissingRuntime
from trio_arena.programs.folders import BadFolder, copy_files, list_files, version_of
from trio_arena.programs.hints import RUNTIMES, hint_for_exit, with_hint
from trio_arena.programs.limits import BUILD_SECONDS, BotLimits
from trio_arena.programs.logs import GameLog
from trio_arena.programs.process import CannotStart, Program, java_options, open_program
from trio_arena.programs.specs import Spec
from trio_arena.text import printable

_MEMORY_MB = 2048
_DISK_MB = 2048
_MOST_FILES = 200_000
# Python's own walks of a tree recurse, and fail at some hundreds of levels.
_DEEPEST = 100
_TMP_MB = 512
_PROCESSES = 512
_LOOK_SECONDS = 0.25
_UNUSED_SECONDS = 30 * 24 * 3600
_SCRIPT = re.compile(r"(\.(sh|py|js|jar|mk|gradle|xml|bat|ps1)|Makefile)$")
_WORD = re.compile(r""""([^"]+)"|'([^']+)'|([^\s;&|]+)""")


@attrs.frozen
class Prepared:
    """Where a program is ready to run."""

    folder: Path
    #: What its build wrote, safe in a terminal.
    log: str = ""


def cache_folder() -> Path:
    """Where builds are kept. It may be deleted whenever nothing is playing."""
    if named := os.environ.get("TRIO_ARENA_CACHE") or os.environ.get("TRIO_ARENA_DATA"):
        return Path(named).expanduser().resolve() / "builds"
    return platformdirs.user_cache_path("trio-arena", appauthor=False).resolve() / "builds"


def hidden_by(limits: BotLimits) -> tuple[Path, ...]:
    """What neither a sandboxed bot nor its build may see."""
    data = filter(None, [os.environ.get("TRIO_ARENA_DATA")])
    return (*map(Path, (*limits.hidden, *data)), cache_folder())


async def prepare(spec: Spec, limits: BotLimits, *, cache: Path | None = None) -> Prepared:
    """Have a bot of any form ready to start, by building it if that has not been done.

    Raises:
        BuildFailed: The bot is at fault.
        MissingRuntime: This machine is.
        BadBot: Those two, `BadFolder` and `NoSandbox` are all kinds of this.
    """
    prepared = Prepared(spec.cwd)
    if (bot := spec.bot_folder) is not None and (bot.recipe.build or limits.sandbox):
        job = _Build(bot.path, bot.files, bot.version, bot.recipe.build, limits)
        prepared = await job.once(limits.build_seconds, cache)
    if spec.command:
        require_runtime(spec.command[0], prepared.folder, sandbox=limits.sandbox)
    return prepared


async def build(
    folder: Path,
    command: str | Sequence[str] | None,
    *,
    sandbox: bool = False,
    seconds: float = BUILD_SECONDS,
    cache: Path | None = None,
) -> Prepared:
    """Run `command` in a copy of any folder, unless that has been done for these very files.

    A string is run by the shell, and None makes only the copy. It raises as `prepare` does.
    """
    files = await trio.to_thread.run_sync(partial(list_files, folder, built=bool(command)))
    version = await trio.to_thread.run_sync(version_of, folder, files)
    words = command if command is None or isinstance(command, str) else tuple(command)
    job = _Build(folder, files, version, words, BotLimits(sandbox=sandbox))
    return await job.once(seconds, cache)


async def delete_builds(version: str, unused_seconds: float) -> None:
    """Delete the builds of one version that have not been asked for in that long."""
    for log in await trio.Path(cache_folder()).glob(f"{version}-*.log"):
        copy = Path(log.with_suffix(""))
        with suppress(OSError):
            async with _locked(copy):
                if time.time() - (await log.stat()).st_mtime > unused_seconds:
                    await log.unlink()
                    await trio.to_thread.run_sync(_remove, copy)


def outside_scripts(command: str | Sequence[str] | None) -> list[str]:
    """The versions of the scripts that a build command names by their full paths.

    The other files that it names may be ones that it writes.
    """
    words = map("".join, _WORD.findall(command)) if isinstance(command, str) else command or ()
    paths = (Path(os.path.expanduser(word)) for word in words if _SCRIPT.search(word))
    return [version_of(p.parent, [p.name]) for p in paths if p.is_absolute() and os.path.isfile(p)]


def require_runtime(name: str, folder: Path, *, sandbox: bool) -> None:
    """Raise `MissingRuntime` if `name` is a well-known compiler or runtime that is not here."""
    if name in RUNTIMES and not find_program(name, folder, search_path() if sandbox else None):
        cure = f"install {RUNTIMES[name]}"
        if sandbox and find_program(name, folder):
            cure = "name its folder in TRIO_ARENA_SANDBOX_PATHS, for the sandbox to see it"
        raise MissingRuntime(f"this machine has no {name}; {cure}")


@attrs.frozen
class _Build:
    source: Path
    files: Sequence[str]
    version: str
    command: str | tuple[str, ...] | None
    limits: BotLimits

    @property
    def sandbox(self) -> bool:
        return self.limits.sandbox

    async def once(self, seconds: float, cache: Path | None) -> Prepared:
        scripts = await trio.to_thread.run_sync(outside_scripts, self.command)
        how = repr((self.command, scripts, self.sandbox, sys.platform, platform.machine()))
        name = f"{self.version}-{hashlib.sha256(how.encode()).hexdigest()[:8]}"
        copy = Path(await trio.Path(cache or cache_folder()).resolve(), name)
        # The log lies beside the copy, out of the build's reach, and marks a finished build.
        log = copy.with_suffix(".log")
        async with _locked(copy):
            if not (log.exists() and await trio.Path(copy).exists()):
                log.unlink(missing_ok=True)
                try:
                    await trio.to_thread.run_sync(self._copy, copy)
                    said = await self._run(copy, seconds) if self.command else ""
                except BaseException:
                    _remove(copy)
                    raise
                log.write_text(said, "utf-8")
            log.touch()
            return Prepared(copy, log.read_text("utf-8"))

    def _copy(self, copy: Path) -> None:
        for log in copy.parent.glob("*.log"):
            with suppress(OSError):
                if time.time() - log.stat().st_mtime > _UNUSED_SECONDS:
                    log.unlink()
                    _remove(log.with_suffix(""))
        _remove(copy)
        copy_files(self.source, self.files, copy)
        if version_of(copy, self.files) != self.version:
            raise BadFolder(printable(f"{self.source} changed while it was being read"))
        if self.command:
            # Editors on Windows may write a byte order mark, and javac refuses one.
            for source in (copy / name for name in self.files if name.endswith(".java")):
                source.write_bytes(source.read_bytes().removeprefix(codecs.BOM_UTF8))
        if sys.platform == "linux" and self.sandbox and self.command and is_root():
            for path in (copy, *copy.rglob("*")):
                os.chown(path, NOBODY, NOBODY)

    async def _run(self, copy: Path, seconds: float) -> str:
        assert self.command
        if isinstance(self.command, str):
            words, line = shell_command(self.command), self.command
        else:
            words, line = self.command, join_command(self.command)
        require_runtime("".join(line.split()[:1]), copy, sandbox=self.sandbox)
        sandbox = Sandbox(
            writable=copy,
            hidden=hidden_by(self.limits),
            env=java_options(_MEMORY_MB),
            memory_mb=_MEMORY_MB,
            processes=_PROCESSES,
            tmp_mb=_TMP_MB,
        )
        output = GameLog("build")
        try:
            async with open_program(
                words,
                cwd=copy,
                log_stdout=True,
                on_log=output.add,
                sandbox=sandbox if self.sandbox else None,
            ) as program:
                assert program.process.stdin is not None
                await program.process.stdin.aclose()
                failure = await self._supervise(program, copy, seconds)
        except CannotStart as error:
            raise BuildFailed(f"the build failed: {error}", "") from None
        text = "".join(part.text for part in output.take())
        said = "\n".join(printable(each.expandtabs(4)) for each in text.splitlines())
        if program.process.returncode == 127:  # the shell did not find some later command
            for name in RUNTIMES:
                if f" {name}: " in "".join(program.log.tail(1)):
                    require_runtime(name, copy, sandbox=self.sandbox)
        if failure:
            raise BuildFailed(printable(f"the build `{line}` {failure}"), said)
        return said

    async def _supervise(self, program: Program, copy: Path, seconds: float) -> str:
        """Wait for the build, and say what went wrong with it, if anything did."""
        with trio.move_on_after(seconds):
            while True:
                with trio.move_on_after(_LOOK_SECONDS):
                    await program.wait()
                code = program.exit_code  # first, so that all it ever wrote is measured
                program.tree.refresh()
                if self.sandbox and program.is_over_memory(_MEMORY_MB * MIB):
                    return f"used over {_MEMORY_MB} MB of memory"
                if self.sandbox and await trio.to_thread.run_sync(_is_too_large, copy):
                    return (
                        f"wrote over {_DISK_MB} MB or {_MOST_FILES:,} files, "
                        f"or nested folders over {_DEEPEST} deep"
                    )
                if code == 0:
                    return ""
                if code is not None:
                    await program.wait()
                    hint = hint_for_exit(program.log.tail(), code)
                    return with_hint(program.describe_exit(), hint)
        return f"took over {seconds:g} s"


@asynccontextmanager
async def _locked(copy: Path) -> AsyncIterator[None]:
    import filelock  # here, since it imports asyncio, and most commands build nothing

    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(copy.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            await trio.sleep(0.05)
    try:
        yield
    finally:
        lock.release()


def _is_too_large(copy: Path) -> bool:
    size = entries = 0
    unreadable: list[OSError] = []
    for folder, folders, files in os.walk(copy, onerror=unreadable.append):
        entries += len(folders) + len(files)
        for name in files:
            with suppress(OSError):
                size += os.lstat(os.path.join(folder, name)).st_size
        depth = folder.count(os.sep) - str(copy).count(os.sep)
        if size > _DISK_MB * MIB or entries > _MOST_FILES or depth > _DEEPEST:
            return True
    # A folder that cannot be measured may hold anything.
    return any(not isinstance(error, FileNotFoundError) for error in unreadable)


def _remove(copy: Path) -> None:
    if sys.platform == "win32":
        shutil.rmtree(copy, ignore_errors=True)
    elif copy.exists():
        # A build may leave folders that cannot be written, as Go does, or too deep for `rmtree`.
        for command in (("chmod", "-R", "u+rwX"), ("rm", "-rf")):
            tool = shutil.which(command[0], path=os.defpath) or command[0]
            subprocess.run([tool, *command[1:], copy], stderr=subprocess.DEVNULL, check=False)
