"""The three ways to name a bot: a built-in name, FILE.py:CLASS and cmd:COMMAND."""

import inspect
import os
import shlex
import sys
from pathlib import Path

import attrs

from trio_arena.engine.game import AnyGame
from trio_arena.games.catalog import GAMES, UnknownBot, create_bot, is_built_in
from trio_arena.programs.faults import BadBot
from trio_arena.text import NAME_LENGTH, printable


@attrs.frozen
class Spec:
    """A bot that has been named but not started. Paths may be relative."""

    #: Short and printable, so that it can serve as a player's name.
    name: str
    #: What starts the bot. A built-in one has none.
    command: tuple[str, ...] = ()
    #: Whether the command is `class_host`, which says when it has loaded.
    hosted: bool = False
    #: The files that hold the bot's code, as far as its name tells.
    files: tuple[Path, ...] = ()


def python_module(name: str, *arguments: str) -> tuple[str, ...]:
    """The command that runs one of our modules in a new process."""
    # -P keeps the user's folder off the front of the path, where a random.py would break Python.
    return (sys.executable, "-P", "-m", name, *arguments)


def read_spec(text: str, game: AnyGame, folder: Path = Path()) -> Spec:
    """Read the name of a bot that is to run in `folder`, or raise `BadBot`. Runs no bot code."""
    if text.startswith("cmd:"):
        return _program(text.removeprefix("cmd:"), folder)
    if ":" in text:
        return _class(text, game, folder)
    try:
        create_bot(game, text)
    except UnknownBot as error:
        raise BadBot(
            printable(f"{text!r}: {error}, or give FILE.py:CLASS or cmd:COMMAND")
        ) from None
    return Spec(text)


def source_file(source: str) -> str:
    """Where the FILE.py or MODULE before a class's name would be, if it is the user's own."""
    return source if source.endswith(".py") else source.replace(".", "/") + ".py"


def _program(line: str, folder: Path) -> Spec:
    try:
        words = [os.path.expanduser(word) for word in shlex.split(line, posix=os.name == "posix")]
    except ValueError as error:
        raise BadBot(f"cannot read the command {line!r}: {str(error).lower()}") from None
    if not words:
        raise BadBot("cmd: must be followed by a command")
    program = [words[0]] if os.path.dirname(words[0]) else []
    # Only the first: a later one is as likely to be a file that the bot writes.
    script = [word for word in words[1:] if os.path.isfile(folder / word)][:1]
    name = printable(Path((script or words)[0]).stem).strip()[:NAME_LENGTH] or "program"
    return Spec(name, tuple(words), files=tuple(folder / word for word in program + script))


def _class(text: str, game: AnyGame, folder: Path) -> Spec:
    source, _, name = text.rpartition(":")
    if not source or not name.isidentifier():
        raise BadBot(f"{text!r} is not FILE.py:CLASS or cmd:COMMAND")
    command = python_module("trio_arena.programs.class_host", text, *_own_game(game))
    return Spec(name[:NAME_LENGTH], command, hosted=True, files=(folder / source_file(source),))


def _own_game(game: AnyGame) -> list[str]:
    """How another process can load `game`, if it cannot do so by the game's name."""
    kind = type(game)
    if (is_built_in(game) and game.name in GAMES) or "." in kind.__qualname__:
        return []
    importable = not kind.__module__.startswith("_")
    return [f"{kind.__module__ if importable else inspect.getfile(kind)}:{kind.__name__}"]
