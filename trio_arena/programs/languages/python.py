"""Python, as a script or as a package that must be run with `-m`."""

import re
from collections.abc import Iterator, Sequence

from trio_arena.programs.languages.code import Code, File, Language, reachable, word_for
from trio_arena.programs.recipes import Purpose, Recipe

#: A comment or a quoted text.
NOISE = re.compile(
    r"""(?P<comment>#.*)|\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)

_GUARD = re.compile(r"__name__\s*==\s*.__main__")
# By patterns, since `ast` refuses a file that is broken or was written for a newer Python.
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*|[\w., \t*]+)", re.MULTILINE
)
_PROJECT_FILES = ("pyproject.toml", "setup.py", "requirements.txt")


def _imports(code: Code) -> dict[File, list[str]]:
    """The dotted names that each file imports. One that is relative begins with its dots."""
    found = {}
    for file in code.ending_in(".py"):
        names = found[file] = list[str]()
        for source, listed in _IMPORT.findall(NOISE.sub("", code.text(file))):
            lead = source if source.endswith(".") or not source else f"{source}."
            names += [
                lead + each.split()[0] for each in listed.strip("(").split(",") if each.strip()
            ]
    return found


def _modules(code: Code, folder: File, name: str) -> list[File]:
    """The files that Python reads for the dotted `name`, if it looks in `folder`."""
    files = []
    for part in filter(None, name.split(".")):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return [file for file in files if file in code.files]


def _used_by(code: Code, file: File, roots: Sequence[File]) -> Iterator[File]:
    for name in code.once(_imports).get(file, ()):
        dots = len(name) - len(name.lstrip("."))
        places = file.parents[dots - 1 : dots] if dots else roots
        yield from next(filter(None, (_modules(code, place, name) for place in places)), ())


def _mains(code: Code) -> list[File]:
    """A script needs no guard, so any file that no other imports may be one."""
    files = [file for file in code.sources(".py") if file.name != "__init__.py"]
    used = {each for file in files for each in _used_by(code, file, file.parents) if each != file}
    return [file for file in files if file not in used or _GUARD.search(code.text(file))] or files


def _parts(code: Code, main: File) -> list[File]:
    return reachable(main, lambda file: _used_by(code, file, main.parents))


def foreign_imports(code: Code, parts: Sequence[File]) -> list[str]:
    """The packages that these sources import, and that are not among the program's own files."""
    own = {name.removesuffix(".py") for file in code.ending_in(".py") for name in file.parts}
    names = {name.split(".")[0] for part in parts for name in code.once(_imports).get(part, ())}
    return sorted(names - own - {""})


def _root(code: Code, parts: Sequence[File]) -> File:
    """The folder that must be on Python's path for the program's imports to work."""
    main, names = parts[0], code.once(_imports)
    folders = list(main.parents)
    # A relative import needs a package around its file, and one more for each further dot.
    tops = {
        part.parents[min(len(name) - len(name.lstrip(".")), len(part.parents) - 1)]
        for part in parts
        for name in names.get(part, ())
        if name.startswith(".")
    }
    folders = folders[max((folders.index(top) for top in tops if top in folders), default=0) :]
    absolute = {name for part in parts for name in names.get(part, ()) if name[0] != "."}
    return max(folders, key=lambda folder: sum(bool(_modules(code, folder, n)) for n in absolute))


def _recipes(code: Code, parts: Sequence[File], purpose: Purpose) -> list[Recipe]:
    main, root = parts[0], _root(code, parts)
    if root == main.parent:
        home = code.home_of(parts, code.project_of(main, _PROJECT_FILES))
        return [Recipe(folder=str(home), run=(purpose.python, word_for(main, home)))]
    module = main.parent if main.stem == "__main__" else main.with_suffix("")
    name = ".".join(module.relative_to(root).parts)
    return [Recipe(folder=str(root), run=(purpose.python, "-m", name))]


LANGUAGE = Language(endings=(".py",), mains=_mains, parts=_parts, recipes=_recipes)
