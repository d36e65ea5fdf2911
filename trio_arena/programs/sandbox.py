"""The sandbox, for those who use it. `bubblewrap.py` says how it is made."""

import sys
from collections.abc import Sequence

import trio

from trio_arena.programs.bubblewrap import PRIVATE_NETWORK, Sandbox, is_root, require_tools
from trio_arena.programs.faults import NoSandbox
from trio_arena.programs.process import CannotStart, open_program

__all__ = ["Sandbox", "check_sandbox", "in_private_network"]

_CHECK_SECONDS = 60
_CURES = {
    "Unknown option": "install bubblewrap 0.8 or newer",
    "setpriv": "run it as an ordinary user, or let root change to the user 65534",
    "python": "install Python and Trio Arena where any user may read them (chmod -R a+rX)",
}
_ALLOW_NAMESPACES = (
    "allow unprivileged user namespaces: on Ubuntu with `sysctl "
    "kernel.apparmor_restrict_unprivileged_userns=0`, on Debian with `sysctl "
    "kernel.unprivileged_userns_clone=1`, in Docker with `--privileged`"
)


async def check_sandbox() -> None:
    """Run a program in the sandbox, or raise `NoSandbox` with what to install or allow."""
    said = f"it did not start within {_CHECK_SECONDS} s"
    command = (sys.executable, "-S", "-c", "")
    try:
        with trio.move_on_after(_CHECK_SECONDS):
            async with open_program(command, cwd="/", sandbox=Sandbox()) as program:
                if await program.wait() == 0:
                    return
            said = " ".join(program.log.tail(2)) or f"it {program.describe_exit()}"
    except CannotStart as error:
        said = str(error)
    cure = next((cure for sign, cure in _CURES.items() if sign in said), _ALLOW_NAMESPACES)
    raise NoSandbox(f"the sandbox does not work on this machine ({said}); {cure}")


def in_private_network(command: Sequence[str]) -> list[str]:
    """Wrap a trusted command so that its only network is a loopback of its own.

    It keeps our files and rights. The programs that it starts in a `Sandbox` with
    `shared_loopback` can reach it and each other, and nothing else. Raises `NoSandbox`.
    """
    words = [require_tools(), "--dev-bind", "/", "/", "--unshare-net"]
    rights = ["--cap-add", "ALL"] if is_root() else []
    return [*words, *rights, "--setenv", PRIVATE_NETWORK, "1", "--", *command]
