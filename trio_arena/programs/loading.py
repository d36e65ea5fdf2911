"""Loading a class that the user names as FILE.py:CLASS or MODULE:CLASS."""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from trio_arena.engine.bot import Bot
from trio_arena.failures import describe_failure


class LoadError(Exception):
    """The user's code cannot be loaded. The message is one line that says why."""


def load_class(spec: str) -> type:
    """Import the class, which runs the user's code: never pass text from the network."""
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise LoadError(f"{spec!r} is not FILE.py:CLASS or MODULE:CLASS")
    if source.endswith(".py") and not Path(source).is_file():
        raise LoadError(f"there is no file {source!r}")
    try:
        module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    except (Exception, SystemExit) as error:
        raise LoadError(f"cannot load {source!r}: {describe_failure(error)}") from None
    found = getattr(module, name, None)
    if not isinstance(found, type):
        raise LoadError(f"{source!r} has no class {name}")
    return found


def load_bot(spec: str) -> Bot:
    """Make a bot of the user's own class, in this process."""
    found = load_class(spec)
    if not issubclass(found, Bot):
        raise LoadError(f"{found.__name__} is not a subclass of trio_arena.Bot")
    try:
        return found()
    except Exception as error:
        raise LoadError(f"cannot make a {found.__name__}: {describe_failure(error)}") from None


def _import_module(name: str) -> ModuleType:
    # Last on the path, so that a file in the user's folder cannot stand in for a library.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    path = path.resolve()
    name = "_trio_arena_user_" + hashlib.sha256(bytes(path)).hexdigest()[:12]
    if name in sys.modules:
        return sys.modules[name]
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import the files beside it
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
