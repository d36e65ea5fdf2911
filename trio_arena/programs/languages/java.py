"""Java, by itself or as a project of Maven or Gradle."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import attrs

from trio_arena.net.limits import MIB
from trio_arena.programs.archives import DAMAGE
from trio_arena.programs.languages.code import (
    C_NOISE,
    Code,
    File,
    Language,
    nearest,
    reachable,
    word_for,
)
from trio_arena.programs.recipes import Purpose, Recipe

GRADLE_FILES = ("build.gradle", "build.gradle.kts")

_MAIN = r"\bvoid\s+main\s*\("
_TYPE = r"\b(?:class|enum|record|interface)\s+(\w+)"
_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.]+)", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*import\s+(?:static\s+)?([\w.]+\*?)", re.MULTILINE)
# The rest of `javax`, such as websocket and json, comes in libraries.
_IN_THE_JDK = re.compile(
    r"(java|jdk|sun|com\.sun\.(net|nio|management)|org\.(w3c\.dom|xml\.sax|ietf)"
    r"|javax\.(accessibility|annotation\.processing|crypto|imageio|lang|management|naming|net"
    r"|print|rmi|script|security|smartcardio|sound|sql|swing|tools|xml(?!\.(bind|soap|ws)\b)))\."
)
_MAVEN = (
    "mvn", "--batch-mode", "--quiet", "compile",
    "org.apache.maven.plugins:maven-dependency-plugin:copy-dependencies",
    "-DincludeScope=runtime", "-DoutputDirectory=target/lib",
)  # fmt: skip
_GRADLE_OPTIONS = (
    "--no-daemon", "--quiet", "--init-script", str(Path(__file__).with_name("classpath.gradle")),
    "gatherClasspath",
)  # fmt: skip
_UNREADABLE_JAR = (OSError, KeyError, RuntimeError, *DAMAGE)


@attrs.frozen
class _Unit:
    """What one source file declares and mentions."""

    package: str
    imports: list[str]
    #: Its outermost types.
    types: list[str]
    #: That one of them which has `main`, or "".
    main: str
    #: Every word outside its comments. A quoted one may be a class that is loaded by name.
    words: frozenset[str]


def _read_unit(text: str, stem: str) -> _Unit:
    bare = C_NOISE.sub(" ", text)
    types, main, depth = list[str](), "", 0
    for token in re.finditer(rf"[{{}}]|{_TYPE}|({_MAIN})", bare):
        if token[1] and not depth:
            types.append(token[1])
        elif token[2] and not main:
            main = types[-1] if types and depth else stem
        depth += (token[0] == "{") - (token[0] == "}")
    package = _PACKAGE.search(bare)
    words = re.findall(r"\w+", C_NOISE.sub(lambda found: " " if found[1] else found[0], text))
    return _Unit(
        package[1] if package else "", _IMPORT.findall(bare), types, main, frozenset(words)
    )


def _units(code: Code) -> dict[File, _Unit]:
    units = {file: _read_unit(code.text(file), file.stem) for file in code.sources(".java")}
    return {f: u for f, u in units.items() if not any(i.startswith("org.junit") for i in u.imports)}


def _declarations(code: Code) -> dict[str, dict[str, list[File]]]:
    """By the name of a type and then by its package, the files that declare it."""
    found = defaultdict[str, dict[str, list[File]]](dict)
    for file, unit in code.once(_units).items():
        for name in unit.types:
            found[name].setdefault(unit.package, []).append(file)
    return found


def public_class(text: str) -> str:
    """The type after which a source file must be named, or "" if any name will do."""
    bare = C_NOISE.sub(" ", text)
    for found in re.finditer(rf"\bpublic\s+(?:(?:final|abstract|sealed)\s+)?{_TYPE}", bare):
        is_outermost = bare.count("{", 0, found.start()) == bare.count("}", 0, found.start())
        return found[1] if is_outermost and len(found[1].encode()) < 200 else ""
    return ""


def has_package(text: str) -> bool:
    return _PACKAGE.search(C_NOISE.sub(" ", text)) is not None


def _mains(code: Code) -> list[File]:
    return [file for file, unit in code.once(_units).items() if unit.main]


def _parts(code: Code, main: File) -> list[File]:
    """A repository may have a `Board` for each week, so the one nearest to `main` is meant."""
    units, declarations = code.once(_units), code.once(_declarations)

    def used_by(file: File) -> Iterator[File]:
        unit = units[file]
        for name in unit.words.intersection(declarations).difference(unit.types):
            for package, files in declarations[name].items():
                if package == unit.package or unit.words.issuperset(package.split(".")):
                    yield main if main in files else nearest(files, main)

    return reachable(main, used_by)


def foreign_imports(code: Code, parts: Sequence[File]) -> list[str]:
    """What these sources import that is neither their own nor the JDK's."""
    units = code.once(_units)
    own = tuple(f"{u.package}.{name}." for u in units.values() for name in ("*", *u.types))
    names = {name for part in parts if part in units for name in units[part].imports}
    return sorted(n for n in names if not (_IN_THE_JDK.match(n) or f"{n}.".startswith(own)))


