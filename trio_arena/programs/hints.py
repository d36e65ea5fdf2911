"""The usual cause and cure when a program cannot start, ends, or gives no answer."""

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
NO_NEWLINE = "it wrote no newline after its answer"
UNREAD = "it must read stdin line by line, and a slow start needs more --start-seconds"
BUSY = "it was still computing, so look for an endless loop, or raise --move-seconds"

_SHELL_WORDS = ("&&", "||", "|", "<", ">", ">>", "2>", "2>&1")
_RUN_WITH = {".py": "python3", ".js": "node", ".java": "java", ".sh": "sh", ".jar": "java -jar"}
_LINE_ENDINGS = "the script has Windows line endings, so save it with LF"
_TOO_MANY = "it may have passed the limit on processes and threads"
_EXITS = (
    (r"\\r['’]: (command not found|No such file)", _LINE_ENDINGS),
    (r"can't open file|Unable to access jarfile|sh: .*cannot open|file not found: \S+\.java",
     "check the file's name, and the folder that the bot runs in"),
    (r"No module named '?([\w.]+)", "install {0} for that Python, or put it beside the bot"),
    (r"Cannot find module '([^']+)'", "Node.js did not find {0}, so check its name and folder"),
    (r"require is not defined", "the file is an ES module, so use import or name it .cjs"),
    (r"Cannot use import statement", "name the file .mjs, or use require"),
    (r"(prompt|readline) is not defined", "read lines with require('readline')"),
    (r"Could not find or load main class",
     "compile it first, and give the class's name with its package and -cp, without .class"),
    (r"UnsupportedClassVersionError", "it was compiled for a newer Java than this machine's"),
    (r"should be declared in a file named", "a public class must have its file's name"),
    (r"Main method not found|main\(String\[\]\)", "it needs public static void main(String[])"),
    (r"NoSuchElementException", "make one Scanner for all input, and stop at its end"),
    (r"can't start new thread|unable to create native thread|[Cc]an(no|')t fork"
     r"|Resource temporarily unavailable", _TOO_MANY),
    (r"MemoryError|bad_alloc|heap out of memory", "it ran out of memory; see --memory-mb"),
    (r"RecursionError|StackOverflowError|Maximum call stack", "a recursion went too deep"),
    (r"prlimit: failed to execute (\S+): No such",
     "the sandbox has no {0}, or no program that its #! line names"),
    (r"Read-only file system", "in the sandbox it may write only in /tmp"),
    (r"No space left on device|File too large", "it filled the space that it may write"),
    (r"Network is unreachable|failure in name resolution", "the sandbox has no network"),
    (r"error while loading shared|GLIBC\w*_[\d.]+' not found", "build it on this machine"),
    (r"FileNotFound|ENOENT|NoSuchFileException",
     "a path is taken from the folder that the bot runs in, which dir:FOLDER makes its own"),
    (r"Permission denied", "a file may not be read or run, so check its mode (chmod a+rx)"),
    (r"(\S+): (?:command )?not found", "{0} is not installed, or is misspelt"),
    (r"BdbQuit", "no debugger can read stdin here, so see Debugging in docs/reference/bots.md"),
    (r"EOFError", "stdin carries the referee's messages, and nothing can be typed there"),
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
_FLUSHES = (
    (r"python|\.py$", "print(..., flush=True)"),
    (r"\bjava\b", "println and flush()"),
    (r"node|\.[cm]?js$", "console.log for each line as it comes, not at the end of stdin"),
)


def hint_for_start(name: str, folder: Path) -> str:
    """Why the program `name` cannot be run in `folder`, or "" if nothing shows."""
    file = folder / name
    if os.path.isdir(file):
        return "it is a folder, so name it as dir:FOLDER"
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
    if file.suffix in _RUN_WITH and file.suffix != ".sh":
        return f"say what runs it, as in `{_RUN_WITH[file.suffix]} {name}`"
    if file.suffix in (".c", ".cc", ".cpp"):
        return "it is source code, so compile it, or put it in a folder as bot.cpp for dir:FOLDER"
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


def hint_for_exit(log: Sequence[str], code: int) -> str:
    """The usual cure for a program that logged this and ended so, or "". A signal is negative."""
    text = "\n".join(log)
    for pattern, cure in _EXITS:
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


def hint_for_early_exit(*, answered: bool) -> str:
    """For a bot that ended without any error."""
    if answered:
        return "it must keep reading lines until its input ends, since it plays many games"
    return (
        "it must read a line and answer it, in a loop; a subclass of Bot is named as FILE.py:CLASS"
    )


def hint_for_silence(command: Sequence[str]) -> str:
    """For a program that has read its first question, and sits waiting with nothing written."""
    words = "\n".join(command[:3])
    ways = (way for sign, way in _FLUSHES if re.search(sign, words, re.MULTILINE))
    how = next(ways, "std::endl or fflush(stdout) in C++")
    return f"it sat waiting, so flush each answer ({how}), and read one line at a time"


def hint_for_answer(line: bytes) -> str:
    """The usual cure for a line that is no answer, or ""."""
    line = line.strip()
    if not line:
        return "print no blank lines"
    if b"\0" in line:
        return "write UTF-8, not UTF-16"
    if re.match(rb"\{\s*('|\w+\s*[:=])|\[object Object\]", line):
        return "write JSON with double quotes, as json.dumps and JSON.stringify do"
    if line in (b"{", b"["):
        return "write the whole answer on one line"
    if line in (b"null", b"None", b"undefined"):
        return "the function that chooses a move returned nothing"
    if re.match(rb'\[\s*\d|\(|\d|"', line):
        return "an answer is a JSON object, such as one of the turn's `legal`"
    return "" if line.startswith(b"{") else "print anything but answers to stderr"


def with_hint(reason: str, hint: str) -> str:
    return f"{reason}; {hint}" if hint else reason


def hint_for_name(name: str, folder: Path) -> str:
    """How to name the bot, if `name` is a file or folder that was given by itself. Else ""."""
    if name and os.path.isdir(folder / name):
        return f"or write dir:{name} for that folder"
    if os.path.isfile(folder / name):
        line = f"{_RUN_WITH.get(Path(name).suffix, '')} {name}".strip()
        as_class = f" or {name}:CLASS" if name.endswith(".py") else ""
        return f'or write "cmd:{line}"{as_class} for that file'
    return ""
