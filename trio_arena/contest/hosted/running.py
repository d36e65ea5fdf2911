"""A contest while a server runs it: the tasks that try new versions and play the ladder.

    run
    ├── _follow_store     notices what other processes change, such as `contest close`
    ├── _clear_folders    deletes the files and builds of versions that are out of play
    ├── _try_waiting      one `_try_versions_of` for each member who has a version waiting
    └── _climb            the ladder, until the contest is closed

None of them fails. What goes wrong is told to the host once, and tried again.
"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

import attrs
import msgspec
import trio

from trio_arena.contest.entrants import Entrant
from trio_arena.contest.hosted.contest import HostedContest
from trio_arena.contest.hosted.ladder import Ladder
from trio_arena.contest.hosted.trials import try_version
from trio_arena.contest.orders import WorkerConfig
from trio_arena.contest.pool import OpenPool
from trio_arena.engine.bot import RunningBot, Think
from trio_arena.failures import describe_failure
from trio_arena.hall.bots import BotOpener
from trio_arena.hall.room import NoSeat
from trio_arena.net.tasks import leaves
from trio_arena.programs.faults import BadBot
from trio_arena.programs.opening import open_spec
from trio_arena.programs.specs import read_spec
from trio_arena.store.database import StoreError
from trio_arena.store.members import Member
from trio_arena.store.submissions import Submission
from trio_arena.text import canonical_name, printable

logger = logging.getLogger(__name__)

T = TypeVar("T")

PLAYING, RESTING, WAITING, STOPPED = "playing", "resting", "waiting", "stopped"

_LOOK_SECONDS = 1
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1, 15
_PRUNE_SECONDS = 60
# More than one, so that a build which hangs does not hold up the whole class.
_TRIALS_AT_ONCE = 2


@attrs.frozen
class Cores:
    """Where games run, which all of a server's contests share."""

    open_pool: OpenPool
    jobs: int
    #: How many games can be played at once just now, where that changes as workers come and go.
    width: Callable[[], int] = attrs.Factory(lambda self: lambda: self.jobs, takes_self=True)
    #: Ladders take turns, a batch each, so that together they use `jobs` cores.
    ladder_turn: trio.Lock = attrs.field(init=False, factory=trio.Lock)
    trial_turns: trio.CapacityLimiter = attrs.field(
        init=False, factory=lambda: trio.CapacityLimiter(_TRIALS_AT_ONCE)
    )


class _Trouble:
    """Tells the host when some work begins to fail, and when it goes on again."""

    def __init__(self, what: str) -> None:
        self._what, self._seconds = what, 0.0

    def __bool__(self) -> bool:
        return bool(self._seconds)

    def note(self, failure: Exception) -> None:
        if not self._seconds:
            error = leaves(failure)[0]
            known = isinstance(error, OSError | StoreError | BadBot)
            cause = printable(str(error)) if known else describe_failure(error)
            logger.error("%s must wait, and will try again: %s", self._what, cause)
        self._seconds = min(2 * self._seconds or _FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)

    async def wait(self) -> None:
        await trio.sleep(self._seconds)

    def clear(self) -> None:
        if self._seconds:
            logger.warning("%s can go on again", self._what)
        self._seconds = 0


