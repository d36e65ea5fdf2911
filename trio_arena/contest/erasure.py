"""Erasing people from a data folder: from its file, and from the caches of their source."""

import shutil
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import trio

from trio_arena.programs.builds import cache_folder, delete_builds
from trio_arena.store import erasing, nicknames
from trio_arena.store.database import Database
from trio_arena.store.members import Member
from trio_arena.store.store import Store

#: How the name of a folder begins while a version is being unpacked into it.
UNFINISHED = "unfinished-"
_UNPACKING_SECONDS = 60


async def versions_lost_with(store: Store, members: Collection[Member]) -> int:
    """How many versions erasing these members would delete."""
    return len(
        await store.read(lambda db: erasing.versions_of(db, erasing.left_empty(db, members)))
    )


async def erase_members(store: Store, members: Collection[Member]) -> None:
    """Delete their rows, and any builds of their versions in the caches outside the contests.

    `scrub` must follow. Raises `BadMember` while finals are being played.
    """

    def job(db: Database) -> set[str]:
        nicknames.refuse_during_finals(db, store.claims)
        return erasing.erase(db, members)

    gone = await store.write_durably(job)
    for cache in {cache_folder(), store.path.parent / "builds"}:
        await trio.to_thread.run_sync(delete_builds, cache, gone.__contains__)


async def scrub(store: Store) -> None:
    """Delete every trace of what is no longer stored. Raises `StoreError`, and can be repeated."""
    for folder in (store.path.parent / "entries").glob("*"):
        present = await trio.to_thread.run_sync(versions_in, folder)
        gone = present - await store.read(erasing.stored_versions)
        await trio.to_thread.run_sync(delete_versions, folder, gone.__contains__)
        await trio.to_thread.run_sync(_delete_unfinished, folder)
    await trio.to_thread.run_sync(erasing.scrub, store.path)


def versions_in(folder: Path) -> set[str]:
    """The hashes of the versions that are unpacked or built in a contest's folder."""
    start = "[0-9a-f]" * 32
    found = [*folder.glob(start), *folder.glob(f"builds/{start}-*/")]
    return {each.name[:32] for each in found if each.is_dir()}


def delete_versions(folder: Path, doomed: Callable[[str], bool]) -> None:
    """Delete the files and builds of each version in a contest's folder that is `doomed`."""
    delete_builds(folder / "builds", doomed)
    for version in filter(doomed, versions_in(folder)):
        shutil.rmtree(folder / version, ignore_errors=True)


def _delete_unfinished(folder: Path) -> None:
    """A process that was killed while it unpacked has left a copy, and nothing says whose."""
    for each in folder.glob(f"{UNFINISHED}*"):
        with suppress(FileNotFoundError):
            if time.time() - each.stat().st_mtime > _UNPACKING_SECONDS:
                shutil.rmtree(each, ignore_errors=True)
