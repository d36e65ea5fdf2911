"""Building a program once for each version, on a copy of its files that is kept in a cache."""

import hashlib
import math
import os
import platform
import re
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import attrs
import platformdirs
import psutil
import trio
from msgspec.structs import replace

from trio_arena.failures import HostFault
from trio_arena.net.limits import MIB
from trio_arena.programs.bubblewrap import NOBODY, Sandbox, is_root, search_path
from trio_arena.programs.build_clock import BuildClock
from trio_arena.programs.candidates import built_binary, made_by_a_build
from trio_arena.programs.commands import (
    find_program,
    is_inside,
    join_command,
    shell_command,
    with_own_python,
)
from trio_arena.programs.faults import BuildFailed, MissingRuntime
from trio_arena.programs.file_lists import copy_files, make_folder, version_of
from trio_arena.programs.hints import RUNTIMES, hint_for_exit, with_hint
from trio_arena.programs.languages.code import File, read_text, word_for
from trio_arena.programs.languages.cpp import MAKEFILES
from trio_arena.programs.libraries import REPOSITORY, repository
from trio_arena.programs.logs import GameLog
from trio_arena.programs.mending import mend
from trio_arena.programs.needs import Needs
from trio_arena.programs.process import CannotStart, Program, java_options, open_program
from trio_arena.programs.sandbox import check_sandbox
from trio_arena.programs.sources import Source
from trio_arena.text import printable

BUILD_SECONDS = 120

_MEMORY_MB = 2048
# With less room than this, a failed build may be the disk's fault. A compiler deletes what it could
# not finish, so the disk need not be quite full when we look.
_LEAST_FREE_MB = 200
# Likewise for memory, as a compiler whose helper the system has killed ends with a plain error.
_LEAST_MEMORY_MB = 64
_MOST_FILES = 200_000
# Python's own walks of a tree recurse, and fail at some hundreds of levels.
_DEEPEST = 100
_TMP_MB = 512
_PROCESSES = 512
_LOOK_SECONDS = 0.25
# The exit codes by which a shell says that a command is not there, or was ended by a signal.
_NOT_FOUND, _SIGNALLED = 127, range(129, 160)
_UNUSED_SECONDS = 30 * 24 * 3600
_SCRIPT = re.compile(r"(\.(sh|py|js|jar|mk|gradle|xml|bat|ps1)|Makefile)$")
# The first word of a command, or the value of a variable such as CXX.
_COMMAND = re.compile(r"(?:^|[;&|=])[ \t@]*([\w+]+)(?=\s|$)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WORD = re.compile(r""""([^"]+)"|'([^']+)'|([^\s;&|]+)""")


@attrs.frozen(kw_only=True)
class BuildLimits:
    """What a build may use and see."""

    sandbox: bool = False
    seconds: float = BUILD_SECONDS
    #: What it may write, in the sandbox.
    disk_mb: int = 2048
    #: Whether the command is the host's own, so that the sandbox shows the scripts that it names.
    trusted: bool = False
    #: Folders that the sandbox must not show, even if they lie among the system's.
    hidden: tuple[str, ...] = ()
    #: Where builds are kept, if not in `cache_folder()`.
    cache: str = ""


@attrs.frozen
class Prepared:
    """A program that is ready to run."""

    #: With the `root` of its copy, if it runs in one, and the recipe that worked.
    source: Source
    #: What its build wrote, safe in a terminal.
    log: str = ""

    @property
    def command(self) -> tuple[str, ...]:
        return with_own_python(self.source.recipe.run)


def cache_folder() -> Path:
    """Where builds are usually kept. It may be deleted whenever nothing is playing."""
    if named := os.environ.get("TRIO_ARENA_CACHE") or os.environ.get("TRIO_ARENA_DATA"):
        return Path(named).expanduser().resolve() / "builds"
    return platformdirs.user_cache_path("trio-arena", appauthor=False).resolve() / "builds"


