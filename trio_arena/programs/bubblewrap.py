"""What a sandbox shows and allows, and the command line of bubblewrap that makes it so."""

import glob
import os
import platform
import shutil
import site
import socket
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

import attrs

from trio_arena.net.limits import MIB
from trio_arena.programs.control_group import ControlGroup, open_control_group
from trio_arena.programs.faults import NoSandbox
from trio_arena.programs.seccomp import MACHINES, system_call_filter

#: Whom root's sandboxes run as, since the limit on processes does not bind root.
NOBODY = 65534
#: Set in a process whose network is only a loopback of its own.
PRIVATE_NETWORK = "TRIO_ARENA_PRIVATE_NETWORK"

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = (
    "alternatives", "ld.so.*", "localtime", "hosts", "nsswitch.conf", "java*", "python3*",
    "ssl/certs", "ssl/openssl.cnf", "crypto-policies", "maven", "gradle", "mono",
)  # fmt: skip
_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/go/bin")
_DEVICES = ("null", "zero", "full", "random", "urandom")
_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "shm": "/tmp",
}
_PRODUCT = Path(__file__).resolve().parent.parent
# Its argument is the control group's list of processes, if there is one.
_ENTER = """
set -e
echo 1000 > /proc/self/oom_score_adj
[ -z "$1" ] || echo $$ > "$1"
shift
"""
# Otherwise the user `nobody` could not open /dev/stderr, which is a pipe of root's.
_SHARE_PIPES = "chmod 666 /proc/self/fd/0 /proc/self/fd/1 /proc/self/fd/2\n"
# The shell stays, as bubblewrap's parent. That dies with the thread that started it, and trio
# starts processes in threads that end when they are idle.
_RUN = '"$@"; exit $?'


@attrs.frozen(kw_only=True)
class Sandbox:
    """What one program sees and may use, beyond the system's programs and our Python."""

    #: Files and folders that it sees, read-only and at their usual paths.
    readable: tuple[Path, ...] = ()
    #: A folder that it may write, as a build does.
    writable: Path | None = None
    #: Folders that it does not see, though they lie inside those, the system's or our Python's.
    hidden: tuple[Path, ...] = ()
    env: Mapping[str, str] = attrs.Factory(dict)
    #: Held by a control group, if there may be one. The caller samples memory in any case.
    memory_mb: int = 0
    #: The most processes and threads, together.
    processes: int = 128
    tmp_mb: int = 64
    #: The size of the largest file that it may write.
    file_mb: int = 1024
    one_core: bool = False
    #: Whether it shares our network, which `sandbox.in_private_network` must have made private.
    shared_loopback: bool = False


@attrs.frozen
class Confined:
    """A command that has been wrapped, and what to start it with."""

    command: list[str]
    env: dict[str, str]
    pass_fds: tuple[int, ...]
    control_group: ControlGroup | None


def require_tools() -> str:
    """Return the path of bubblewrap, or raise `NoSandbox`."""
    if sys.platform != "linux":
        raise NoSandbox("the sandbox needs Linux; WSL 2 or a virtual machine will do")
    if platform.machine() not in MACHINES:
        raise NoSandbox(f"the sandbox needs one of these processors: {', '.join(MACHINES)}")
    if (bwrap := shutil.which("bwrap")) is None:
        raise NoSandbox("the sandbox needs bubblewrap: install it, as in `apt install bubblewrap`")
    for tool in ("prlimit", "taskset", *(["setpriv"] if is_root() else [])):
        if shutil.which(tool, path=os.pathsep.join(_PATH)) is None:
            raise NoSandbox(f"the sandbox needs {tool}: install util-linux")
    return bwrap


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def search_path() -> str:
    """PATH inside a sandbox."""
    extra = [str(folder / "bin") for folder in _extra_folders()]
    return os.pathsep.join([os.path.dirname(sys.executable), *extra, *_PATH])


@contextmanager
def confine(command: Sequence[str], cwd: Path, sandbox: Sandbox) -> Iterator[Confined]:
    """Wrap `command`, which must end within the block. Raises `NoSandbox`."""
    bwrap = require_tools()
    if sandbox.shared_loopback and PRIVATE_NETWORK not in os.environ:
        raise NoSandbox("a sandbox may share only a private network")
    cwd = cwd.resolve()
    mounts = _mounts(sandbox)
    reading, writing = os.pipe()
    with open(reading, "rb"), open_control_group(sandbox.memory_mb * MIB) as group:
        with open(writing, "wb") as pipe:
            pipe.write(system_call_filter(platform.machine()))
        script = _ENTER + (_SHARE_PIPES if is_root() else "") + _RUN
        words = ["/bin/sh", "-c", script, "sh", str(group.folder / "cgroup.procs") if group else ""]
        if sandbox.one_core:
            words += ["taskset", "--cpu-list", str(_claim_core()[0])]
        if is_root():
            words += _as_nobody(bwrap, mounts)
        words += [bwrap, "--unshare-all", "--unshare-user", "--disable-userns"]
        words += ["--share-net"] if sandbox.shared_loopback else []
        words += ["--die-with-parent", "--new-session", "--hostname", "localhost"]
        words += ["--seccomp", str(reading), "--proc", "/proc", *_devices()]
        words += ["--perms", "1777", "--size", str(sandbox.tmp_mb * MIB), "--tmpfs", "/tmp"]
        words += [*mounts, "--remount-ro", "/proc", "--remount-ro", "/", "--chdir", str(cwd)]
        words += ["--", "prlimit", f"--nproc={sandbox.processes}", "--core=0", "--nofile=1024"]
        words += ["--msgqueue=0", f"--fsize={sandbox.file_mb * MIB}", "--", *command]
        yield Confined(words, _environment(sandbox), (reading,), group)


