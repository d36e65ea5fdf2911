"""The four ways to name a bot: a built-in name, FILE.py:CLASS, cmd:COMMAND and dir:FOLDER."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import attrs

from trio_arena.engine.game import AnyGame
from trio_arena.games.catalog import UnknownBot, create_typed_bot, is_built_in
from trio_arena.programs.bot_folder import BotFolder, read_bot_folder
from trio_arena.programs.commands import python_module, split_command
from trio_arena.programs.faults import BadBot
from trio_arena.programs.folders import version_of
from trio_arena.programs.hints import hint_for_name
from trio_arena.programs.loading import origin_of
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
    #: Where it runs, unless it runs in a built copy.
    cwd: Path = Path()
    #: The folder that counts as the bot's, and that it sees in the sandbox.
    own_folder: Path | None = None
    #: What a dir: bot's folder holds.
    bot_folder: BotFolder | None = None
    #: The files of a game of the user's own, which a class bot's process loads too.
    game_files: tuple[Path, ...] = ()

    @property
    def version(self) -> str:
        """A hash of the bot's files, or "" if none is known."""
        if self.bot_folder is not None:
            return self.bot_folder.version
        each = [version_of(file.parent, [file.name]) for file in self.files if file.is_file()]
        return hashlib.sha256("".join(each).encode()).hexdigest()[:32] if each else ""


def read_spec(
    text: str, game: AnyGame, folder: Path = Path(), directory: Path | str | None = None
) -> Spec:
    """Read the name of a bot, or raise `BadBot`. Runs no bot code.

    The bot runs in `folder`, or in `directory` if there is one, which is taken from `folder`.
    The paths in `text` are taken from where it runs.
    """
    if directory is not None:
        folder = folder / os.path.expanduser(directory)
        if not os.path.isdir(folder):
            raise BadBot(printable(f"there is no folder {str(directory)!r}"))
    if text.startswith("dir:"):
        return _folder(text.removeprefix("dir:").strip(), game, folder)
    if text.startswith("cmd:"):
        spec = _program(text.removeprefix("cmd:"), folder)
    elif ":" in text:
        spec = _class(text, game, folder)
    else:
        return _built_in(text, game, folder)
    script_folder = spec.files[-1].parent if spec.files else None
    own = folder if directory is not None or script_folder is None else script_folder
    return attrs.evolve(spec, cwd=folder, own_folder=own.resolve())


def source_file(source: str) -> str:
    """Where the FILE.py or MODULE before a class's name would be, if it is the user's own."""
    return source if source.endswith(".py") else source.replace(".", "/") + ".py"


def player_name_of(text: str) -> str:
    """The name under which a match stores the bot that was given as `text`.

    The bot's files need not exist any more. Text in no outside bot's form is returned as it is.
    """
    if text.startswith("dir:"):
        return _short(Path(text.removeprefix("dir:").strip()).expanduser().resolve().name)
    if text.startswith("cmd:"):
        with suppress(BadBot):
            return _program(text.removeprefix("cmd:"), Path()).name
    source, _, name = text.rpartition(":")
    return name[:NAME_LENGTH] if source.endswith(".py") and name.isidentifier() else text


def _built_in(name: str, game: AnyGame, folder: Path) -> Spec:
    try:
        create_typed_bot(game, name)
    except UnknownBot as error:
        forms = hint_for_name(name, folder) or "or give FILE.py:CLASS, cmd:COMMAND or dir:FOLDER"
        raise BadBot(printable(f"{name!r}: {error}, {forms}")) from None
    return Spec(name)


def _short(name: str) -> str:
    return printable(name).strip()[:NAME_LENGTH] or "program"


def _program(line: str, folder: Path) -> Spec:
    try:
        words = [os.path.expanduser(word) for word in split_command(line)]
    except ValueError as error:
        raise BadBot(f"cannot read the command {line!r}: {str(error).lower()}") from None
    if not words:
        raise BadBot("cmd: must be followed by a command")
    program = [words[0]] if os.path.dirname(words[0]) else []
    # Only the first: a later one is as likely to be a file that the bot writes.
    script = [word for word in words[1:] if os.path.isfile(folder / word)][:1]
    name = _short(Path((script or words)[0]).stem)
    return Spec(name, tuple(words), files=tuple(folder / word for word in program + script))


def _class(text: str, game: AnyGame, folder: Path) -> Spec:
    source, _, name = text.rpartition(":")
    if not source or not name.isidentifier():
        raise BadBot(f"{text!r} is not FILE.py:CLASS, cmd:COMMAND or dir:FOLDER")
    arguments = [text]
    game_files: tuple[Path, ...] = ()
    kind = type(game)
    if not (is_built_in(game) or "." in kind.__qualname__):
        origin = origin_of(kind)
        arguments += [origin.spec, str(origin.folder or "")]
        game_files = origin.files
    return Spec(
        name[:NAME_LENGTH],
        python_module("trio_arena.programs.class_host", *arguments),
        hosted=True,
        files=(folder / source_file(source),),
        game_files=game_files,
    )


def _folder(text: str, game: AnyGame, folder: Path) -> Spec:
    if not text:
        raise BadBot("dir: must be followed by a folder")
    path = folder / os.path.expanduser(text)
    if os.path.isfile(path):
        cure = f"write dir:{os.path.dirname(text) or '.'} for the folder that it is in"
        raise BadBot(printable(f"{text!r} is a file; {cure}"))
    bot = read_bot_folder(path)
    if bot.recipe.bot_class is None:
        spec = Spec("", bot.recipe.run)
    else:
        spec = _class(bot.recipe.bot_class, game, bot.path)
    return attrs.evolve(
        spec,
        name=_short(bot.path.name),
        files=tuple(bot.path / name for name in bot.files),
        cwd=bot.path,
        own_folder=bot.path,
        bot_folder=bot,
    )
