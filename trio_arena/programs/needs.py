"""Once a program has failed to build or to start: whether it needs what this machine lacks.

Nothing that the program or its build printed is read. Its files are held against the machine's own
tools, which we ask ourselves. There are two degrees:

    shortfall   it declares a need, such as Java 21 or a library, and the machine does not meet it
    suspicion   its source looks as if it had such a need, which a slip of its author's can mimic
"""

import ast
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs
import trio
from msgspec.structs import replace

from trio_arena.programs.bubblewrap import Sandbox
from trio_arena.programs.candidates import SOURCE_ENDINGS
from trio_arena.programs.commands import OWN_PYTHON, with_own_python
from trio_arena.programs.languages import cpp, java, javascript, python
from trio_arena.programs.languages.code import C_NOISE, Code, File
from trio_arena.programs.libraries import REPOSITORY, Library, declared_libraries, repository
from trio_arena.programs.mending import stray_byte_line
from trio_arena.programs.process import CannotStart, open_program
from trio_arena.programs.recipes import Recipe
from trio_arena.programs.sources import Source, is_python
from trio_arena.text import decode_file, printable

Version = tuple[int, ...]

_ASK_SECONDS = 120
_MOST_ASKED = 200
_NUMBER = r"(\d{1,4}(?:\.\d{1,4})?)"
# The oldest Java wrote this as the version of its classes, and each later one adds 1.
_CLASS_VERSION_OF_JAVA_0 = 44
_JAVA_IN_GRADLE = rf"(?:JavaLanguageVersion\.of\(|Compatibility\s*=\s*['\"]?|VERSION_){_NUMBER}"
_REQUIREMENT = re.compile(
    rf"^(\w[\w.-]*)(?:\[.*\])? *(?:[=>~]= *{_NUMBER})?[^;:\n]*$", re.MULTILINE
)
# Each of these is given names, and prints a line for each.
_PYTHON_HAS_MODULES = """import importlib.util, sys
for name in sys.argv[1:]: print(int(importlib.util.find_spec(name) is not None))"""
_PYTHON_HAS_VERSIONS = """import importlib.metadata, sys
for name in sys.argv[1:]:
    print(next((each.version for each in importlib.metadata.distributions(name=name)), "none"))"""
_NODE_HAS_MODULES = """for (const name of process.argv.slice(1))
    try { require.resolve(name); console.log("1") } catch { console.log("0") }"""
_CPP_HAS_HEADERS = """printf '#if __has_include(<%s>)\\n1\\n#else\\n0\\n#endif\\n' "$@" |
    g++ -E -P -xc++ -"""


@attrs.frozen(kw_only=True)
class _Runtime:
    """How to tell which version of a language the machine has, and which a program wants."""

    name: str
    endings: tuple[str, ...]
    #: Prints the machine's version.
    command: tuple[str, ...]
    #: By the name of a project's file, a pattern for the version that it declares.
    declared: dict[str, str]
    #: By a version, a pattern for source that older ones refuse.
    signs: dict[str, str]


_RUNTIMES = (
    _Runtime(
        name="Java",
        endings=(".java", ".jar"),
        command=("java", "-version"),
        declared={
            "pom.xml": rf"<(?:java\.version|(?:maven\.compiler\.)?(?:release|source))>\s*{_NUMBER}",
            **dict.fromkeys(java.GRADLE_FILES, _JAVA_IN_GRADLE),
        },
        signs={
            "14": r"\bcase\b[^:\n]{1,80}->",
            "16": r"\brecord\s+\w+\s*\(|\binstanceof\s+\w+\s+\w+|\.toList\(\)",
            "21": r"\bcase\s+(null\b|[A-Z][\w.]*(\s+\w+|\())|Virtual(Thread|\(\))|Math\.clamp"
            r"|\.(get|remove|add)(First|Last)\(|\.reversed\(\)|try ?\([^)]{0,80}Executors\.",
            "22": r"[ (,]_\s*(->|[,)=])",
            "25": r"(?<!static )\bvoid main\(|\bvoid main\(\)|\bIO\.(print|read)|import module ",
        },
    ),
    _Runtime(
        name="Go",
        endings=(".go",),
        command=("go", "version"),
        declared={"go.mod": rf"(?m)^go {_NUMBER}"},
        signs={
            "1.20": r"errors\.Join|Cut(Pre|Suf)fix",
            "1.21": r'"(slices|maps|cmp|log/slog)"|(?<![.\w])(min|max|clear)\(',
            "1.22": r'"math/rand/v2"|(for|\bfor \w+ :=) range ',
        },
    ),
    _Runtime(
        name="Python",
        endings=(".py",),
        command=(OWN_PYTHON, "--version"),
        declared={"pyproject.toml": rf"requires-python\W+{_NUMBER}", ".python-version": _NUMBER},
        signs={
            "3.12": r"""\bf(["'])(?:(?!\1)[^\n]){0,200}\{[^{}\n]{0,80}(\1|\\)|\ntype \w+ ="""
            r"|\b(def|class) \w+\[|\bbatched\b|import .*\boverride\b",
        },
    ),
    _Runtime(
        name="Node.js",
        endings=javascript.LANGUAGE.endings,
        command=("node", "--version"),
        declared={"package.json": rf'"node"\s*:\s*"[>=^~ v]*{_NUMBER}', ".nvmrc": _NUMBER},
        signs={"22": r"(?m)^(import [\w{*]|export )|Object\.groupBy|withResolvers"},
    ),
)