async def prepare(source: Source, limits: BuildLimits, *, in_copy: bool = False) -> Prepared:
    """Have a program ready to start, by building it if that has not been done.

    It runs in a copy of its files if it has a build, is for the sandbox, or is asked `in_copy`.

    Raises:
        BuildFailed: The program is at fault.
        HostFault, OSError: This machine is, as when it lacks a compiler or its disk is full.
    """
    prepared = Prepared(source)
    if source.recipe.build or limits.sandbox or in_copy:
        prepared = await _build_some_way(source, limits)
    if prepared.command:
        require_runtime(prepared.command[0], prepared.source.cwd, sandbox=limits.sandbox)
    return prepared


async def _build_some_way(source: Source, limits: BuildLimits) -> Prepared:
    recipes = (source.recipe, *source.recipe.otherwise)
    builds = [_Build(replace(source, recipe=recipe), limits) for recipe in recipes]
    if len(builds) > 1:  # so that a way which fails is not tried again at each start
        await trio.to_thread.run_sync(partial(builds.sort, key=lambda each: not each.is_done()))
    failures: list[BuildFailed | MissingRuntime] = []
    for build in builds:
        try:
            return await build.once()
        except (BuildFailed, MissingRuntime) as error:
            failures.append(error)
    if isinstance(first := failures[0], MissingRuntime):
        raise first
    needs = Needs(source, sandbox=limits.sandbox)
    if lacking := await needs.shortfall():
        raise MissingRuntime(lacking)
    if limits.sandbox and (plain := needs.without_its_tool()):
        with suppress(BuildFailed):
            await _Build(replace(source, recipe=plain), limits).once()
            said = first.log.partition("\n")[0][:1000]
            cause = f"the folder in {REPOSITORY} may lack a plugin"
            raise MissingRuntime(f"its source compiles and its build fails, so {cause}: {said}")
    later = [f"Nor did another way work: {error}" for error in failures[1:]]
    by_itself = all(isinstance(each, BuildFailed) and each.by_itself for each in failures)
    raise BuildFailed(first.reason, "\n".join([first.log, *later]).strip("\n"), by_itself=by_itself)


def delete_builds(cache: Path, doomed: Callable[[str], bool]) -> None:
    """Delete the builds of each version that is `doomed`, unless one is being made. It blocks."""
    import filelock

    for lock in cache.glob("*.lock"):
        if doomed(lock.name.partition("-")[0]):
            with suppress(OSError), filelock.FileLock(lock, blocking=False):
                lock.with_suffix(".log").unlink(missing_ok=True)
                _remove(lock.with_suffix(""))


def outside_scripts(command: str | Sequence[str] | None) -> dict[Path, str]:
    """The scripts that a build command names by their full paths, each with its version.

    The other files that it names may be ones that it writes.
    """
    words = map("".join, _WORD.findall(command)) if isinstance(command, str) else command or ()
    paths = (Path(os.path.expanduser(word)) for word in words if _SCRIPT.search(word))
    scripts = [path for path in paths if path.is_absolute() and os.path.isfile(path)]
    return {script: version_of(script.parent, [script.name]) for script in scripts}


def require_runtime(name: str, folder: Path, *, sandbox: bool) -> None:
    """Raise `MissingRuntime` if `name` is a well-known compiler or runtime that is not here."""
    if name in RUNTIMES and not find_program(name, folder, search_path() if sandbox else None):
        cure = f"install {RUNTIMES[name]}"
        if sandbox and find_program(name, folder):
            cure = "name its folder in TRIO_ARENA_SANDBOX_PATHS, for the sandbox to see it"
        raise MissingRuntime(f"this machine has no {name}; {cure}")


