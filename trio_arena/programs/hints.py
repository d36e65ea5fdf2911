"""The usual cause and cure when a program cannot start, ends, or fails."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from trio_arena.programs.commands import is_inside

#: What to install for each program that a machine may lack.
RUNTIMES = {
    **dict.fromkeys(("java", "javac", "jar"), "a JDK"),
    **dict.fromkeys(("node", "nodejs", "npm"), "Node.js"),
    **dict.fromkeys(("g++", "gcc", "c++", "cc", "clang", "clang++"), "a C++ compiler"),
    **dict.fromkeys(("cargo", "rustc"), "Rust"),
    **{name: name for name in ("make", "cmake", "go", "gradle", "mvn", "dotnet", "ruby", "bash")},
}

NO_SHELL = "no shell runs the command, so write sh -c '...'"

_SHELL_WORDS = ("&&", "||", "|", "<", ">", ">>", "2>", "2>&1")
RUN_WITH = {".py": "python3", ".js": "node", ".java": "java", ".sh": "sh", ".jar": "java -jar"}
_LINE_ENDINGS = "the script has Windows line endings, so save it with LF"
_TOO_MANY = "it may have passed the limit on processes and threads"
#: A pattern for what a program has written, and the cure. `{0}` is the pattern's first group.
Hints = Sequence[tuple[str, str]]

# For any program. Those who run one kind of program add their own.
_EXITS: Hints = (
    (r"\\r['’]: (command not found|No such file)", _LINE_ENDINGS),
    (r"can't open file|Unable to access jarfile|sh: .*cannot open|file not found: \S+\.java",
     "check the file's name, and the folder that it runs in"),
    (r"No module named '?([\w.]+)", "install {0} for that Python, or put it beside the program"),
    (r"Cannot find module '([^']+)'", "Node.js did not find {0}, so check its name and folder"),
    (r"require is not defined", "the file is an ES module, so use import or name it .cjs"),
    (r"Cannot use import statement", "name the file .mjs, or use require"),
    (r"Could not find or load main class",
     "compile it first, and give the class's name with its package and -cp, without .class"),
    (r"UnsupportedClassVersionError", "it was compiled for a newer Java than this machine's"),
    (r"should be declared in a file named", "a public class must have its file's name"),
    (r"Main method not found|main\(String\[\]\)", "it needs public static void main(String[])"),
    (r"HeadlessException|no display name", "it opens a window, and there is no screen"),
    (r"can't start new thread|unable to create native thread|[Cc]an(no|')t fork"
     r"|Resource temporarily unavailable", _TOO_MANY),
    (r"MemoryError|bad_alloc|heap out of memory", "it ran out of memory"),
    (r"RecursionError|StackOverflowError|Maximum call stack", "a recursion went too deep"),
    (r"prlimit: failed to execute (\S+): No such",
     "the sandbox has no {0}, or no program that its #! line names"),
    (r"Read-only file system", "in the sandbox it may write only in /tmp"),
    (r"No space left on device|File too large", "it filled the space that it may write"),
    (r"Network is unreachable|failure in name resolution|UnknownHost|gaierror",
     "it looks for another machine, and the sandbox has no network"),
    (r"error while loading shared|GLIBC\w*_[\d.]+' not found", "build it on this machine"),
    (r"FileNotFound|ENOENT|NoSuchFile",
     "it opens a file that is not there, perhaps by a path of its author's machine"),
    (r"Permission denied", "a file may not be read or run, so check its mode (chmod a+rx)"),
    (r"(\S+): (?:command )?not found", "{0} is not installed, or is misspelt"),
    (r"Non-UTF-8 code|unmappable character", "save its source as UTF-8"),
    (r"SyntaxError|IndentationError|TabError|compilation failed", "its source has a mistake"),
)  # fmt: skip
_SIGNALS = {
    4: "it may be built for another processor, or a function may lack its return",
    6: "an assertion failed, or an exception was not caught",
    8: "it probably divided a whole number by zero",
    9: "the system may have run out of memory",
    11: "look for an index out of range, a bad pointer, or a recursion that goes too deep",
    25: "it wrote a file that is too large",
}
# The same faults, as exit codes on Windows.
_WINDOWS_CODES = {0xC000001D: 4, 0xC0000409: 6, 0xC0000094: 8, 0xC0000005: 11, 0xC00000FD: 11}


def hint_for_start(name: str, folder: Path) -> str:
    """Why the program `name` cannot be run in `folder`, or "" if nothing shows."""
    file = folder / name
    if os.path.isdir(file):
        return "it is a folder"
    if not os.path.isfile(file):
        return _hint_for_missing(name, file)
    try:
        with file.open("rb") as opened:
            first = opened.readline(200)
    except OSError:
        return "it may not be read"
    if first.startswith(b"#!"):
        return _hint_for_script(name, file, first)
    if first.startswith(b"\xef\xbb\xbf#!"):
        return "a byte order mark hides its #! line, so save it as UTF-8 without one"
    if file.suffix in RUN_WITH and file.suffix != ".sh":
        return f"say what runs it, as in `{RUN_WITH[file.suffix]} {name}`"
    if file.suffix in (".c", ".cc", ".cpp"):
        return "it is source code, so compile it, or name its folder"
    if file.suffix == ".class":
        return f"run it as `java {file.stem}`"
    if not os.access(file, os.X_OK):
        return f"let it run with `chmod +x {name}`"
    if b"\0" in first:
        return "it may be built for another system, so build it on this one"
    return "a script needs a first line such as #!/bin/sh"


def _hint_for_missing(name: str, file: Path) -> str:
    if name in RUNTIMES:
        return f"install {RUNTIMES[name]}, or put it on the PATH"
    if name in ("cd", "source", "export") or "=" in name:
        return NO_SHELL
    if any(os.path.isfile(f"{file}{ending}") for ending in (".cpp", ".cc", ".c")):
        return "compile it first"
    return "check its name, and the folder that it runs in"


def _hint_for_script(name: str, file: Path, first: bytes) -> str:
    if first.endswith(b"\r\n"):
        return _LINE_ENDINGS
    if not os.access(file, os.X_OK):
        return f"let it run with `chmod +x {name}`"
    interpreter = os.fsdecode(b"".join(first[2:].split()[:1]))
    return (
        "" if os.path.exists(interpreter) else f"its #! line names {interpreter}, which is missing"
    )


def hint_for_exit(log: Sequence[str], code: int, own: Hints = ()) -> str:
    """The usual cure for a program that logged this and ended so, or "".

    A signal is a negative `code`. The caller's `own` hints go before those for any program.
    """
    text = "\n".join(log)
    for pattern, cure in (*own, *_EXITS):
        if found := re.search(pattern, text):
            return cure.format(*found.groups())
    return _SIGNALS.get(_WINDOWS_CODES.get(code, -code), "")


def hint_for_command(command: Sequence[str], folder: Path) -> str:
    """A mistake in a command, or in the shell script that it names, or ""."""
    if any(word in _SHELL_WORDS for word in command):
        return NO_SHELL
    for word in command[:2]:
        with suppress(OSError, ValueError):
            if is_inside(word, folder) and (file := folder / word).is_file():
                with file.open("rb") as opened:
                    first = opened.readline(200)
                if first.endswith(b"\r\n") and (file.suffix == ".sh" or first.endswith(b"sh\r\n")):
                    return _LINE_ENDINGS
    return ""


def with_hint(reason: str, hint: str) -> str:
    return f"{reason}; {hint}" if hint else reason
