"""Loading a class that the user names as FILE.py:CLASS or MODULE:CLASS.

The file becomes one ordinary module under its own name, and its folder goes first on the path, as
when Python runs it. A module that is loaded already, under the name of a file in that folder, has
to make way. After a game has loaded, the libraries get their names back, since we go on using them.
"""

import importlib
import importlib.util
import inspect
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import BuiltinImporter, FrozenImporter
from pathlib import Path
from types import ModuleType

import attrs

from trio_arena.engine.bot import Bot
from trio_arena.engine.game import Game
from trio_arena.failures import describe_failure, is_library

# A bot is often called random.py, and the bots beside it still mean Python's own. The rest
# are what the bot pipe itself goes on using.
_NEVER_REPLACED = ("random", "trio_arena", "attr", "attrs", "msgspec", "__main__")

_by_file: dict[Path, ModuleType] = {}


class LoadError(Exception):
    """The user's code cannot be loaded. The message is one line that says why."""


@attrs.frozen
class Origin:
    """How another process can load a class."""

    spec: str
    #: Where `spec` is taken from, unless the class is a library's.
    folder: Path | None = None
    #: The user's files that it may need: its own, and the loaded modules beside it.
    files: tuple[Path, ...] = ()


def load_class(spec: str, folder: Path = Path(), *, for_good: bool = False) -> type:
    """Import the class, which runs the user's code: never pass text from the network.

    Args:
        spec: FILE.py:CLASS or MODULE:CLASS.
        folder: Where the file or module is taken from.
        for_good: Whether the files beside it go on winning over libraries after it has loaded.

    Raises:
        LoadError: Its `__cause__` is any exception of the user's code.
    """
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise LoadError(f"{spec!r} is not FILE.py:CLASS or MODULE:CLASS")
    file = folder / os.path.expanduser(source) if source.endswith(".py") else None
    if file is not None and not file.is_file():
        raise LoadError(f"there is no file {source!r}")
    try:
        if file is None:
            with _first_on_path(folder.resolve(), for_good=for_good):
                module = importlib.import_module(source)
        else:
            module = _import_file(file.resolve(), for_good=for_good)
    except (Exception, SystemExit) as error:
        raise LoadError(f"cannot load {source!r}: {describe_failure(error)}") from error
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


def load_bot(spec: str) -> Bot:
    """Make a bot of the user's own class, in a process that is there for nothing else."""
    found = load_class(spec, for_good=True)
    if not issubclass(found, Bot):
        raise LoadError(f"{found.__name__} is not a subclass of trio_arena.Bot")
    try:
        return found()
    except Exception as error:
        raise LoadError(f"cannot make a {found.__name__}: {describe_failure(error)}") from error


def as_imported_now(kind: type) -> type:
    """`kind`, or its namesake in a copy of its file that has since taken over its module's name.

    A bot with its own copy of the game must get views made of that copy's classes, or none of them
    would equal what it has imported.
    """
    module = sys.modules.get(kind.__module__.partition("@")[0])
    namesake = getattr(module, kind.__name__, None) if module and _users_file(module) else None
    return namesake if isinstance(namesake, type) else kind


def origin_of(kind: type) -> Origin:
    """Where a class that is loaded here came from."""
    file = Path(inspect.getfile(kind)).resolve()
    module = kind.__module__.partition("@")[0]
    if is_library(str(file)):
        return Origin(f"{module}:{kind.__name__}")
    depth = module.count(".") + (file.name == "__init__.py")
    folder = file.parents[depth]
    loaded = filter(None, map(_users_file, list(sys.modules.values())))
    files = sorted({file, *(each for each in loaded if each.is_relative_to(folder))})
    return Origin(f"{module if depth else file}:{kind.__name__}", folder, tuple(files))


def _import_file(file: Path, *, for_good: bool) -> ModuleType:
    name = file.stem.replace(".", "_")
    holder = sys.modules.get(name)
    if holder is not None and _users_file(holder) == file:
        return holder
    if file in _by_file:
        return _by_file[file]
    # A file with a library's name cannot have it, or it could not import that library.
    taken = name in sys.stdlib_module_names or (holder is not None and not _users_file(holder))
    with _first_on_path(file.parent, for_good=for_good, spare=name if taken else ""):
        name = _alias(name) if taken else name
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            sys.modules.pop(name, None)
            raise
    _by_file[file] = module
    return module


@contextmanager
def _first_on_path(folder: Path, *, for_good: bool, spare: str = "") -> Iterator[None]:
    importlib.invalidate_caches()
    beside = {found.name for found in pkgutil.iter_modules([str(folder)])}
    if spare in beside & sys.stdlib_module_names:
        importlib.import_module(spare)
    libraries = _make_way(folder, beside - {spare, *_NEVER_REPLACED})
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        if not for_good:
            sys.path.remove(str(folder))
            if str(folder) not in sys.path:
                sys.path.append(str(folder))  # for what it imports later
            for name in beside & {*libraries, *sys.stdlib_module_names}:
                if name in sys.modules and _users_file(sys.modules[name]):
                    _rename(name)
            sys.modules.update(libraries)


def _make_way(folder: Path, names: set[str]) -> dict[str, ModuleType]:
    """Free `names` for the files in `folder`, and return the libraries that had them."""
    libraries = {}
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top not in names or BuiltinImporter.find_spec(top) or FrozenImporter.find_spec(top):
            continue
        if (file := _users_file(module)) is None:
            if getattr(module, "__file__", None):
                libraries[name] = sys.modules.pop(name)
        elif file != folder / f"{top}.py" and not file.is_relative_to(folder / top):
            _rename(name)
    return libraries


def _rename(name: str) -> None:
    """Move a user's module to a free name. Annotations are read through a class's module."""
    alias = _alias(name)
    module = sys.modules[alias] = sys.modules.pop(name)
    for value in vars(module).values():
        if isinstance(value, type) and value.__module__ == name:
            value.__module__ = alias


def _alias(name: str) -> str:
    """A free name for a module, such as "game@2", which no import can ask for."""
    number = 2
    while f"{name}@{number}" in sys.modules:
        number += 1
    return f"{name}@{number}"


def _users_file(module: ModuleType) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return Path(file).resolve() if isinstance(file, str) and not is_library(file) else None
