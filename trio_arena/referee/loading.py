"""Loading a class that the user names as FILE.py:CLASS or MODULE:CLASS.

The file becomes an ordinary module, and finds the modules beside it as it would if Python ran it.
One process has one module of each name. So a file that imports a neighbour whose name is taken, by
a library or by another folder's file, is refused.
"""

import importlib
import importlib.util
import inspect
import itertools
import sys
from pathlib import Path
from types import ModuleType

from trio_arena.engine.bot import Bot
from trio_arena.engine.game import Game
from trio_arena.failures import describe_failure, is_library
from trio_arena.programs.class_names import ClassName, split_class
from trio_arena.programs.file_lists import imported_files
from trio_arena.programs.sources import Source, class_file, class_source

#: For each file that a class was loaded from, what it and the modules that it imports held then.
_loaded_texts: dict[Path, dict[Path, bytes]] = {}


class LoadError(ValueError):
    """The user's code cannot be loaded. The message is one line that says why."""


def load_class(spec: str, folder: Path = Path()) -> type:
    """Import the class from `folder`. That runs the user's code: never pass text from the network.

    Raises:
        LoadError: Its `__cause__` is any exception of the user's code.
    """
    source, name, arguments = _split(spec)
    if arguments:
        raise LoadError(f"only a bot takes arguments, so give those of {name} with --option")
    file, is_path = class_file(spec, folder).resolve(), source.endswith(".py")
    if is_path and not file.is_file():
        raise LoadError(f"there is no file {source!r}")
    home = file.parent if is_path else folder.resolve()
    neighbours = imported_files(file, home)
    _refuse_clashes(neighbours, home)
    importlib.invalidate_caches()
    sys.path.insert(0, str(home))
    try:
        module = _import_file(file) if is_path else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise LoadError(f"cannot load {source!r}: {describe_failure(error)}") from error
    finally:  # its folder goes behind the libraries that we have yet to import
        sys.path[:] = [*(each for each in sys.path if each != str(home)), str(home)]
    if file.is_file() and file not in _loaded_texts:
        _loaded_texts[file] = {each: each.read_bytes() for each in (file, *neighbours)}
    found = getattr(module, name, None)
    if not isinstance(found, type):
        own = [
            key
            for key, value in vars(module).items()
            if isinstance(value, type)
            and issubclass(value, Bot | Game)
            and value.__module__ == module.__name__
        ]
        others = f"; it has {', '.join(own)}" if own else ""
        raise LoadError(f"{source!r} has no class {name}{others}")
    return found


def refuse_edited(spec: str) -> None:
    """Raise `LoadError` if this process would run other code for a class than a new one would.

    Python imports a file once, and in a notebook it may have been edited since.
    """
    for file, text in _loaded_texts.get(class_file(spec, Path()).resolve(), {}).items():
        if not file.is_file() or file.read_bytes() != text:
            raise LoadError(
                f"{file.name} has changed since it was loaded, so restart Python, or your "
                "notebook's kernel"
            )


def load_bot(spec: str) -> Bot:
    """Make a bot of the user's own class, with any arguments in `spec`. Raises `LoadError`."""
    named = _split(spec)
    found = load_class(f"{named.place}:{named.name}")
    if not issubclass(found, Bot):
        raise LoadError(f"{found.__name__} is not a subclass of trio_arena.Bot")
    try:
        values, by_name = named.values()
    except ValueError as error:
        raise LoadError(str(error)) from None
    try:
        return found(*values, **by_name)
    except Exception as error:
        raise LoadError(f"cannot make a {found.__name__}: {describe_failure(error)}") from error


def _split(spec: str) -> ClassName:
    if (named := split_class(spec)) is None:
        raise LoadError(f"{spec!r} is not FILE.py:CLASS or MODULE:CLASS")
    return named


def source_of_class(kind: type) -> Source:
    """How another process can load a class that is loaded here."""
    try:
        file, module = Path(inspect.getfile(kind)).resolve(), kind.__module__
    except (OSError, TypeError):  # as for a class that is written in a notebook
        raise LoadError(
            f"a bot in another process cannot load {kind.__name__}, which is in no file. Save it "
            "in one, or give the bot as an object"
        ) from None
    depth = module.count(".") + (file.name == "__init__.py")
    name = module if depth or is_library(str(file)) else file.name
    return class_source(
        f"{name}:{kind.__name__}", Path() if is_library(str(file)) else file.parents[depth]
    )


def _refuse_clashes(neighbours: list[Path], home: Path) -> None:
    for needed in neighbours:
        name = Path(needed.relative_to(home).parts[0]).stem
        # A bot is often called random.py, and the bots beside it still mean Python's own.
        if name in ("random", "trio_arena") or (holder := sys.modules.get(name)) is None:
            continue
        held = _file_of(holder)
        if held is None or (
            name not in (held.stem, held.parent.name) or home not in held.parents[:2]
        ):
            other = "a library" if held is None or is_library(str(held)) else held
            raise LoadError(f"{needed.relative_to(home)} has the same name as {other}; rename it")


def _import_file(file: Path) -> ModuleType:
    """Import it under its own name, or under a numbered one if that is another module's."""
    stem = file.stem.replace(".", "_")
    for name in itertools.chain([stem], (f"{stem}@{number}" for number in itertools.count(2))):
        if name in sys.modules and _file_of(sys.modules[name]) == file:
            return sys.modules[name]
        if name not in sys.modules and name not in sys.stdlib_module_names:
            break
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _file_of(module: ModuleType) -> Path | None:
    file = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    return Path(file).resolve() if file else None
