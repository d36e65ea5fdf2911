"""The downloads of Moodle and Canvas, which put a student's name and number before each upload."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs

from trio_arena.programs.archives import ARCHIVE

# Ann Lee_503_assignsubmission_file, as a folder or with `_NAME` for each file.
_MOODLE = re.compile(r"(?P<student>.+?)_+assignsubmission_(?:file|onlinetext)_?(?P<name>.*)")
# leeann_LATE_503_9001_Server-2.java, or leeann_503_text.html for what was typed in.
_CANVAS = re.compile(
    r"(?P<student>[^_A-Z]+)(?:_LATE|_late)?(?P<id>_\d{3,})"
    r"(?:_\d{3,}_|_(?=(?:text|link)\.html$))(?P<name>.+)"
)
# Canvas counts a student's uploads of one name.
_UPLOAD_COUNT = re.compile(r"-\d{1,2}(?=\.\w+$)")


@attrs.frozen
class Upload:
    """A file or a folder in a download."""

    path: Path
    #: As its student named it. A folder has none, since it holds files that have theirs.
    name: str


def by_student(paths: Iterable[Path]) -> dict[str, list[Upload]]:
    """Those of `paths` that a course site has named, under each student's name and number."""
    moodle, canvas = defaultdict[str, list[Upload]](list), defaultdict[str, list[Upload]](list)
    for path in paths:
        if found := _MOODLE.fullmatch(path.name):
            moodle[found["student"]].append(Upload(path, found["name"]))
        elif (found := _CANVAS.fullmatch(path.name)) and path.is_file():
            canvas[found["student"] + found["id"]].append(Upload(path, found["name"]))
    if len(canvas) == 1:
        [uploads] = canvas.values()
        if sum(bool(ARCHIVE.search(each.name)) for each in uploads) > 1:
            canvas.clear()  # such as hw_2027_503_ann.zip and hw_2027_504_bob.zip
    return {**moodle, **{student: _uncounted(uploads) for student, uploads in canvas.items()}}


def _uncounted(uploads: Sequence[Upload]) -> list[Upload]:
    """Without Canvas's counts, unless that would give two files one name."""
    plain = [_UPLOAD_COUNT.sub("", each.name) for each in uploads]
    return [
        Upload(each.path, name) if plain.count(name) == 1 else each
        for each, name in zip(uploads, plain, strict=True)
    ]


def gather(uploads: Sequence[Upload], folder: Path) -> Path:
    """One student's work as one folder: the new `folder`, unless it is one already."""
    files = [each for each in uploads if not each.path.is_dir()]
    if not files:
        # Online text has a folder of its own, which matters only if there is nothing else.
        return min((each.path for each in uploads), key=lambda path: "_onlinetext" in path.name)
    folder.mkdir()
    for each in files:
        target = folder / each.name
        shutil.copyfile(each.path, folder / each.path.name if target.exists() else target)
    return folder