@attrs.frozen
class _Build:
    source: Source
    limits: BuildLimits

    def is_done(self) -> bool:
        return self._place().with_suffix(".log").exists()

    def _place(self) -> Path:
        recipe, system = self.source.recipe, (self.limits.sandbox, sys.platform, platform.machine())
        terms = (recipe.build, recipe.folder, outside_scripts(recipe.build), system)
        how = hashlib.sha256(repr(terms).encode()).hexdigest()[:8]
        return Path(self.limits.cache or cache_folder(), f"{self.source.version}-{how}")

    async def once(self) -> Prepared:
        source, command, in_thread = self.source, self.source.recipe.build, trio.to_thread.run_sync
        copy = await in_thread(self._place)
        # The log lies beside the copy, out of the build's reach, and marks a finished build.
        log, moved = copy.with_suffix(".log"), source.moved_to(copy)
        async with _locked(copy):
            if not (log.exists() and await trio.Path(copy).exists()):
                log.unlink(missing_ok=True)
                try:
                    await in_thread(self._copy, copy)
                    said = await self._run(command, moved) if command else ""
                    await in_thread(_sync_files, copy)
                    log.write_text(said, "utf-8")
                except BaseException:
                    with trio.CancelScope(shield=True):
                        await in_thread(_remove, copy)
                    raise
            log.touch()
            said = log.read_text("utf-8")
        if source.recipe.main and not source.recipe.run:
            moved = moved.running([await in_thread(self._binary, copy, said)])
        return Prepared(moved, said)

    def _binary(self, copy: Path, said: str) -> str:
        """What the program's own Makefile has made of its main file."""
        recipe = self.source.recipe
        made = made_by_a_build(copy, self.source.names, recipe.folder)
        if (binary := built_binary(copy, made, recipe.main)) is None:
            raise BuildFailed("its own build made nothing that can be run", said)
        return word_for(binary, File(recipe.folder))

    def _copy(self, copy: Path) -> None:
        source = self.source
        for log in copy.parent.glob("*.log"):
            with suppress(OSError):
                if not self.limits.cache and time.time() - log.stat().st_mtime > _UNUSED_SECONDS:
                    log.unlink()
                    _remove(log.with_suffix(""))
        _remove(copy)
        copy_files(Path(source.root), source.names, copy)
        make_folder(copy / source.recipe.folder)
        if not source.moved_to(copy).is_intact():
            raise HostFault(printable(f"the files in {source.cwd} have changed; start again"))
        mend(copy, source.names)
        if sys.platform == "linux" and self.limits.sandbox and source.recipe.build and is_root():
            for path in (copy, *copy.rglob("*")):
                os.chown(path, NOBODY, NOBODY)

    async def _run(self, command: str | tuple[str, ...], moved: Source) -> str:
        if isinstance(command, str):
            words, line = shell_command(command), command
        else:
            words, line = command, join_command(command)
        copy, confined = Path(moved.root), self.limits.sandbox
        require_runtime("".join(line.split()[:1]), moved.cwd, sandbox=confined)
        shown = list(outside_scripts(command)) if self.limits.trusted else []
        env = java_options(_MEMORY_MB) if confined else dict(os.environ)
        if libraries := repository():
            shown.append(libraries)
            options = env.get("JAVA_TOOL_OPTIONS", "-XX:-UsePerfData")
            env["JAVA_TOOL_OPTIONS"] = f'{options} -Dmaven.repo.local="{libraries}"'
        sandbox = Sandbox(
            readable=tuple(shown),
            writable=copy,
            hidden=tuple(map(Path, self.limits.hidden)),
            env=env,
            memory_mb=_MEMORY_MB,
            processes=_PROCESSES,
            tmp_mb=_TMP_MB,
        )
        output = GameLog("build")
        try:
            async with open_program(
                words,
                cwd=moved.cwd,
                env=env,
                log_stdout=True,
                on_log=output.add,
                sandbox=sandbox if confined else None,
            ) as program:
                assert program.process.stdin is not None
                await program.process.stdin.aclose()
                failure = await self._supervise(program, copy)
        except CannotStart as error:
            raise BuildFailed(f"the build failed: {error}", "") from None
        text = _COLOUR.sub("", "".join(part.text for part in output.take()))
        said = "\n".join(printable(each.expandtabs(4)) for each in text.splitlines())
        if not failure:
            return said
        # A shell has an exit code for a command that it does not find, and make has none.
        if program.exit_code == _NOT_FOUND or "make" in line.split():
            for name in await trio.to_thread.run_sync(_tools_named, line, self.source):
                require_runtime(name, moved.cwd, sandbox=confined)
        if confined:
            await check_sandbox()
        by_itself = failure.startswith("exited") and (program.exit_code or 0) not in _SIGNALLED
        raise BuildFailed(printable(f"the build `{line}` {failure}"), said, by_itself=by_itself)

    async def _supervise(self, program: Program, copy: Path) -> str:
        """Wait for the build, and say what it did wrong, if anything. Raises `HostFault`."""
        limits, least_free, least_memory = self.limits, math.inf, math.inf
        clock = BuildClock(limits.seconds, program.tree)
        while not clock.has_run_out():
            with trio.move_on_after(_LOOK_SECONDS):
                await program.wait()
            code = program.exit_code  # first, so that all it ever wrote is measured
            program.tree.refresh()
            least_free = min(least_free, shutil.disk_usage(copy).free)
            least_memory = min(least_memory, psutil.virtual_memory().available)
            if limits.sandbox and program.is_over_memory(_MEMORY_MB * MIB):
                return f"used over {_MEMORY_MB} MB of memory"
            too_large = partial(_is_too_large, copy, limits.disk_mb * MIB)
            if limits.sandbox and await trio.to_thread.run_sync(too_large):
                return (
                    f"wrote over {limits.disk_mb} MB or {_MOST_FILES:,} files, "
                    f"or nested folders over {_DEEPEST} deep"
                )
            if code == 0:
                return ""
            if code is not None:
                await program.wait()
                if least_free < _LEAST_FREE_MB * MIB:
                    cause = f"the disk of {copy.parent} has under {_LEAST_FREE_MB} MB free"
                    raise HostFault(printable(f"a build failed, and {cause}; make room"))
                if least_memory < _LEAST_MEMORY_MB * MIB:
                    raise HostFault("a build failed while this machine was out of memory")
                hint = hint_for_exit(program.log.tail(), code)
                return with_hint(program.describe_exit(), hint)
        return f"took over {limits.seconds:g} s"


