"""Taking hand-ins: the deadline, the limits on each entry, and storing what was in time.

A hand-in's time is when its last byte arrived. From then until it is stored, the server holds a
lock that `contest close` needs, so closing waits for every hand-in that was in time.
"""

import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial

import filelock
import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.uploads import read_upload
from trio_arena.net.limits import MIB
from trio_arena.programs.faults import BadFolder
from trio_arena.store.database import LOCKS, Locked
from trio_arena.store.members import Entry, Member
from trio_arena.store.submissions import Submission, Usage

_HOUR = 3600
_LOCK_POLL_SECONDS = 0.05
# How long an upload waits while another program has the store locked.
_LOCKED_SECONDS = 60


class Refused(Exception):
    """A member may not do that. The message is one line for them, which names the cause."""


class Closed(Refused):
    """Hand-ins are over."""


class TooLarge(Refused):
    pass


class TooOften(Refused):
    pass


class HandIns:
    """Where one process takes a contest's hand-ins, or stops them."""

    def __init__(self, contest: Contest) -> None:
        self._contest, self._file = contest, contest.file
        # It counts its holders within this process, and keeps other processes out.
        lock = contest.store.path.parent / LOCKS / f"hand-ins-{contest.id}"
        self._lock = filelock.FileLock(lock, blocking=False, thread_local=False)
        # One at a time, so that versions are numbered in the order that they arrived.
        self._turn = trio.StrictFIFOLock()

    async def take(
        self, member: Member, data: bytes, filename: str, on_behalf_of: Entry | None = None
    ) -> Submission:
        """Store an upload that has just arrived as the next version of the member's entry.

        Staff may hand in `on_behalf_of` another, whatever its deadline and however often.

        Raises:
            Refused: The member is at fault.
            HostFault, OSError: It cannot be stored just now.
        """
        arrived, submissions = time.time(), self._contest.submissions
        self.check_size(len(data))
        give_up_at, owner = trio.current_time() + _LOCKED_SECONDS, on_behalf_of or member
        read = partial(read_upload, data, filename, self._file.limits.folder)

        def check(usage: Usage, size: int = 0) -> None:
            if on_behalf_of is None:
                self._check_deadline(usage, arrived)
                self._check_pace(usage)
            self._check_room(usage, size)

        async with self._locked():
            if arrived > self._file.deadline_for(None, closed=False):  # it need not wait to hear
                check(await submissions.usage(owner))
            async with self._turn:
                check(await submissions.usage(owner))
                try:
                    upload = await trio.to_thread.run_sync(read)
                except BadFolder as error:
                    raise Refused(f"the upload cannot be used: {error}") from None
                files, fits = (
                    (upload.version, upload.archive),
                    partial(check, size=len(upload.archive)),
                )
                add = partial(submissions.add, member, on_behalf_of, files, arrived, fits)
                while trio.current_time() < give_up_at:
                    with suppress(Locked):
                        return await add()
                return await add()

    async def put_in_play(self, submission: Submission, *, by_staff: bool = False) -> None:
        """Go back to an accepted version. Raises `Closed`, unless it is staff who do so."""
        check = partial(self._check_deadline, now=-math.inf if by_staff else time.time())
        await self._contest.submissions.put_in_play(submission, check)

    async def is_open_to(self, entry: Entry) -> bool:
        usage = await self._contest.submissions.usage(entry)
        return time.time() <= self._file.deadline_for(usage.until, closed=usage.closed)

    async def close(self) -> None:
        """Stop hand-ins, once a server has stored those that it has received."""
        async with self._locked():
            await self._contest.state.close()

    def check_size(self, size: int) -> None:
        """Raises `TooLarge`."""
        if size > (most := self._file.limits.upload_mb) * MIB:
            raise TooLarge(f"it is too large: an upload may have {most} MiB (upload-mb)")

    def _check_deadline(self, usage: Usage, now: float) -> None:
        if now <= (deadline := self._file.deadline_for(usage.until, closed=usage.closed)):
            return
        if deadline == -math.inf:
            raise Closed("the contest is closed")
        ended = "your extension ended" if deadline == usage.until else "the contest closed"
        when = datetime.fromtimestamp(deadline).astimezone()
        raise Closed(f"{ended} at {when:%Y-%m-%d %H:%M %Z}")

    def _check_pace(self, usage: Usage) -> None:
        if len(usage.recent) >= (most := self._file.limits.uploads_per_hour):
            minutes = math.ceil((usage.recent[-most] + _HOUR - time.time()) / 60)
            raise TooOften(
                f"too many uploads: the most is {most} in an hour (uploads-per-hour); "
                f"try again in {minutes} min"
            )

    def _check_room(self, usage: Usage, size: int) -> None:
        if usage.stored_bytes + size > (most := self._file.limits.member_mb) * MIB:
            raise TooLarge(
                f"your versions would hold more than {most} MiB in all (member-mb); "
                "ask the host to raise that"
            )

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        while True:
            try:
                self._lock.acquire()
                break
            except filelock.Timeout:
                await trio.sleep(_LOCK_POLL_SECONDS)
        try:
            yield
        finally:
            self._lock.release()
