"""JavaScript, for Node.js."""

import re
from collections.abc import Iterator, Sequence

from trio_arena.programs.languages.code import Code, File, Language, joined, reachable, word_for
from trio_arena.programs.recipes import Purpose, Recipe

_ENDINGS = (".js", ".mjs", ".cjs")
_IMPORT = re.compile(r"""\b(?:require ?\(|import ?\(?|from) ?["']([^"'\s]+)["']""")
_GUARD = re.compile(r"require\.main\b|process\.argv")


def _used_by(code: Code, file: File) -> Iterator[File]:
    for name in _IMPORT.findall(code.text(file)):
        if name.startswith("."):
            tries = (joined(file.parent, name + rest) for rest in ("", *_ENDINGS, "/index.js"))
            yield from (each for each in tries if each in code.files and each.suffix in _ENDINGS)


def _mains(code: Code) -> list[File]:
    files = code.sources(*_ENDINGS)
    used = {each for file in files for each in _used_by(code, file)}
    return [file for file in files if file not in used or _GUARD.search(code.text(file))] or files


def _parts(code: Code, main: File) -> list[File]:
    return reachable(main, lambda file: _used_by(code, file))


def foreign_imports(code: Code, parts: Sequence[File]) -> list[str]:
    """The modules that these sources ask for by name, and that no `node_modules` of theirs has."""
    texts = (code.text(part) for part in parts if part.suffix in _ENDINGS)
    names = {name.split("/")[0] for text in texts for name in _IMPORT.findall(text)}
    brought = {
        file.parts[file.parts.index("node_modules") + 1]
        for file in code.files
        if "node_modules" in file.parent.parts
    }
    return sorted(names - brought - {"", ".", ".."})


def _recipes(code: Code, parts: Sequence[File], _purpose: Purpose) -> list[Recipe]:
    home = code.home_of(parts, code.project_of(parts[0], ["package.json"]))
    return [Recipe(folder=str(home), run=("node", word_for(parts[0], home)))]


LANGUAGE = Language(endings=_ENDINGS, mains=_mains, parts=_parts, recipes=_recipes)