def _version(text: str) -> Version:
    found = re.search(_NUMBER, text)
    return tuple(map(int, found[1].split("."))) if found else ()


def _shown(version: Version) -> str:
    return ".".join(map(str, version))


class Needs:
    """What one program needs, held against this machine as it is inside or outside the sandbox."""

    def __init__(self, source: Source, *, sandbox: bool) -> None:
        self._code = code = Code(Path(source.root), source.names)
        self._recipe, self._sandbox = source.recipe, sandbox
        home = File(source.recipe.folder)
        every = [f for f in code.sources(*SOURCE_ENDINGS) if f.is_relative_to(home)]
        self._parts = list(map(File, source.recipe.parts)) or every or code.ending_in(".jar")
        self._folders = {folder for part in self._parts for folder in part.parents} | {home}
        first = "".join(source.recipe.run[:1])
        is_the_machines = os.path.isabs(first) or not os.path.dirname(first)
        self._python = first if is_python(first) and is_the_machines else OWN_PYTHON

    async def shortfall(self) -> str:
        """What the program declares that it needs and the machine lacks, with the cure, or ""."""
        return printable(await self._too_old(self._declared) or self._missing_library())

    async def suspicion(self) -> str:
        """What its source suggests that it needs and the machine lacks, or ""."""
        for part in self._parts:
            if line := stray_byte_line(self._code.folder / part):
                return printable(
                    f"line {line} of {part} is not UTF-8, and its code page is unknown"
                )
        if missing := await self._missing_imports():
            lacked = ", ".join(missing[:5])
            return printable(f"it uses {lacked}, which is neither here nor among its files")
        return printable(await self._too_old(self._signs))

    async def unmet_requirements(self) -> list[str]:
        """Each package of its requirements.txt that this Python lacks, or has too old."""
        texts = map(self._code.text, self._project_files(["requirements.txt"]))
        lines = (line.partition("#")[0].strip() for text in texts for line in text.splitlines())
        brought = {name.lower() for file in self._code.files for name in file.parts}
        wanted = {
            found[1]: found[2] or ""
            for found in map(_REQUIREMENT.fullmatch, lines)
            if found and found[1].lower().replace("-", "_") not in brought
        }
        here = await self._ask_about(list(wanted), self._python, "-c", _PYTHON_HAS_VERSIONS)
        return [
            name if have == "none" else f"{name} {wanted[name]} (there is only {have})"
            for name, have in here.items()
            if have == "none" or _version(have) < _version(wanted[name])
        ]

    def without_its_tool(self) -> Recipe | None:
        """For a project of Maven or Gradle, a way to see whether its source compiles at all."""
        local, others = repository(), self._recipe.otherwise
        build = others[-1].build if others else None
        if local is None or not isinstance(build, tuple) or build[0] != "javac":
            return None
        jars = [jar for _, each in self._libraries() for jar in each.files_in(local, ".jar")]
        at = build.index("-cp") + 1
        classpath = os.pathsep.join(map(str, [build[at], *jars]))
        return replace(others[-1], build=(*build[:at], classpath, *build[at + 1 :]))

    async def fails_only_to_link(self) -> bool:
        """Whether its C or C++ compiles, so that its build may only lack a library's flag."""
        for recipe in (self._recipe, *self._recipe.otherwise):
            if isinstance(recipe.build, tuple) and recipe.build[0] in ("g++", "gcc"):
                there = ("sh", "-c", 'cd "$0" && exec "$@"', str(self._code.folder / recipe.folder))
                if (await self._ask(*there, *recipe.build, "-fsyntax-only"))[0] == 0:
                    return True
        return False

    async def has_bad_syntax(self) -> bool:
        """Whether one of its scripts is refused by the parser, before any of it has run."""
        for part in self._parts if self._recipe.parts else ():
            file = self._code.folder / part
            if part.suffix == ".py" and await trio.to_thread.run_sync(_is_bad_python, file):
                return True
            is_javascript = part.suffix in javascript.LANGUAGE.endings
            if is_javascript and (await self._ask("node", "--check", str(file)))[0] == 1:
                return True
        return False

    def _project_files(self, names: Sequence[str]) -> list[File]:
        return sorted(self._code.files.intersection(f / n for f in self._folders for n in names))

    def _declared(self, runtime: _Runtime) -> Iterator[tuple[Version, str]]:
        for file in self._project_files(list(runtime.declared)):
            for text in re.findall(runtime.declared[file.name], self._code.text(file)):
                yield _version(text), f"{file} asks for"
        for jar in self._code.ending_in(".jar") if runtime.name == "Java" else ():
            names = java.names_in(self._code.folder / jar)
            for name in [n for n in names if n.endswith(".class") and "META-INF" not in n][:1]:
                header = java.read_from(self._code.folder / jar, name)[6:8]
                yield (int.from_bytes(header) - _CLASS_VERSION_OF_JAVA_0,), f"{jar} was built for"

    def _signs(self, runtime: _Runtime) -> Iterator[tuple[Version, str]]:
        for part in (part for part in self._parts if part.suffix in runtime.endings):
            text = self._code.text(part)
            bare = C_NOISE.sub(" ", text) if part.suffix == ".java" else text
            for version, sign in runtime.signs.items():
                if re.search(sign, bare):
                    yield _version(version), f"{part} may be written for"

    async def _too_old(self, wanted_by: Callable[[_Runtime], Iterator[tuple[Version, str]]]) -> str:
        for runtime in _RUNTIMES:
            is_used = any(part.suffix in runtime.endings for part in self._parts)
            if is_used and (wanted := max(wanted_by(runtime), default=None)):
                words = [self._python if word == OWN_PYTHON else word for word in runtime.command]
                code, lines = await self._ask(*words)
                have = _version(" ".join(line for line in lines if "Picked up" not in line))
                if code == 0 and have < wanted[0]:
                    return (
                        f"{wanted[1]} {runtime.name} {_shown(wanted[0])}, and this machine has "
                        f"{_shown(have)}; install a newer {runtime.name}"
                    )
        return ""

    def _missing_library(self) -> str:
        """Outside the sandbox, a build can fetch what the repository lacks."""
        build = self._recipe.build or ()
        line = build if isinstance(build, str) else " ".join(build[:1])
        if not self._sandbox:
            return ""
        for file in self._project_files(["go.mod"]) if re.search(r"\bgo\b", line) else ():
            vendored = file.parent / "vendor/modules.txt" in self._code.files
            if re.search(r"(?m)^require\b", self._code.text(file)) and not vendored:
                return (
                    f"{file} asks for modules, which the sandbox cannot fetch; run `go mod vendor`"
                )
        if not re.search(r"\b(mvn|gradle)w?\b", line):
            return ""
        if (local := repository()) is None:
            return f"the sandbox has no network, so name a folder of Java libraries in {REPOSITORY}"
        for file, library in self._libraries():
            if not library.files_in(local, ".pom"):
                return f"{file} asks for {library}; add that to the folder in {REPOSITORY}"
        return ""

    def _libraries(self) -> Iterator[tuple[File, Library]]:
        for file in self._project_files(["pom.xml", *java.GRADLE_FILES]):
            for library in declared_libraries(file.name, self._code.text(file)):
                yield file, library

    async def _missing_imports(self) -> list[str]:
        code, parts = self._code, self._parts
        questions = (
            (python.foreign_imports(code, parts), self._python, "-c", _PYTHON_HAS_MODULES),
            (javascript.foreign_imports(code, parts), "node", "-e", _NODE_HAS_MODULES, "--"),
            (cpp.foreign_imports(code, parts), "sh", "-c", _CPP_HAS_HEADERS, "sh"),
        )
        missing = []
        for names, *command in questions:
            answers = await self._ask_about(names, *map(str, command))
            missing += [name for name, answer in answers.items() if answer == "0"]
        if not self._project_files(["pom.xml", *java.GRADLE_FILES]):
            jars = (java.names_in(code.folder / jar) for jar in code.ending_in(".jar"))
            brought = tuple(
                {name.rpartition("/")[0].replace("/", ".") + "." for j in jars for name in j}
            )
            missing += [n for n in java.foreign_imports(code, parts) if not n.startswith(brought)]
        return missing

    async def _ask_about(self, names: Sequence[str], *command: str) -> dict[str, str]:
        if not (names := names[:_MOST_ASKED]):
            return {}
        _, lines = await self._ask(*command, *names)
        return dict(zip(names, lines, strict=True)) if len(lines) == len(names) else {}

    async def _ask(self, *command: str) -> tuple[int | None, list[str]]:
        """The exit code and the output of one of the machine's own tools, which may be missing."""
        sandbox = Sandbox(readable=(self._code.folder.resolve(),)) if self._sandbox else None
        # Not in the program's folder, from which Python would import.
        top, words = Path(sys.executable).anchor, with_own_python(command)
        with suppress(CannotStart), trio.move_on_after(_ASK_SECONDS):
            async with open_program(words, cwd=top, log_stdout=True, sandbox=sandbox) as program:
                return await program.wait(), program.log.tail(_MOST_ASKED)
        return None, []


def _is_bad_python(file: Path) -> bool:
    """Python 2 is not at fault for its `print`."""
    text = decode_file(file.read_bytes(), "replace")
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        return "Missing parentheses" not in error.msg
    except (ValueError, RecursionError, MemoryError):
        return False
    return False
