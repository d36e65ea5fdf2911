"""Go, with or without a `go.mod`.

The compiler is given a list of files, since a folder may have a `main` for each of two programs.
It then takes no notice of which platform a file is for, so that is done here.
"""

import platform
import re
import sys
from collections.abc import Iterator, Sequence

from trio_arena.programs.commands import join_command
from trio_arena.programs.languages.code import (
    BINARY,
    C_NOISE,
    Code,
    File,
    Language,
    reachable,
    word_for,
)
from trio_arena.programs.recipes import Purpose, Recipe

_MAIN = re.compile(r"^func\s+main\s*\(", re.MULTILINE)
_PACKAGE_MAIN = re.compile(r"^package\s+main\b", re.MULTILINE)
_PATH = re.compile(r'^(?:import|[ \t])[ \t\w.]*"(\w[\w./-]*)"[ \t\r]*$', re.MULTILINE)
_CONSTRAINT = re.compile(r"^//(?:go:build (.{1,300})| \+build (.{1,300}))", re.MULTILINE)
_PLATFORMS = {
    "linux", "darwin", "windows", "freebsd", "netbsd", "openbsd", "solaris", "plan9", "android",
    "ios", "js", "wasm", "amd64", "arm64", "arm", "386", "riscv64",
}  # fmt: skip
# Each simplifies a condition in which every tag has become 0 or 1. The first that fits is used.
_RULES = (
    (r"\(1\)|!0|1&&1", "1"), (r"\(0\)|!1|[01]&&[01]", "0"),
    (r"0\|\|0(?!&)", "0"), (r"[01]\|\|[01](?!&)", "1"),
)  # fmt: skip


def _tags() -> set[str]:
    """Those that hold on this machine."""
    systems = {"windows"} if sys.platform == "win32" else {sys.platform, "unix"}
    is_arm = platform.machine().lower() in ("aarch64", "arm64")
    return {*systems, "arm64" if is_arm else "amd64", "gc", "cgo"}


def _holds(condition: str) -> bool:
    def value(tag: re.Match[str]) -> str:
        return str(int(tag[0] in _tags() or tag[0].startswith("go1.")))

    text = "".join(re.sub(r"[\w.]+", value, condition).split())
    while rule := next((rule for rule in _RULES if re.search(rule[0], text)), None):
        text = re.sub(*rule, text, count=1)
    return text == "1"


def _is_for_here(code: Code, file: File) -> bool:
    if not _tags() >= _PLATFORMS.intersection(file.stem.split("_")[1:][-2:]):
        return False
    if (found := _CONSTRAINT.search(code.text(file))) is None:
        return True
    # `ignore` is how a folder's second program is kept from clashing with its first.
    condition = found[1] or "||".join(found[2].split()).replace(",", "&&")
    return _holds(condition) or (condition.strip() == "ignore" and _has_main(code, file))


def _has_main(code: Code, file: File) -> bool:
    return _MAIN.search(C_NOISE.sub("", code.text(file))) is not None


def _packages(code: Code) -> dict[File, list[File]]:
    """By folder, the files for this platform that have no `main`."""
    found: dict[File, list[File]] = {}
    for file in code.sources(".go"):
        if _is_for_here(code, file) and not _has_main(code, file):
            found.setdefault(file.parent, []).append(file)
    return found


def _mains(code: Code) -> list[File]:
    return [f for f in code.sources(".go") if _has_main(code, f) and _is_for_here(code, f)]


def _own_imports(code: Code, file: File) -> Iterator[tuple[str, File, File]]:
    """For each import of another of the folders: the module's name, its folder, and that one."""
    for path in _PATH.findall(code.text(file)):
        names = path.split("/")
        for cut in range(1, len(names)):
            for top in file.parents:
                if (folder := top.joinpath(*names[cut:])) in code.once(_packages):
                    yield "/".join(names[:cut]), top, folder


def _parts(code: Code, main: File) -> list[File]:
    packages = code.once(_packages)

    def used_by(file: File) -> Iterator[File]:
        if file == main:
            yield from (
                f for f in packages.get(main.parent, ()) if _PACKAGE_MAIN.search(code.text(f))
            )
        for *_, folder in _own_imports(code, file):
            yield from packages[folder]

    return reachable(main, used_by)


def _recipes(code: Code, parts: Sequence[File], _purpose: Purpose) -> list[Recipe]:
    def recipe(home: File, before: str = "") -> Recipe:
        files = [word_for(part, home) for part in parts if part.parent == main.parent]
        build = ("go", "build", "-o", BINARY, *files)
        line = f"{before} && {join_command(build)}"
        return Recipe(folder=str(home), build=line if before else build, run=(BINARY,))

    main = parts[0]
    if module := code.above(main, ["go.mod"]):
        home = code.home_of(parts, module.parent)
        return [recipe(home if home.is_relative_to(module.parent) else module.parent)]
    modules = sorted({(name, top) for part in parts for name, top, _ in _own_imports(code, part)})
    plain = recipe(code.home_of(parts, code.project_of(main)))
    # The plain way is first, since `net/http` beside a folder `http` also looks like a module.
    return [plain, *(recipe(top, f"go mod init {name}") for name, top in modules[:2])]


LANGUAGE = Language(endings=(".go",), mains=_mains, parts=_parts, recipes=_recipes)