class RunningContest:
    def __init__(self, contest: HostedContest, config: WorkerConfig, cores: Cores) -> None:
        self.contest = contest
        self.rules = contest.file.settings.rules
        self.ladder = Ladder(contest, cores.width)
        self.ladder_state = RESTING
        #: By its id, how far each version is that is being tried.
        self.steps: dict[int, str] = {}
        self._config, self._cores = config, cores
        self._in_play: list[Submission] = []
        self._visitor_bots = 0
        self._being_tried: set[Member] = set()
        self._handed_in, self._field_changed = trio.Event(), trio.Event()
        self._climbing = trio.CancelScope()
        self._trial_trouble = _Trouble(f"{contest.file.title}: trial games")
        self._ladder_trouble = _Trouble(f"{contest.file.title}: the ladder")
        self._pruned_at = -float("inf")

    @property
    def entrants(self) -> list[Entrant]:
        return self.contest.field_of(self._in_play)

    def entrant_named(self, name: str) -> Entrant | None:
        wanted = canonical_name(name)
        return next((e for e in self.entrants if canonical_name(e.name) == wanted), None)

    async def run(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Run until cancelled. It has started once there is a table to show."""
        await self.refresh()
        await self.ladder.plan(last=True)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_store)
            nursery.start_soon(self._clear_folders)
            nursery.start_soon(self._try_waiting, nursery)
            nursery.start_soon(self._climb)
            task_status.started()

    async def hand_in(self, member: Member, data: bytes, filename: str) -> Submission:
        """As `HostedContest.hand_in`, and the version is tried at once."""
        try:
            return await self.contest.hand_in(member, data, filename)
        finally:  # it may be stored even if the member has hung up
            self._handed_in.set()

    async def refresh(self) -> None:
        """Take note of who is in play, and of whether the contest is closed."""
        if (in_play := await self.contest.submissions.in_play()) != self._in_play:
            self._in_play = in_play
            self._field_changed.set()
        if await self.contest.results.is_closed():
            self._climbing.cancel()

    def hire(self, name: str, copies: int, think: Think) -> tuple[str, BotOpener]:
        """The name of a bot for a visitor, and what must then start it `copies` times.

        Raises `NoSeat`.
        """
        if (entrant := self.entrant_named(name)) is None:
            raise NoSeat("nobody of that name has a bot in this contest")
        if self._visitor_bots + copies > self.contest.file.limits.visitor_bots:
            raise NoSeat("this contest's bots are all playing other visitors; try again later")
        self._visitor_bots += copies
        submission = next((s for s in self._in_play if s.member.name == entrant.name), None)
        return entrant.name, partial(self._open_bot, entrant, submission, think)

    @asynccontextmanager
    async def _open_bot(
        self, entrant: Entrant, submission: Submission | None, think: Think
    ) -> AsyncIterator[RunningBot]:
        try:
            if submission is not None:
                await self.contest.unpack(submission)
            game, folder = self.rules(), self.contest.file.settings.folder
            read = partial(read_spec, entrant.spec, game, folder, entrant.directory or None)
            spec = await trio.to_thread.run_sync(read)
            async with open_spec(spec, game, self._config.bot_limits, think) as bot:
                bot.name = entrant.name
                yield bot
        finally:
            self._visitor_bots -= 1

    async def _follow_store(self) -> None:
        while True:
            await trio.sleep(_LOOK_SECONDS)
            with suppress(StoreError):  # the ladder says so
                await self.refresh()

    async def _clear_folders(self) -> None:
        """Apart from the ladder, which a failed version does not wake."""
        trouble = _Trouble(f"{self.contest.file.title}: deleting old builds")
        while True:
            await trio.sleep(_PRUNE_SECONDS)
            await _persist(self.contest.delete_unused_folders, trouble)
            trouble.clear()

    async def _try_waiting(self, nursery: trio.Nursery) -> None:
        while True:
            self._handed_in = trio.Event()
            waiting = await _persist(self.contest.submissions.waiting, self._trial_trouble)
            for member in dict.fromkeys(each.member for each in waiting):
                if member not in self._being_tried:
                    self._being_tried.add(member)
                    own = [each for each in waiting if each.member == member]
                    nursery.start_soon(self._try_versions_of, member, own)
            await self._handed_in.wait()

    async def _try_versions_of(self, member: Member, waiting: list[Submission]) -> None:
        """One at a time, so that a member who sends many keeps nobody else waiting."""
        for submission in waiting:
            tell = partial(self.steps.__setitem__, submission.id)
            try:
                async with self._cores.trial_turns:
                    open_pool = self._cores.open_pool
                    await try_version(self.contest, submission, self._config, open_pool, tell)
                self._trial_trouble.clear()
                await self.refresh()
            except Exception as error:
                self._trial_trouble.note(error)
            finally:
                self.steps.pop(submission.id, None)
            await self._trial_trouble.wait()
        self._being_tried.remove(member)
        self._handed_in.set()

    async def _climb(self) -> None:
        with self._climbing:
            while True:
                self._field_changed = trio.Event()
                await _persist(self._play_until_rest, self._ladder_trouble)
                self.ladder_state = RESTING
                await self._field_changed.wait()
        self.ladder_state = STOPPED
        self.ladder.forget()
        await _persist(partial(self.ladder.plan, last=True), self._ladder_trouble)

    async def _play_until_rest(self) -> None:
        ladder, cores = self.ladder, self._cores
        config = msgspec.structs.replace(self._config, low_priority=True, outlast_failures=True)
        try:
            if tables := await ladder.plan():
                self.ladder_state = WAITING if self._ladder_trouble else PLAYING
                folder = self.contest.file.settings.folder
                async with cores.open_pool(config, cores.jobs, folder) as pool:
                    while tables:
                        async with cores.ladder_turn:
                            await ladder.play(pool, tables)
                        self.ladder_state = PLAYING
                        self._ladder_trouble.clear()
                        if trio.current_time() > self._pruned_at + _PRUNE_SECONDS:
                            await self._prune()
                        tables = await ladder.plan()
            await self._prune()
            self._ladder_trouble.clear()
        except Exception:
            self.ladder_state = WAITING
            ladder.forget()
            raise

    async def _prune(self) -> None:
        limits = self.contest.file.limits
        await self.contest.results.prune(limits.kept_games, limits.kept_logs)
        self._pruned_at = trio.current_time()


async def _persist(work: Callable[[], Awaitable[T]], trouble: _Trouble) -> T:
    while True:
        try:
            return await work()
        except Exception as error:
            trouble.note(error)
        await trouble.wait()
