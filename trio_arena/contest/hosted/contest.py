"""One hosted contest, as its file and the store have it. Any number of processes may open it."""

import math
import os
import secrets
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import trio

from trio_arena.contest.entrants import Entrant, config_for
from trio_arena.contest.hosted.contest_file import ContestFile
from trio_arena.contest.hosted.uploads import read_upload
from trio_arena.contest.league_file import League
from trio_arena.contest.orders import WorkerConfig
from trio_arena.contest.settings import BadSettings
from trio_arena.hall.ids import Ids
from trio_arena.net.limits import MIB
from trio_arena.programs.builds import delete_builds
from trio_arena.programs.folders import BadFolder, unpack
from trio_arena.store.ladders import LadderResults, find_ladder
from trio_arena.store.members import Member
from trio_arena.store.store import Store
from trio_arena.store.submissions import Submission, Submissions, Usage
from trio_arena.text import name_key, printable

_HOUR = 3600


class Refused(Exception):
    """A member may not do that. The message is one line for them, which names the cause."""


class Closed(Refused):
    """Hand-ins are over."""


class TooLarge(Refused):
    pass


class TooOften(Refused):
    pass


class HostedContest:
    """Made by `open_contest`. Each method that awaits raises `StoreError`."""

    def __init__(self, file: ContestFile, store: Store, contest_id: str) -> None:
        self.file, self.store, self.id = file, store, contest_id
        self.submissions = Submissions(store, contest_id)
        self.results = LadderResults(store, contest_id, file.terms)
        self.finals_key = f"finals-{contest_id}"
        #: Holds the versions that are in use, unpacked. The store has the originals.
        self._folders = store.path.parent.resolve() / "entries" / contest_id
        self._unpacking = trio.CapacityLimiter(1)

    def check_open(self, usage: Usage) -> None:
        """Raises `Closed`."""
        if self.file.is_overdue:
            closes = datetime.fromtimestamp(self.file.closes or 0).astimezone()
            raise Closed(f"the contest closed at {closes:%Y-%m-%d %H:%M %Z}")
        if usage.closed:
            raise Closed("the contest is closed")

    def check_size(self, size: int) -> None:
        """Raises `TooLarge`."""
        if size > (most := self.file.limits.upload_mb) * MIB:
            raise TooLarge(f"it is too large: an upload may have {most} MiB (upload-mb)")

    def check_usage(self, usage: Usage, size: int = 0) -> None:
        """Raise `Refused`, unless the member may hand in `size` bytes now."""
        self.check_open(usage)
        limits = self.file.limits
        if len(usage.recent) >= (most := limits.uploads_per_hour):
            minutes = math.ceil((usage.recent[-most] + _HOUR - time.time()) / 60)
            raise TooOften(
                f"too many uploads: the most is {most} in an hour (uploads-per-hour); "
                f"try again in {minutes} min"
            )
        if usage.stored_bytes + size > limits.member_mb * MIB:
            raise TooLarge(
                f"your versions would hold more than {limits.member_mb} MiB in all (member-mb); "
                "ask the host to raise that"
            )

    async def hand_in(self, member: Member, data: bytes, filename: str) -> Submission:
        """Store an upload as the member's next version, still to be tried. Raises `Refused`."""
        self.check_size(len(data))
        read = partial(read_upload, data, filename, self.file.limits.folder)
        try:
            upload = await trio.to_thread.run_sync(read, limiter=self._unpacking)
        except BadFolder as error:
            raise Refused(f"the upload cannot be used: {error}") from None
        check = partial(self.check_usage, size=len(upload.archive))
        return await self.submissions.add(member, upload.version, upload.archive, check)

    def entrant_for(self, submission: Submission) -> Entrant:
        """Its folder is there once it has been through `unpack`."""
        spec, version = f"dir:{self._folders / submission.version}", submission.version
        return Entrant(submission.member.name, spec, version=version, fingerprint=version)

    def field_of(self, in_play: Sequence[Submission]) -> list[Entrant]:
        """These versions, and the baselines whose names no member among them has."""
        names = {name_key(each.member.name) for each in in_play}
        baselines = [each for each in self.file.baselines if name_key(each.name) not in names]
        return [*map(self.entrant_for, in_play), *baselines]

    async def unpack(self, submission: Submission) -> Entrant:
        """Have the version's folder ready. Raises `OSError` or `BadFolder`."""
        folder = self._folders / submission.version
        try:
            os.utime(folder)
        except FileNotFoundError:
            if (archive := await self.submissions.archive(submission)) is None:
                raise BadFolder(f"{submission.member.name} is a member no longer") from None
            await trio.to_thread.run_sync(_unpack_whole, archive, folder)
        return self.entrant_for(submission)

    async def delete_unused_folders(self) -> None:
        """Those of the versions that are out of play, and their builds, which may be far larger."""
        in_use = [*await self.submissions.waiting(), *await self.submissions.in_play()]
        versions = {each.version for each in in_use}
        for folder in await trio.to_thread.run_sync(_unused, self._folders, versions):
            await delete_builds(folder.name, _HOUR)
            await trio.to_thread.run_sync(_delete_if_idle, folder)

    async def worker_config(self) -> WorkerConfig:
        """What its games are played by. Raises `NoSandbox`."""
        hidden = [self.file.path, self.store.path.parent]
        return await config_for(self.file.settings, self.file.baselines, hidden, keep_moves=True)

    async def finals(self) -> League:
        """The league of everyone's present version. Its seed is drawn when it is first run."""
        in_play = sorted(await self.submissions.in_play(), key=lambda each: each.member.number)
        for submission in in_play:
            await self.unpack(submission)
        return League(
            key=self.finals_key,
            title=f"{self.file.title}: finals",
            settings=self.file.settings,
            entrants=tuple(self.field_of(in_play)),
            games_per_pairing=self.file.limits.games_per_pairing,
        )


async def open_contest(file: ContestFile, store: Store, *, begin: bool = False) -> HostedContest:
    """Find the contest in the store, or `begin` it there. Raises `BadSettings` or `StoreError`."""
    new_id = Ids().game_id() if begin else None
    if (found := await find_ladder(store, str(file.path), file.title, new_id)) is None:
        cause = f"{file.path} has never been served from {store.path.parent}"
        raise BadSettings(printable(f"{cause}; give the --data that the server has"))
    return HostedContest(file, store, found)


def _unpack_whole(archive: bytes, folder: Path) -> None:
    """The folder appears all at once, whatever stops us and whoever else is making it."""
    folder.parent.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = folder.with_name(f"unfinished-{secrets.token_hex(8)}")
    unpack(archive, unfinished)
    unfinished.chmod(0o755)
    try:
        unfinished.rename(folder)
    except OSError:
        shutil.rmtree(unfinished, ignore_errors=True)
        if not folder.is_dir():
            raise


def _unused(folders: Path, versions: Collection[str]) -> list[Path]:
    return [each for each in folders.glob("*") if each.name not in versions and _is_idle(each)]


def _is_idle(folder: Path) -> bool:
    """One that was used in the last hour may still be in a game."""
    with suppress(OSError):
        return folder.stat().st_mtime < time.time() - _HOUR
    return False


def _delete_if_idle(folder: Path) -> None:
    if _is_idle(folder):
        with suppress(OSError):
            shutil.rmtree(folder.rename(folder.with_name(f"unused-{secrets.token_hex(8)}")))