def _environment(sandbox: Sandbox) -> dict[str, str]:
    """bubblewrap itself starts with no more than this, since its own can be read from inside."""
    env = {"PATH": search_path(), "HOME": "/tmp", "USER": "bot", "LANG": "C.UTF-8"}
    env["PYTHONPATH"] = os.pathsep.join(map(str, _user_site()))
    if not _PRODUCT.is_relative_to(sys.prefix):
        env["PYTHONPATH"] = os.pathsep.join(map(str, [_PRODUCT.parent, *_user_site()]))
    # Java looks its home up among the system's users, and takes no notice of HOME.
    java = f"{sandbox.env.get('JAVA_TOOL_OPTIONS', '-XX:-UsePerfData')} -Duser.home=/tmp"
    return {**env, **sandbox.env, "JAVA_TOOL_OPTIONS": java}


def _as_nobody(bwrap: str, mounts: Sequence[str]) -> list[str]:
    """Mount as root and then drop its rights, since `nobody` cannot enter root's home."""
    words = [bwrap, "--die-with-parent", "--cap-drop", "ALL"]
    words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    words += ["--bind", "/proc", "/proc", *_devices(), "--dir", "/tmp", *mounts]
    if not _is_within(Path(bwrap), [*_SYSTEM, *_runtimes()]):
        words += [*_folder(Path(bwrap).parent), "--ro-bind", bwrap, bwrap]
    ids = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--inh-caps=-all"]
    return [*words, "--chdir", "/", "--", "setpriv", *ids, "--"]


def _mounts(sandbox: Sandbox) -> list[str]:
    """Outer folders come first, so that one may be hidden and another inside it shown."""
    system = [*map(Path, _SYSTEM), *(Path("/usr", name[1:]) for name in _SYSTEM)]
    shown = [path for path in {*_runtimes(), *sandbox.readable} - {*system} if path.exists()]
    steps = [(path, ["--ro-bind", str(path)]) for path in shown]
    if sandbox.writable is not None:
        steps.append((sandbox.writable, ["--bind", str(sandbox.writable)]))
    hidden = {path.resolve() for path in sandbox.hidden if path.is_dir()} - {*shown, *system}
    covered = sorted(path for path in hidden if _is_within(path, [*shown, *system]))
    steps += [(path, ["--tmpfs"]) for path in covered]
    words = _system()
    for path, step in sorted(steps):
        words += [*_folder(path.parent), *step, str(path)]
    for path in covered:
        words += ["--remount-ro", str(path)]
    return words


@cache
def _python() -> list[Path]:
    # Not a whole prefix, which may be ~/.local, with the user's data in it.
    prefixes = {sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}
    parts = [Path(p, part) for p in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    return [*parts, *_user_site(), _PRODUCT]


def _runtimes() -> list[Path]:
    return [*_python(), *_extra_folders()]


def _is_within(path: Path, folders: Iterable[Path | str]) -> bool:
    return any(map(path.is_relative_to, folders))


def _system() -> list[str]:
    words = []
    for path in _SYSTEM:
        if os.path.islink(path):
            words += ["--symlink", os.readlink(path), path]
        elif os.path.exists(path):
            words += ["--ro-bind", path, path]
    for pattern in _SETTINGS:
        for path in glob.glob(f"/etc/{pattern}"):
            words += [*_folder(Path(path).parent), "--ro-bind-try", path, path]
    return words


def _devices() -> list[str]:
    words = _folder(Path("/dev"))
    for name in _DEVICES:
        words += ["--dev-bind", f"/dev/{name}", f"/dev/{name}"]
    for name, target in _LINKS.items():
        words += ["--symlink", target, f"/dev/{name}"]
    return words


def _folder(path: Path) -> list[str]:
    """Make a folder that anyone may enter, which those that a mount implies are not."""
    return ["--dir", str(path)]


def _user_site() -> list[Path]:
    return [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []


def _extra_folders() -> list[Path]:
    listed = os.environ.get("TRIO_ARENA_SANDBOX_PATHS", "").split(os.pathsep)
    return [Path(folder).absolute() for folder in listed if folder]


@cache
def _claim_core() -> tuple[int, socket.socket]:
    """A core that the fewest other referees have given to their bots, for this process's life.

    The claim is a socket's name, which needs no file and is released however we end.
    """
    if sys.platform != "linux":
        raise NotImplementedError
    claim = socket.socket(socket.AF_UNIX)
    cores = sorted(os.sched_getaffinity(0))
    for attempt in count():
        share, index = divmod(attempt, len(cores))
        if share > 1024:
            break
        with suppress(OSError):
            claim.bind(f"\0trio-arena-core-{cores[index]}-{share}")
            break
    return cores[index], claim
