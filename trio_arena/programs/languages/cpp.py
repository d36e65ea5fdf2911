"""C++ and C, compiled directly or by a Makefile or CMake."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from trio_arena.programs.languages.code import (
    BINARY,
    C_NOISE,
    Code,
    File,
    Language,
    joined,
    nearest,
    reachable,
    word_for,
)
from trio_arena.programs.recipes import Purpose, Recipe

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_ENDINGS = (".cpp", ".cc", ".cxx", ".c")
HEADERS = (".h", ".hpp", ".hh", ".hxx")
_MAIN = re.compile(r"\b(?:int|auto)\s+main\s*\(")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([\w./+ -]+)[">]', re.MULTILINE)
_CMAKE = "cmake -S . -B build && cmake --build build"


def compiler(*, optimised: bool, c: bool = False) -> tuple[str, ...]:
    """Optimising can make a crash of a slip that is harmless at home, as of a missing return."""
    speed = ("-O2",) if optimised else ()
    return ("gcc", *speed, "-pthread") if c else ("g++", *speed, "-std=c++20", "-pthread")


def _mains(code: Code) -> list[File]:
    return [f for f in code.sources(*_ENDINGS) if _MAIN.search(C_NOISE.sub("", code.text(f)))]


def _by_name(code: Code) -> dict[str, list[File]]:
    found: dict[str, list[File]] = {}
    for file in code.files:
        found.setdefault(file.name, []).append(file)
    return found


def _includes(code: Code, file: File) -> Iterator[tuple[str, File | None]]:
    """Each name that `file` includes, with the one of the program's files that it means."""
    for name in _INCLUDE.findall(code.text(file)):
        if (beside := joined(file.parent, name)) in code.files:
            yield name, beside
        else:
            alike = code.once(_by_name).get(File(name).name, ())
            fitting = [f for f in alike if f.suffix and f"/{f}".endswith(f"/{name}")]
            yield name, nearest(fitting, file) if fitting else None


def _included(code: Code) -> dict[File, set[File]]:
    """For each source, the program's own files that it includes, directly or through others."""
    direct = {
        file: [found for _, found in _includes(code, file) if found]
        for file in code.ending_in(*_ENDINGS, *HEADERS)
    }
    sources = code.sources(*_ENDINGS)
    return {file: set(reachable(file, lambda f: direct.get(f, ()))[1:]) for file in sources}


def _parts(code: Code, main: File) -> list[File]:
    """The sources that share a header with it, and those beside it that have none of their own."""
    included, mains = code.once(_included), code.once(_mains)
    rest, is_c = [f for f in included if f not in mains], main.suffix == ".c"
    alike = [f for f in rest if (f.suffix == ".c") == is_c]
    # C++ may use a library in C, unless that file has been rewritten in C++.
    rewritten = {f.stem for f in alike}
    others = alike if is_c else alike + [f for f in rest if f.stem not in rewritten]

    def is_another_programs(file: File) -> bool:
        theirs = nearest(mains, file).parent
        return file.parent == theirs != main.parent

    def used_by(file: File) -> Iterator[File]:
        yield from included.get(file, ())
        if file.suffix in HEADERS:
            sharing = [other for other in others if file in included[other]]
            yield from (f for f in sharing if f.stem == file.stem or not is_another_programs(f))
        if file == main:
            yield from (f for f in alike if f.parent == main.parent and not included[f])

    return reachable(main, used_by)


def foreign_imports(code: Code, parts: Sequence[File]) -> list[str]:
    """The headers that these sources include, and that are not among the program's own files."""
    ours = [part for part in parts if part.suffix in (*_ENDINGS, *HEADERS)]
    return sorted({name for part in ours for name, found in _includes(code, part) if not found})


def _recipes(code: Code, parts: Sequence[File], purpose: Purpose) -> list[Recipe]:
    main, included = parts[0], code.once(_included)
    home = code.home_of(parts, code.project_of(main, (*MAKEFILES, "CMakeLists.txt")))
    word = partial(word_for, home=home)
    pasted = {each for part in parts for each in included.get(part, ())} - {main}
    sources = [word(part) for part in parts if part.suffix in _ENDINGS and part not in pasted]
    roots = {
        found.parents[len(File(name).parts) - 1]
        for part in parts
        for name, found in _includes(code, part)
        if found and found != joined(part.parent, name)
    }
    start = compiler(optimised=purpose.optimised, c=main.suffix == ".c")
    start += (*(f"-I{word(root)}" for root in sorted(roots)), "-o", BINARY)
    direct, own = [Recipe(folder=str(home), build=(*start, *sources, "-lm"), run=(BINARY,))], []
    if main.suffix != ".c" and (in_c := [each for each in sources if each.endswith(".c")]):
        # g++ takes a file of C for C++, which not all C is. Or else the file may be left over.
        rest = [each for each in sources if each not in in_c]
        for ending in (("-x", "c", *in_c), ()):
            direct.append(replace(direct[0], build=(*start, *rest, *ending, "-lm")))
    if makefile := code.above(main, MAKEFILES):
        own.append(Recipe(folder=str(makefile.parent), build=("make",)))
    if cmake := code.above(main, ["CMakeLists.txt"]):
        own.append(Recipe(folder=str(cmake.parent), build=_CMAKE))
    return direct + own if purpose.optimised else own + direct


LANGUAGE = Language(endings=_ENDINGS, mains=_mains, parts=_parts, recipes=_recipes)
