"""Telling whose work each file or folder is that a class file's `submissions` matches."""

import glob
import os
from pathlib import Path

from trio_arena.check import downloads
from trio_arena.programs.archives import ARCHIVE, unpack
from trio_arena.programs.candidates import SOURCE_ENDINGS
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import LITTER, USUAL_LIMITS
from trio_arena.text import BadText, canonical_name, check_name, printable

_LONGEST_NAME = 100


def student_name(name: str) -> str:
    """Raises `BadText`."""
    # macOS stores the accents of a folder's name apart from their letters.
    return canonical_name(check_name(name, _LONGEST_NAME).strip())


def find_submissions(
    pattern: str, class_file: Path, results: Path, spare: Path
) -> tuple[dict[str, Path], list[str]]:
    """Each student's folder or file, and the matches that are no programs. Raises `BadText`.

    A student's name is what the pattern's first wildcard stands for. What a course site has named
    is sorted by student into the folder `spare`. The run's own `results` are nobody's work.
    """
    root, parts = class_file.parent, Path(pattern.strip().replace("\\", "/")).expanduser().parts
    shown = os.path.join(*parts or ["."])
    if os.path.isfile(download := root.joinpath(*parts)):
        root, parts = _unpacked(download, spare / "download"), ()
    if not any(map(glob.has_magic, parts)):
        parts += ("*",)
    place = next(number for number, part in enumerate(parts) if glob.has_magic(part))
    matches = {
        root / match: Path(match)
        for match in sorted(glob.glob(os.path.join(*parts), root_dir=root), key=str.lower)
        if not LITTER.fullmatch(Path(match).parts[place])
    }
    named, left_out, is_last = list[tuple[str, Path]](), [], place == len(parts) - 1
    for student, uploads in downloads.by_student(matches if is_last else ()).items():
        named.append((student, downloads.gather(uploads, spare / str(len(named)))))
        for upload in uploads:
            del matches[upload.path]
    for path, match in matches.items():
        archive = ARCHIVE.search(path.name)
        if path == class_file or results in (path, path.parent / path.stem):
            continue
        if not (path.is_dir() or archive or path.suffix.lower() in (*SOURCE_ENDINGS, ".jar")):
            left_out.append(printable(str(match)))
        elif path.is_dir() or not is_last:
            named.append((match.parts[place], path))
        else:
            named.append((path.name[: archive.start()] if archive else path.stem, path))
    if not named:
        raise BadText(f"`submissions`: {shown} matches no folder or program")
    return _by_name(named), left_out


def _by_name(named: list[tuple[str, Path]]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for given, path in sorted(named, key=lambda each: each[0].lower()):
        name = student_name(printable(given)[:_LONGEST_NAME])
        if name in found:
            raise BadText(f"{name} has two submissions: {found[name].name} and {path.name}")
        found[name] = path
    return found


def _unpacked(download: Path, folder: Path) -> Path:
    """The folder with the students' work, from an archive of all of it."""
    try:
        USUAL_LIMITS.check(1, download.stat().st_size)
        unpack(download.read_bytes(), folder)
    except BadFolder as error:
        raise BadText(f"{download.name}: {error}; unpack it, and name its folder") from None
    inner = list(folder.iterdir())
    is_wrapped = len(inner) == 1 and inner[0].is_dir() and not downloads.by_student(inner)
    return inner[0] if is_wrapped else folder
