"""Finding the programs that a folder holds, each with its recipe and the likeliest first."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs
from msgspec.structs import replace

from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import list_files
from trio_arena.programs.languages import cpp, go, java, javascript, python
from trio_arena.programs.languages.code import Code, File, Language, word_for
from trio_arena.programs.recipes import Purpose, Recipe
from trio_arena.text import printable

_LANGUAGES = {
    ending: module.LANGUAGE
    for module in (java, python, javascript, go, cpp)
    for ending in module.LANGUAGE.endings
}
#: The endings of the files that a program can be made from.
SOURCE_ENDINGS = tuple(_LANGUAGES)

_MOST_CANDIDATES = 60
_MOST_NAMED = 5
_READS_ARGUMENTS = re.compile(r"-mode|argv|argparse|os\.Args|flag\.Parse|args\s*(\[|\.length)")
_SAYS_THAT_IT_STARTS = re.compile(r"__main__|\bmain\s*\(")
_CLIENT, _SERVER = re.compile("[ck]lient", re.IGNORECASE), re.compile("ser[vw]er", re.IGNORECASE)


@attrs.frozen
class Candidate:
    """One of the programs in a folder."""

    recipe: Recipe
    #: Whether its source has the words of the protocol.
    is_likely: bool
    #: What speaks for it, apart from its place. The lowest is the best.
    rank: tuple[bool, ...] = ()

    @property
    def is_client(self) -> bool:
        return _CLIENT.search(self.recipe.main) is not None


def is_code(file: File) -> bool:
    """Whether a folder that has this file may be a program, and not only hold an archive of one."""
    return file.suffix in (*SOURCE_ENDINGS, ".jar") or file.name == "bot.toml"


def find_recipe(folder: Path, purpose: Purpose, main: str = "") -> Recipe:
    """The recipe of the first of `find_candidates`."""
    return find_candidates(folder, purpose, main)[0].recipe


def find_candidates(folder: Path, purpose: Purpose, main: str = "") -> list[Candidate]:
    """The programs in `folder`, or that which starts in `main`. Raises `BadFolder` for none."""
    code = Code(folder, list_files(folder))
    if main and File(main) not in code.files:
        raise BadFolder(printable(f"it has no file {main}"))
    words = re.compile(purpose.words)
    mains = [File(main)] if main else _mains(code, purpose, words)
    found = [
        _candidate(code, language, file, purpose, words)
        for file in mains
        if (language := _LANGUAGES.get(file.suffix))
        and (language is not java.LANGUAGE or file in code.once(language.mains))
    ]
    if not any(each.is_likely for each in found):
        jars = [File(main)] if main else code.ending_in(".jar")
        found += [_jar(jar, purpose) for jar in jars if java.is_runnable(folder / jar)]
    if not found:
        raise BadFolder(printable(_why_none(code, mains)))
    return sorted(found, key=lambda each: (not each.is_likely, each.rank))


def _mains(code: Code, purpose: Purpose, words: re.Pattern[str]) -> list[File]:
    """Those with the most files in their language come first, and then those nearest the top."""
    kin = Counter(file.suffix for file in code.ending_in(*SOURCE_ENDINGS))
    mains = [file for each in set(_LANGUAGES.values()) for file in code.once(each.mains)]
    if len(mains) > _MOST_CANDIDATES:
        telling = [f for f in code.sources(*SOURCE_ENDINGS) if words.search(code.text(f))]
        near = Counter(folder for file in telling for folder in file.parents)
        mains.sort(key=lambda f: (f not in telling, not near[f.parent], _oddness(f, purpose), f))
    return sorted(mains[:_MOST_CANDIDATES], key=lambda f: (-kin[f.suffix], len(f.parts), f))


def _candidate(
    code: Code, language: Language, main: File, purpose: Purpose, words: re.Pattern[str]
) -> Candidate:
    parts, text = language.parts(code, main), code.text(main)
    names = tuple(map(str, parts))
    first, *others = (replace(r, parts=names) for r in language.recipes(code, parts, purpose))
    is_client, is_unusual = _oddness(main, purpose)
    reads_arguments = _READS_ARGUMENTS.search(text) is not None
    starts = reads_arguments or not is_unusual or _SAYS_THAT_IT_STARTS.search(text)
    return Candidate(
        replace(first, otherwise=tuple(others)),
        any(words.search(code.text(part)) for part in parts),
        (not starts, is_client, is_unusual, not reads_arguments),
    )


def _jar(jar: File, purpose: Purpose) -> Candidate:
    run = (*purpose.java, "-jar", word_for(jar, jar.parent))
    recipe = Recipe(folder=str(jar.parent), run=run, parts=(str(jar),))
    return Candidate(recipe, False, (True, *_oddness(jar, purpose)))


def _oddness(file: File, purpose: Purpose) -> tuple[bool, bool]:
    name = "server" if _SERVER.search(file.stem) else file.stem.lower()
    return _CLIENT.search(str(file)) is not None, name not in purpose.usual_names


def _why_none(code: Code, mains: Sequence[File]) -> str:
    if sources := mains or code.sources(*SOURCE_ENDINGS):
        return f"no program starts in {_some(sources)}: there is no `main` function"
    lacking = "it has no Java, Python, JavaScript, Go, C or C++ source, and no runnable jar"
    return f"{lacking}, only {_some(sorted(code.files))}" if code.files else lacking


def _some(files: Iterable[File]) -> str:
    names = list(map(str, files))
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")


def made_by_a_build(copy: Path, before: Iterable[str], folder: str) -> list[File]:
    """The files in the built `copy` that were not there `before`, from the nearest to `folder`."""
    made = set(list_files(copy, built=False)).difference(before)
    # A build tool leaves its own trial programs further down.
    return sorted(
        map(File, made), key=lambda file: (not file.is_relative_to(folder), len(file.parts), file)
    )


def built_binary(copy: Path, made: Iterable[File], main: str) -> File | None:
    """Of the programs that a build has `made`, the likeliest to be that of `main`."""

    def unlikeness(file: File) -> tuple[bool, ...]:
        roles = (bool(r.search(str(file))) != bool(r.search(main)) for r in (_CLIENT, _SERVER))
        return "CMakeFiles" in file.parts, file.stem != File(main).stem, "test" in file.stem, *roles

    files = [f for f in made if f.suffix in ("", ".exe", ".out") and os.access(copy / f, os.X_OK)]
    return min(files, key=unlikeness, default=None)


def find_built(copy: Path, before: Sequence[str], found: Recipe, purpose: Purpose) -> Recipe:
    """How to run what the user's own build has made in `copy`, which had the files `before`.

    The build ran in the `folder` of `found`, whose `main` is the file to start in, if that is
    known. Raises `BadFolder`.
    """
    home, made = File(found.folder), made_by_a_build(copy, before, found.folder)

    def running(file: File | str, *words: str) -> Recipe:
        return replace(found, run=words, parts=found.parts or (str(file),))

    for jar in (file for file in made if file.suffix == ".jar" and java.is_runnable(copy / file)):
        return running(jar, *purpose.java, "-jar", word_for(jar, home))
    if binary := built_binary(copy, made, found.main or "server"):
        return running(binary, word_for(binary, home))
    recipe = find_recipe(copy, purpose, found.main)
    if recipe.main.endswith(".java"):
        name = recipe.run[-1]
        for file in made:
            if f"/{file}".endswith(f"/{name.replace('.', '/')}.class"):
                classes = word_for(file.parents[name.count(".")], home)
                return running(recipe.main, *purpose.java, "-cp", classes, name)
    if recipe.build:
        raise BadFolder("the build made nothing that can be run; say what to run with `command`")
    return recipe
