"""Checking one submission, from its files to its report.

`check_submission` takes plain data and gives plain data, and keeps nothing but a build. So it can
run anywhere, and a class run only decides which orders to place.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import attrs
import trio

from trio_arena.check import isolation
from trio_arena.check.launch import scratch_folder
from trio_arena.check.orders import CheckOrder, DuelOrder
from trio_arena.check.recipes import ARCHIVE, find_built, find_recipe
from trio_arena.check.results import Duel, Report
from trio_arena.check.runner import unchecked
from trio_arena.check.subject import Subject
from trio_arena.check.suites import SUITES
from trio_arena.check.trial import stretch
from trio_arena.programs.builds import build, require_runtime
from trio_arena.programs.faults import BuildFailed, MissingRuntime
from trio_arena.programs.folders import BadFolder, FolderLimits, list_files, unpack
from trio_arena.text import printable

# Maven and Gradle may have much to fetch.
_BUILD_SECONDS = 300
_DOCUMENTS = (".pdf", ".txt", ".md", ".html", ".doc", ".docx", ".odt")


async def check_submission(
    order: CheckOrder, on_case: Callable[[], object] = lambda: None
) -> Report:
    """Build the program if it needs that, and judge it. A failed build is a report like any other.

    Args:
        order: The protocol, the folder with its settings, and the cases.
        on_case: Is called as each case ends.

    Raises:
        MissingRuntime: This machine lacks the compiler or runtime, or cannot unpack the
            archive. That is no student's fault.
        CheckFailed: The process that checks in the sandbox broke down.
        NoSandbox: The order asks for a sandbox, and this machine cannot make one.
    """
    try:
        subject, notes = await make_ready(order.subject)
    except (BuildFailed, BadFolder) as error:
        cases = SUITES[order.protocol].select(order.cases)
        return unchecked(order.protocol, order.name, cases, str(error), not_built=True)
    report = await isolation.check(attrs.evolve(order, subject=subject), on_case)
    return attrs.evolve(report, notes=notes + report.notes)


async def duel_submissions(order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
    """Build the programs that need it, play the games, and hand over each as it ends."""
    subjects = {}
    for name, subject in order.subjects.items():
        with suppress(BuildFailed, BadFolder):  # it has changed since its check
            subjects[name], _ = await make_ready(subject)
    await isolation.duel(attrs.evolve(order, subjects=subjects), on_duel)


async def make_ready(subject: Subject) -> tuple[Subject, tuple[str, ...]]:
    """Give the subject with a command, in a built copy if it needs one, and what was found out.

    It raises `BuildFailed` and `BadFolder`, and what `check_submission` raises.
    """
    packed = subject.directory is not None and await trio.Path(subject.directory).is_file()
    needs_a_copy = subject.build or subject.sandbox or packed or not subject.has_command
    if subject.running_at or not needs_a_copy:
        return subject, ()
    in_thread = trio.to_thread.run_sync
    build_copy = partial(build, sandbox=subject.sandbox, seconds=_BUILD_SECONDS * stretch())
    with scratch_folder() as scratch:
        folder = await in_thread(_as_folder, subject.directory or Path(), scratch / "files")
        if subject.has_command:
            built = await build_copy(folder, subject.build or None)
            return attrs.evolve(subject, directory=built.folder), ()
        if subject.build:
            built = await build_copy(folder, subject.build)
            recipe = await in_thread(find_built, folder, built.folder)
        else:
            has_gradle = shutil.which("gradle") is not None
            recipe = await in_thread(partial(find_recipe, folder, has_gradle=has_gradle))
            recipe = attrs.evolve(recipe, root=(await build_copy(recipe.root, recipe.build)).folder)
    require_runtime(recipe.run[0], recipe.root, sandbox=subject.sandbox)
    note = printable(f"It starts in `{recipe.main}`.")
    return attrs.evolve(subject, directory=recipe.root, command=recipe.run), (note,)


def _as_folder(path: Path, spare: Path) -> Path:
    """A submission may also be a zip archive or a single file, which is put into `spare`."""
    if not path.is_file():
        # Course sites such as Moodle put each student's upload into a folder.
        work = [name for name in list_files(path) if not name.lower().endswith(_DOCUMENTS)]
        if len(work) != 1 or not ARCHIVE.search(work[0]):
            return path
        path /= work[0]
    if ARCHIVE.search(path.name) and path.suffix.lower() != ".zip":
        raise MissingRuntime(printable(f"only zip archives are opened; unpack {path.name} first"))
    try:
        FolderLimits().check(1, path.stat().st_size)
        if path.suffix.lower() == ".zip":
            unpack(path.read_bytes(), spare, unwrap=True)
        else:
            spare.mkdir()
            shutil.copyfile(path, spare / path.name)
    except OSError as error:
        raise BadFolder(printable(f"{path.name}: {error.strerror}")) from None
    return spare
