"""One contest, as its file and the store have it. Any number of processes may open it."""

import secrets
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import trio

from trio_arena.contest.contest_file import ContestFile
from trio_arena.contest.erasure import UNFINISHED, delete_versions, versions_in
from trio_arena.failures import HostFault
from trio_arena.hall.ids import Ids
from trio_arena.leagues.entrants import Entrant, config_for
from trio_arena.leagues.settings import BadSettings
from trio_arena.programs.archives import unpack
from trio_arena.programs.sources import Source
from trio_arena.referee.bot_folder import read_bot_folder
from trio_arena.referee.orders import WorkerConfig
from trio_arena.referee.specs import Spec
from trio_arena.store.contest_states import ContestState, begin_contest, stored_contests
from trio_arena.store.contests import StoredContest
from trio_arena.store.ladders import LadderResults
from trio_arena.store.members import Members
from trio_arena.store.store import Store
from trio_arena.store.structs import ContestSetup
from trio_arena.store.submissions import Submission, Submissions
from trio_arena.text import name_key, printable


class Contest:
    """A contest that is open in this process. Each method that awaits raises `StoreError`."""

    def __init__(self, file: ContestFile, store: Store, contest_id: str) -> None:
        self.file, self.store, self.id = file, store, contest_id
        self.state = ContestState(store, contest_id)
        self.submissions = Submissions(store, contest_id)
        self.results = LadderResults(store, contest_id, file.terms)
        #: The versions that are in use, unpacked and built. The store has the originals.
        self._folder = store.path.parent.resolve() / "entries" / contest_id
        self.builds = self._folder / "builds"
        self._sources: dict[str, Source] = {}

    def entrant_for(self, submission: Submission, source: Source | None = None) -> Entrant:
        """Without its `source`, it can be named and ranked, but cannot play."""
        version, entry = submission.version, submission.entry
        spec = Spec(entry.nickname, f"dir:{version}", source, self.file.library_bots)
        return Entrant(spec, version=version, fingerprint=version, key=entry.key)

    async def finalists(self) -> list[Submission]:
        """The versions in play that the finals are for, which are not those of the staff."""
        in_play = [each for each in await self.submissions.in_play() if not each.entry.staff]
        return sorted(in_play, key=lambda each: each.entry.number)

    def field_of(self, in_play: Sequence[Submission]) -> list[Entrant]:
        """These versions, and the baselines."""
        return [*map(self.entrant_for, in_play), *self.file.baselines]

    async def unpack(self, submission: Submission) -> Entrant:
        """The version as an entrant that can play. Raises `OSError` or `HostFault`."""
        folder = self._folder / submission.version
        if submission.version not in self._sources or not folder.exists():
            if (archive := await self.submissions.archive(submission)) is None:
                raise HostFault(f"{submission.entry.nickname} has been removed")
            source = await trio.to_thread.run_sync(_unpack_whole, archive, folder)
            self._sources[submission.version] = source
        return self.entrant_for(submission, self._sources[submission.version])

    async def delete_unused(self, playing: Collection[str] = ()) -> None:
        """Delete the files and builds of each version that is not in play, waiting or `playing`.

        A closed contest keeps those of all its versions, since any may be playing in the finals.
        """
        present, submissions = (
            await trio.to_thread.run_sync(versions_in, self._folder),
            self.submissions,
        )
        wanted = [*await submissions.waiting(), *await submissions.in_play()]
        if await self.state.is_closed():
            wanted = await submissions.all()
        if doomed := present - {*playing, *(each.version for each in wanted)}:
            await trio.to_thread.run_sync(delete_versions, self._folder, doomed.__contains__)

    async def worker_config(self, *, verbose: bool = False) -> WorkerConfig:
        """What its games are played by. Raises `NoSandbox`."""
        settings, data = self.file.settings, self.store.path.parent
        config = await config_for(settings, None, data, keep_moves=True, verbose=verbose)
        limits = config.bot_limits.with_build(cache=str(self.builds))
        return msgspec.structs.replace(config, bot_limits=limits)


async def open_contest(file: ContestFile, store: Store) -> Contest:
    """Find the contest of the file's name. Raises `BadSettings` or `StoreError`."""
    known = await stored_contests(store)
    if file.name not in known:
        others = f", only {', '.join(known)}" if known else ""
        raise BadSettings(
            printable(
                f"{store.path.parent} has no contest called {file.name}{others}; give the --data "
                "that the server has, or the right `name` in the contest's file"
            )
        )
    entries = (await Members(store).entries()).values()
    members = {name_key(each.nickname): each.nickname for each in entries}
    for baseline in file.baselines:
        if member := members.get(name_key(baseline.name)):
            cause = f"the bot {baseline.name!r} needs a name unlike the member {member!r}"
            raise BadSettings(printable(f"{file.path}: {cause}"))
    return Contest(file, store, known[file.name].id)


async def open_to_serve(files: Sequence[ContestFile], store: Store, *, new: bool) -> list[Contest]:
    """Open the contests that one server is to run, and begin those that the store lacks.

    A mistyped name must not hide a term's hand-ins. So unless a `new` contest is meant, none is
    begun while an open one with hand-ins is left unserved. Raises `BadSettings` or `HostFault`.
    """
    names, known = [file.name for file in files], await stored_contests(store)
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadSettings(printable(f"two contests are called {twice[0]}; give each a `name`"))
    fresh = [file for file in files if file.name not in known]
    for left in await unserved(store, names) if fresh and not new else ():
        if await Submissions(store, left.id).all():
            raise BadSettings(
                printable(
                    f"{fresh[0].name} would be a new contest, while {left.key} is open and has "
                    f'hand-ins. To go on with that one, write name = "{left.key}" in the file. To '
                    "begin a new one, pass --new-contest"
                )
            )
    for file in fresh:
        await begin_contest(store, Ids().game_id(), file.name, file.title)
    contests = [await open_contest(file, store) for file in files]
    for contest in contests:
        file = contest.file
        if not await store.claim(contest.id):
            raise HostFault(printable(f"another server is running the contest {file.name}"))
        game = file.settings.new_game().name
        setup = ContestSetup(game, file.closes, tuple(each.name for each in file.baselines))
        if (stored := known.get(file.name)) is not None and stored.finished:
            _refuse_another_term(file, setup, msgspec.convert(stored.setup, ContestSetup))
        else:
            await contest.state.note_setup(setup)
    return contests


async def unserved(store: Store, served: Collection[str]) -> list[StoredContest]:
    """The open contests that are not among the names `served`, and that no server is running."""
    others = [each for name, each in (await stored_contests(store)).items() if name not in served]
    return [each for each in others if not (each.finished or await store.is_running(each.id))]


def _refuse_another_term(file: ContestFile, now: ContestSetup, closed: ContestSetup) -> None:
    has_new_deadline = now.closes != closed.closes and (now.closes or 0) > time.time()
    if has_new_deadline or closed.game not in (None, now.game):
        raise BadSettings(
            printable(
                f"the contest {file.name} is closed, and {file.path.name} now has another game or "
                "deadline. For a new contest, give the file another `name`. To go on with the old "
                "one, run `trio-arena contest reopen`"
            )
        )


def _unpack_whole(archive: bytes, folder: Path) -> Source:
    """Have `folder` hold the archive's files, whatever stops us and whoever else is making it."""
    folder.parent.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = folder.with_name(UNFINISHED + secrets.token_hex(8))
    try:
        unpack(archive, unfinished)
        source = read_bot_folder(unfinished)
        if not source.moved_to(folder).is_intact():  # a power cut may have left it damaged
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    return source.moved_to(folder)