def jars_of(code: Code, project: File) -> list[File]:
    """The libraries that were handed in with a project."""
    jars = [jar for jar in code.ending_in(".jar") if "wrapper" not in jar.stem]
    return [jar for jar in jars if jar.is_relative_to(project)] or jars


def names_in(jar: Path) -> list[str]:
    with suppress(*_UNREADABLE_JAR), zipfile.ZipFile(jar) as opened:
        return opened.namelist()
    return []


def read_from(jar: Path, name: str) -> bytes:
    """The beginning of a file in a jar, or nothing if it cannot be read."""
    with suppress(*_UNREADABLE_JAR), zipfile.ZipFile(jar) as opened, opened.open(name) as file:
        return file.read(MIB)
    return b""


def is_runnable(jar: Path) -> bool:
    return "wrapper" not in jar.stem and b"Main-Class:" in read_from(jar, "META-INF/MANIFEST.MF")


def _recipes(code: Code, parts: Sequence[File], purpose: Purpose) -> list[Recipe]:
    """Gradle and Maven take many seconds, and want plugins. So they run only to get a library."""
    main, unit = parts[0], code.once(_units)[parts[0]]
    name = f"{unit.package}.{unit.main}".removeprefix(".")

    def recipe(home: File, build: Sequence[str], classpath: Sequence[str]) -> Recipe:
        run = (*purpose.java, "-cp", os.pathsep.join(classpath), name)
        return Recipe(folder=str(home), build=tuple(build), run=run)

    root = main.parent
    for folder in reversed(unit.package.split(".")):
        root = root.parent if root.name == folder else root
    project = code.project_of(root / main.name, ("pom.xml", *GRADLE_FILES))
    home = code.home_of(parts, project)
    word = partial(word_for, home=home)
    # The folder of the sources is on the class path for the data that may lie among them.
    data = [root, root.parent / "resources"] if root.name == "java" else [root]
    jars = list(map(word, jars_of(code, project)))
    # An empty source path keeps javac from compiling whatever else it finds.
    options = ["-encoding", "UTF-8", "-nowarn", "-d", "out", "-sourcepath", "out"]
    options += ["-cp", os.pathsep.join(["out", *jars])]
    plain = recipe(home, ["javac", *options, *map(word, parts)], ["out", *map(word, data), *jars])
    if not foreign_imports(code, parts):
        return [plain]
    return [*(recipe(*way) for way in _tools(code, main, project)), plain]


def _tools(code: Code, main: File, project: File) -> Iterator[tuple[File, list[str], list[str]]]:
    """Each way to have the project's own tool build it: a folder, a command and a class path."""
    if project / "pom.xml" in code.files:
        parent = code.above(project, ["pom.xml"])
        if parent is None or f"{project.name}</module>" not in code.text(parent):
            yield project, list(_MAVEN), ["target/classes", "target/lib/*"]
        else:
            yield _maven_module(code, project, parent)
    if any(project / name in code.files for name in GRADLE_FILES):
        tools = ["gradle"]
        if wrapper := code.above(main, ["gradlew.bat" if os.name == "nt" else "gradlew"]):
            tools.append(word_for(wrapper, project))
        for tool in tools:
            yield project, [tool, *_GRADLE_OPTIONS], ["out/classes", "out/lib/*"]


def _maven_module(code: Code, module: File, parent: File) -> tuple[File, list[str], list[str]]:
    """The other modules are used as folders of classes, since Maven has made no jars of them."""
    word = partial(word_for, home=parent.parent)
    poms = [pom for pom in code.ending_in(".xml") if pom.name == "pom.xml"]
    modules = [pom.parent for pom in poms if pom.is_relative_to(parent.parent)]
    own = ",".join(word(each).rpartition("/")[2] for each in modules)
    build = [*_MAVEN, "--projects", word(module), "--also-make", f"-DexcludeArtifactIds={own}"]
    classes = [word(each / "target/classes") for each in (module, *modules)]
    return parent.parent, build, [*classes, word(module / "target/lib/*")]


LANGUAGE = Language(endings=(".java",), mains=_mains, parts=_parts, recipes=_recipes)