def _tools_named(line: str, source: Source) -> list[str]:
    """The well-known tools that a build's line runs, itself or by a script or a Makefile."""
    words = ["".join(found) for found in _WORD.findall(line)]
    names = [word for word in words if _SCRIPT.search(word)] + list(
        MAKEFILES if "make" in words else ()
    )
    files = [source.cwd / name for name in names if is_inside(name, source.cwd)]
    texts = [read_text(file) for file in (*files, *outside_scripts(line)) if os.path.isfile(file)]
    commands = _COMMAND.findall("\n".join([line, *texts]))
    return [name for name in commands if name in RUNTIMES]


def _sync_files(copy: Path) -> None:
    """Put a build on the disk, so that a power cut cannot leave a damaged one marked as whole."""
    for folder, _, names in os.walk(copy):
        for file in (os.path.join(folder, name) for name in names):
            if stat.S_ISREG(os.lstat(file).st_mode):
                with suppress(PermissionError), open(file, "r+b") as opened:
                    os.fsync(opened.fileno())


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


def _is_too_large(copy: Path, most_bytes: int) -> bool:
    size = entries = 0
    unreadable: list[OSError] = []
    for folder, folders, files in os.walk(copy, onerror=unreadable.append):
        entries += len(folders) + len(files)
        for name in files:
            with suppress(OSError):
                size += os.lstat(os.path.join(folder, name)).st_size
        depth = folder.count(os.sep) - str(copy).count(os.sep)
        if size > most_bytes or entries > _MOST_FILES or depth > _DEEPEST:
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
