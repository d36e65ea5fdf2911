"""A program as one value: the list of its files, their version, and its recipe.

That one list gives the version, what the sandbox shows, and what travels to another machine. For
a program that is a folder, it is the folder. For any other it is the file that its command names,
the Python modules beside that file which it imports, and whatever else the user has listed.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from trio_arena.programs.class_names import split_class
from trio_arena.programs.commands import is_inside
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import imported_files, list_files, version_of
from trio_arena.programs.recipes import Recipe

_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?")


class Source(msgspec.Struct, frozen=True):
    """Someone's program, made by one of the functions below."""

    #: The full path of the folder that `names` start from.
    root: str
    names: tuple[str, ...]
    version: str
    recipe: Recipe

    @property
    def files(self) -> list[Path]:
        return [Path(self.root, name) for name in self.names]

    @property
    def cwd(self) -> Path:
        """Where the program runs, unless it runs in a copy."""
        return Path(self.root, self.recipe.folder)

    def running(self, words: Sequence[str]) -> "Source":
        """The same files, run by another command."""
        recipe = msgspec.structs.replace(self.recipe, run=tuple(words))
        return Source(self.root, self.names, self.version, recipe)

    def is_intact(self) -> bool:
        """Whether its files are still those that its version stands for."""
        try:
            return version_of(Path(self.root), self.names) == self.version
        except BadFolder:
            return False

    def moved_to(self, root: Path) -> "Source":
        """The same program in a copy of its files. Full paths in its command follow them."""

        def move(word: str) -> str:
            if os.path.isabs(word) and Path(os.path.normpath(word)) in own:
                return os.path.join(os.curdir, os.path.relpath(word, self.cwd))
            return word

        own = {*self.files, *(folder for file in self.files for folder in file.parents)}
        own -= set(Path(self.root).parents)
        named = split_class(self.recipe.python_class)
        recipe = msgspec.structs.replace(
            self.recipe,
            run=tuple(map(move, self.recipe.run)),
            python_class=str(named._replace(place=move(named.place))) if named else "",
        )
        return Source(str(root), self.names, self.version, recipe)


def folder_source(folder: Path, recipe: Recipe, words: Iterable[str] = ()) -> Source:
    """The program that is all of `folder`, which may also be one file. Raises `BadFolder`.

    It also has the files elsewhere that `words` of its commands name, such as a teacher's launcher.
    """
    home = folder.parent if folder.is_file() else folder
    named = [
        home / word for word in words if os.path.isfile(home / word) and not is_inside(word, home)
    ]
    outside = _with_imports([file for file in named if not _is_installed(file, home)])
    if home != folder:
        return listed_source([folder, *outside], home, recipe)
    names = list_files(folder, built=recipe.build is not None)
    if outside:
        return listed_source([*(folder / name for name in names), *outside], folder, recipe)
    return Source(os.path.abspath(folder), tuple(names), version_of(folder, names), recipe)


def command_source(words: Sequence[str], cwd: Path, more: Iterable[Path] = ()) -> Source:
    """The program that `words` start in `cwd`, with `more` files. Raises `BadFolder`."""
    files = _with_imports(
        [each for each in named_files(words, cwd) if not _is_installed(each, cwd)]
    )
    if is_python(words[0]) and "-m" in words[:-1]:
        files += _module_files(words[words.index("-m") + 1], cwd)
    return listed_source([*files, *more], cwd, Recipe(run=tuple(words)))


def class_source(text: str, cwd: Path, more: Iterable[Path] = ()) -> Source:
    """The program that is FILE.py:CLASS or MODULE:CLASS, from `cwd`. Raises `BadFolder`."""
    file = class_file(text, cwd)
    if _place_of(text).endswith(".py"):
        files = _with_imports([file])
    else:
        files = _module_files(_place_of(text), cwd)
    return listed_source([*files, *more], cwd, Recipe(python_class=os.path.expanduser(text)))


def class_file(text: str, cwd: Path) -> Path:
    """Where the file of FILE.py:CLASS or MODULE:CLASS would be, if it is the user's own."""
    source = os.path.expanduser(_place_of(text))
    return cwd / (source if source.endswith(".py") else source.replace(".", "/") + ".py")


def _place_of(text: str) -> str:
    return named.place if (named := split_class(text)) else ""


def named_files(words: Sequence[str], cwd: Path) -> list[Path]:
    """A command's program, if it is given as a path, and its first argument that is a file."""
    program = [words[0]] if os.path.dirname(words[0]) else []
    # Only the first: a later one is as likely to be a file that the program writes.
    script = [word for word in words[1:] if os.path.isfile(cwd / word)][:1]
    return [cwd / word for word in program + script]


def is_python(word: str) -> bool:
    return _PYTHON.fullmatch(os.path.basename(word)) is not None


def _is_installed(file: Path, cwd: Path) -> bool:
    """Whether it is one of the machine's programs, which are no part of anyone's source."""
    on_the_path = file.parent in {*map(Path, os.get_exec_path())} - {cwd, Path()}
    return on_the_path or is_python(str(file)) or file.is_relative_to("/usr/lib")


def _with_imports(files: list[Path]) -> list[Path]:
    scripts = [file for file in files if file.suffix == ".py"]
    return files + [each for script in scripts for each in imported_files(script, script.parent)]


def _module_files(module: str, cwd: Path) -> list[Path]:
    path = cwd.joinpath(*module.split("."))
    packages = [folder for folder in (path, *path.parents) if cwd in folder.parents]
    own = [Path(f"{path}.py"), path / "__main__.py", *(each / "__init__.py" for each in packages)]
    return [each for file in own if file.is_file() for each in (file, *imported_files(file, cwd))]


def listed_source(files: Iterable[Path], cwd: Path, recipe: Recipe) -> Source:
    """The program that is just `files`. One that is missing is left for its start to report."""
    cwd = Path(os.path.abspath(cwd))
    full = {Path(os.path.abspath(file)) for file in files if file.is_file()}
    if any(file.anchor != cwd.anchor for file in full):  # on another of Windows's drives
        cwd = min(full).parent
    root = Path(os.path.commonpath([cwd, *(file.parent for file in full)]))
    names = sorted(file.relative_to(root).as_posix() for file in full)
    inner = cwd.relative_to(root)
    parts = tuple((inner / part).as_posix() for part in recipe.parts)
    recipe = msgspec.structs.replace(recipe, folder=(inner / recipe.folder).as_posix(), parts=parts)
    return Source(str(root), tuple(names), version_of(root, names), recipe)
