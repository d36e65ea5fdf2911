"""What can go wrong before a program runs, by its own fault or by the machine's."""

from trio_arena.failures import HostFault, ProgramFault

_SHOWN_LINES = 20


class BadProgram(ProgramFault):
    """The program cannot be found, built or started. The message is for the user."""


class BadFolder(BadProgram):
    """A folder or its archive cannot be used. The message is one line that says why."""


class BuildFailed(BadProgram):
    """A build failed, and the machine lacks nothing that it declares.

    The message has the reason, and then what the build wrote.
    """

    def __init__(self, reason: str, log: str, *, by_itself: bool = False) -> None:
        lines = log.splitlines()
        if len(lines) > 2 * _SHOWN_LINES:
            lines[_SHOWN_LINES:-_SHOWN_LINES] = ["..."]
        super().__init__("\n".join([reason, *lines]))
        self.reason = reason
        #: All that is kept of the compiler's words, safe in a terminal.
        self.log = log
        #: Whether it ended with an error of its own, and not by a signal or at one of our limits.
        self.by_itself = by_itself


class MissingRuntime(HostFault):
    """This machine lacks a compiler, a runtime or a library, or has one that is too old."""


class NoSandbox(HostFault):
    """The sandbox cannot work on this machine. The message says what to install or allow."""
