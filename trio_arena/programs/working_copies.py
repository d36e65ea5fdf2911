"""A folder of its own for each start of a program, so that what one writes meets no other."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import trio

from trio_arena.failures import HostFault
from trio_arena.net.limits import MIB
from trio_arena.programs.file_lists import LITTER

_MOST_COPIED_FILES, _MOST_COPIED_BYTES = 1000, 16 * MIB
_MOST_WATCHED = 5000
# `$0` is the top of the program's files, which the sandbox shows read-only.
_THERE = '"/tmp/work${PWD#"$0"}"'
_COPY = 'cp -R "$0" /tmp/work'
_LINK = (
    'cp -Rs "$0" /tmp/work && find . -maxdepth 1 -type f -size -256k '
    f"-exec cp --remove-destination -t {_THERE} {{}} +"
)


def is_small(folder: Path) -> bool:
    """Whether copying it for each start costs little. It blocks."""
    sizes = [s.st_size for _, s in islice(_entries(folder), _MOST_COPIED_FILES + 1)]
    return len(sizes) <= _MOST_COPIED_FILES and sum(sizes) <= _MOST_COPIED_BYTES


def in_sandboxed_copy(command: Sequence[str], top: Path, *, small: bool) -> tuple[str, ...]:
    """Wrap a command so that it first copies `top` into the sandbox's /tmp, and then runs there.

    Of a folder that is not `small`, only the small files where it runs are copied. The rest are
    links to what it cannot write.
    """
    script = f'{_COPY if small else _LINK} && cd {_THERE} && PATH="$PATH:." exec "$@"'
    return ("/bin/sh", "-c", script, str(top), *command)


async def copy_folder(folder: Path, target: Path) -> None:
    if sys.platform == "win32":
        await trio.to_thread.run_sync(shutil.copytree, folder, target)
        return
    # Not in a thread: a process that we start meanwhile would inherit the file being written, and
    # the system refuses to run a file that anyone has open for writing.
    tool = shutil.which("cp", path=os.defpath) or "cp"
    done = await trio.run_process([tool, "-R", folder, target], check=False, capture_stderr=True)
    if done.returncode:
        raise HostFault(f"could not copy a program: {done.stderr.decode(errors='replace').strip()}")


def last_changes(folder: Path) -> dict[str, int]:
    """When each file and folder was last written, from the top down and as far as is quick."""
    entries = islice(_entries(folder), _MOST_WATCHED)
    return {path: status.st_mtime_ns for path, status in entries}


def _entries(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    paths = [str(top)]
    for path in paths:
        with suppress(OSError):
            yield path, os.lstat(path)
            if not os.path.islink(path) or path == str(top):
                names = (name for name in os.listdir(path) if not LITTER.fullmatch(name))
                paths += [os.path.join(path, name) for name in names]
