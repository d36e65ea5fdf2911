"""Which files make up a program, the hash that is their version, and copying them."""

import ast
import hashlib
import io
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, islice
from operator import truediv
from pathlib import Path

import attrs

from trio_arena.net.limits import MIB
from trio_arena.programs.faults import BadFolder
from trio_arena.text import printable

#: The names of files and folders that are no part of any program.
LITTER = re.compile(
    r"\.(git|hg|svn|idea|vscode|gradle|cache|venv|tox|ipynb_checkpoints|DS_Store|\w+_cache)"
    r"|venv|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|\._.*|.*\.(pyc|swp)|.*~"
    r"|arena\.sqlite3.*|.*Zone\.Identifier"
)
#: The file by which a folder of any name is one of Python's virtual environments.
VENV_MARK = "pyvenv.cfg"
_OUTPUT_FOLDERS = re.compile(r"build|target|out|obj|cmake-build-.*")
_OUTPUT_ENDINGS = (".o", ".obj", ".class", ".exe", ".pdb")
# How a compiled program begins on Linux and on macOS, where its name has no ending to tell by.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
DEEPEST = 40


@attrs.frozen(kw_only=True)
class FolderLimits:
    """How much a folder may hold, apart from what `list_files` leaves out."""

    most_files: int = 20_000
    most_bytes: int = 1024 * MIB

    def check(self, files: int, size: int) -> None:
        """Raise `BadFolder` if that many files, of that size in all, are too much."""
        if files > self.most_files:
            raise BadFolder(f"it has more than {self.most_files:,} files")
        if size > self.most_bytes:
            raise BadFolder(f"its files hold more than {self.most_bytes / MIB:g} MiB")


USUAL_LIMITS = FolderLimits()


def list_files(
    folder: Path, *, built: bool = True, limits: FolderLimits = USUAL_LIMITS
) -> list[str]:
    """The files that make up `folder`, as sorted relative paths with forward slashes.

    Version control, caches, data folders and links that lead out of it are left out. So is the
    usual build output, if the folder is to be `built`: without a build, compiled files may be all
    that there is to run.

    Raises:
        BadFolder: It is missing or too large.
    """
    if not os.path.isdir(folder):
        raise BadFolder(printable(f"there is no folder {str(folder)!r}"))
    names, size = [], 0
    with _naming(folder):
        for file in _walk(folder, folder.resolve(), built, 0):
            names.append(file.relative_to(folder).as_posix())
            size += file.stat().st_size
            limits.check(len(names), size)
    return sorted(names)


def imported_files(script: Path, folder: Path) -> list[Path]:
    """The Python modules in `folder` that `script` imports, directly or through each other.

    It reads the source and runs none of it, so it misses what `importlib` is asked for by name.
    """
    found, unread = {script}, [script]
    while unread:
        for module in _imports_of(unread.pop(), folder):
            for file in (module.with_name(f"{module.name}.py"), module / "__init__.py"):
                if file not in found and os.path.isfile(file):
                    found.add(file)
                    unread.append(file)
    return sorted(found - {script})


def _imports_of(file: Path, folder: Path) -> Iterator[Path]:
    """Where each module would be that `file` may import, and each package above it."""
    named = []
    with suppress(OSError, SyntaxError, ValueError, RecursionError):  # running it will say why
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                named += [(folder, each.name) for each in node.names]
            elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
                start = file.parents[node.level - 1] if node.level else folder
                named += [(start, f"{node.module or ''}.{each.name}") for each in node.names]
    for start, name in named:
        yield from islice(
            accumulate(filter(None, name.split(".")), truediv, initial=start), 1, None
        )


def version_of(folder: Path, names: Sequence[str]) -> str:
    """A hash of the files' names and contents, which is the same on every machine."""
    whole = hashlib.sha256()
    with _naming(folder):
        for plain, name in sorted((unicodedata.normalize("NFC", name), name) for name in names):
            with (folder / name).open("rb") as file:
                contents = hashlib.file_digest(file, "sha256").digest()
            whole.update(plain.encode(errors="surrogateescape") + b"\0" + contents)
    return whole.hexdigest()[:32]


def copy_files(folder: Path, names: Sequence[str], target: Path) -> None:
    """Copy the files into a new folder, where anyone may read and run them."""
    make_folder(target)
    for name in names:
        with (folder / name).open("rb") as source, create_file(target / name) as copy:
            shutil.copyfileobj(source, copy)


def _walk(folder: Path, root: Path, built: bool, depth: int) -> Iterator[Path]:
    if depth >= DEEPEST:
        raise BadFolder(f"its folders are nested more than {DEEPEST} deep")
    for path in folder.iterdir():
        if LITTER.fullmatch(path.name) or (built and _is_output(path, depth)):
            continue
        if path.is_symlink():
            if Path(os.path.realpath(path)).is_relative_to(root) and os.path.isfile(path):
                yield path
        elif path.is_dir():
            if not any(os.path.exists(path / mark) for mark in ("arena.sqlite3", VENV_MARK)):
                yield from _walk(path, root, built, depth + 1)
        elif path.is_file():
            yield path


def _is_output(path: Path, depth: int) -> bool:
    if path.is_symlink():
        return False
    if path.is_dir():
        return depth == 0 and bool(_OUTPUT_FOLDERS.fullmatch(path.name))
    if path.suffix in ("", ".out") and path.is_file():
        with path.open("rb") as file:
            return file.read(4) in _COMPILED
    return path.suffix in _OUTPUT_ENDINGS


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, which anyone may enter whatever the umask."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    if not folder.is_dir():
        folder.mkdir()
        folder.chmod(0o755)


def create_file(file: Path) -> io.BufferedWriter:
    """Open a new file, which anyone may read and run."""
    make_folder(file.parent)
    file.touch(exist_ok=False)
    file.chmod(0o755)  # Windows and zip archives lose the mark that lets a script run
    return file.open("wb")


@contextmanager
def _naming(folder: Path) -> Iterator[None]:
    """Put the folder's name in what is wrong with it. A failing disk stays the host's fault."""
    try:
        yield
    except BadFolder as error:
        raise BadFolder(printable(f"{folder}: {error}")) from None
    except (FileNotFoundError, PermissionError) as error:
        raise BadFolder(printable(f"{error.filename}: {str(error.strerror).lower()}")) from None
