"""Writing a contest's source out as plain files, with a list of every version."""

import re
from collections import Counter
from pathlib import Path

import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.marks import iso_time
from trio_arena.contest.overview import state_of
from trio_arena.contest.people import Roll, owner_of
from trio_arena.contest.sheets import safe_cells, write_sheet
from trio_arena.programs.archives import unpack

LIST_NAME = "versions.csv"

_HEADINGS = (
    "owner", "members", "id", "nickname", "version", "submitted", "hash", "state", "by_staff",
    "folder",
)  # fmt: skip
# In characters, of which each may take four of the 255 bytes that a file's name can have.
_LONGEST_NAME = 50


async def export_sources(contest: Contest, target: Path, *, every: bool) -> int:
    """Write the versions in play, or `every` version, and return how many that was."""
    submissions, roll = await contest.submissions.all(), await contest.submissions.roll()
    folders, rows, written = _folder_names(roll), [], 0
    for each in submissions:
        entry, folder = each.entry, ""
        if (every or each.in_play) and (archive := await contest.submissions.archive(each)):
            folder = folders.get(entry.number, entry.key) + (f"/{each.number}" if every else "")
            await trio.to_thread.run_sync(unpack, archive, target / folder)
            written += 1
        members = roll.get(entry, ())
        names, ids = ("; ".join(getattr(m, fact) for m in members) for fact in ("name", "id"))
        owner = (owner_of(entry, roll), names, ids.strip("; "), entry.nickname)
        version = (each.number, iso_time(each.submitted), each.version, state_of(each))
        rows.append(safe_cells([*owner, *version, "yes" if each.by_staff else "", folder]))
    await trio.Path(target).mkdir(parents=True, exist_ok=True)
    write_sheet(target / LIST_NAME, [_HEADINGS, *rows])
    return written


def _folder_names(roll: Roll) -> dict[int, str]:
    """By each entry's number. Namesakes get that number too, after a sign that no other has."""
    names = {
        entry.number: re.sub(r'[<>:"/\\|?*#]|^\.|[. ]$', "_", owner_of(entry, roll)[:_LONGEST_NAME])
        for entry in roll
    }
    used = Counter(name.casefold() for name in [*names.values(), LIST_NAME])
    return {n: name if used[name.casefold()] == 1 else f"{name} #{n}" for n, name in names.items()}
