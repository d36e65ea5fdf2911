"""A contest while a server runs it: the tasks that try new versions and play the ladder.

    run
    ├── _follow_store     notices what other processes change, such as `contest close`
    ├── _clear_folders    deletes the files and builds of versions that are out of use
    ├── _try_waiting      one `_try_versions_of` for each entry that has a version waiting
    └── _climb            the ladder. Once the contest is closed, only entries with extensions play

None of them fails. What goes wrong is told to the host once, and tried again.
"""

import logging
import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import TypeVar

import attrs
import msgspec
import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.hand_in import HandIns
from trio_arena.contest.ladder import ASIDE_SECONDS, Ladder
from trio_arena.contest.stages import latest_stage
from trio_arena.contest.trials import try_version
from trio_arena.engine.bot import RunningBot, Think
from trio_arena.failures import HostFault, explain, is_hosts
from trio_arena.hall.bots import BotOpener
from trio_arena.hall.room import NoSeat
from trio_arena.leagues.entrants import Entrant
from trio_arena.net.tasks import leaves
from trio_arena.programs.faults import MissingRuntime
from trio_arena.ranking.report import Report
from trio_arena.referee.opening import open_spec
from trio_arena.referee.orders import WorkerConfig
from trio_arena.referee.pool import OpenPool
from trio_arena.store.database import StoreError
from trio_arena.store.members import Entry, Member
from trio_arena.store.submissions import Submission
from trio_arena.text import canonical_name

logger = logging.getLogger(__name__)

T = TypeVar("T")

PLAYING, RESTING, WAITING, STOPPED = "playing", "resting", "waiting", "stopped"

_LOOK_SECONDS = 1
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1, 15
# A slow build that wants what the host lacks rests so many times as long, to hold up few others.
_SLOW_TRY_SECONDS, _REST_FACTOR = 10, 10
_PRUNE_SECONDS = 60
_STORING_SECONDS = 600
# More than one, so that a build which hangs does not hold up the whole class.
_TRIALS_AT_ONCE = 2
_WAITS = "It waits for the host, through no fault of yours"
_CANNOT_TRY = f"{_WAITS}: the server cannot try it now"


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
        #: Until when the work is not to be tried again.
        self.rests_until = -math.inf

    def __bool__(self) -> bool:
        return bool(self._seconds)

    def note(self, failure: Exception) -> None:
        if not self._seconds:
            cause = explain(leaves(failure)[0])
            logger.error("%s must wait, and will try again: %s", self._what, cause)
        self._seconds = min(2 * self._seconds or _FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)

    async def wait(self) -> None:
        await trio.sleep(self._seconds)

    def clear(self) -> None:
        if self._seconds:
            logger.warning("%s can go on again", self._what)
        self._seconds = 0


class RunningContest:
    """A contest in the server that runs it."""

    def __init__(self, contest: Contest, config: WorkerConfig, cores: Cores) -> None:
        self.contest = contest
        self.hand_ins = HandIns(contest)
        self.new_game = contest.file.settings.new_game
        self.ladder = Ladder(contest, cores.width)
        self._ladder_state = RESTING
        #: By its id, how far each version is that is being tried.
        self.steps: dict[int, str] = {}
        #: Likewise, what its author is told of a version that waits for the host to mend something.
        self.blocked: dict[int, str] = {}
        self._config, self._cores = config, cores
        self._in_play: list[Submission] = []
        self._visitor_bots = 0
        #: The versions that the ladder or a visitor is playing just now.
        self._playing = Counter[str]()
        self.is_closed = False
        self._unused = trio.Event()
        self._being_tried: set[int] = set()
        self._handed_in, self._field_changed = trio.Event(), trio.Event()
        self._climbing = trio.CancelScope()
        self._store_trouble = _Trouble(f"{contest.file.title}: trial games")
        self._ladder_trouble = _Trouble(f"{contest.file.title}: the ladder")
        self._pruned_at = -float("inf")

    @property
    def entrants(self) -> list[Entrant]:
        return self.contest.field_of(self._in_play)

    @property
    def ladder_state(self) -> str:
        return STOPPED if self.is_closed else self._ladder_state

    async def hold_up(self) -> str | None:
        """What anyone may be told while the contest waits for its host to mend something.

        A language that the machine lacks holds up only those who chose it, so it is left out.
        """
        stage = await latest_stage(self.contest)
        report = await self.contest.state.table(stage) if stage and not stage.finished else None
        if report is not None and report.stopped_by:
            names = ", ".join(report.stopped_by)
            return f"The finals wait for the host: {names} failed a trial game, or could not be run"
        stuck = {version for version, said in self.blocked.items() if said == _CANNOT_TRY}
        if stuck and any(each.id in stuck for each in await self.contest.submissions.waiting()):
            return "Hand-ins wait for the host to mend the server. They are stored, and still count"
        if self.ladder_state == WAITING:
            return "Games wait for the host to mend the server. Nobody loses a game by that"
        return None

    async def table(self) -> Report | None:
        """The ladder's standings, with no cross table: the latest, or those at the closing."""
        if self.is_closed:
            return await self.contest.state.table(await self.contest.state.ladder())
        return self.ladder.table({each.key: each.name for each in self.entrants})

    def entrant_named(self, name: str) -> Entrant | None:
        wanted = canonical_name(name)
        return next((e for e in self.entrants if canonical_name(e.name) == wanted), None)

    async def run(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Run until cancelled. It has started once there is a table to show."""
        await self.refresh()
        await self.ladder.plan(last=True, closed=self.is_closed)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_store)
            nursery.start_soon(self._clear_folders)
            nursery.start_soon(self._try_waiting, nursery)
            nursery.start_soon(self._climb)
            task_status.started()

    async def hand_in(
        self, member: Member, data: bytes, filename: str, on_behalf_of: Entry | None = None
    ) -> Submission:
        """As `HandIns.take`, and the version is tried at once."""
        try:
            with trio.move_on_after(_STORING_SECONDS, shield=True):  # also if the member hangs up
                return await self.hand_ins.take(member, data, filename, on_behalf_of)
            raise HostFault("it could not be stored in time")
        except Exception as error:
            if is_hosts(error):
                logger.error("a hand-in of %s was not stored: %s", member.nickname, explain(error))
            raise
        finally:
            self._handed_in.set()

    async def refresh(self) -> None:
        """Take note of who is in play, and of whether the contest is closed."""
        if (in_play := await self.contest.submissions.in_play()) != self._in_play:
            if {each.entry.key for each in self._in_play} - {each.entry.key for each in in_play}:
                self._climbing.cancel()  # the files of someone who is erased may be gone already
            self._in_play = in_play
            self._field_changed.set()
        if self.is_closed != (closed := await self.contest.state.is_closed()):
            self.is_closed = closed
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
        submission = next((s for s in self._in_play if s.entry.key == entrant.key), None)
        return entrant.name, partial(self._open_bot, entrant, submission, think)

    @asynccontextmanager
    async def _open_bot(
        self, entrant: Entrant, submission: Submission | None, think: Think
    ) -> AsyncIterator[RunningBot]:
        try:
            with self._in_use([entrant]):
                spec = (
                    entrant if submission is None else await self.contest.unpack(submission)
                ).spec
                async with open_spec(spec, self.new_game(), self._config.bot_limits, think) as bot:
                    yield bot
        finally:
            self._visitor_bots -= 1

    @contextmanager
    def _in_use(self, entrants: Iterable[Entrant]) -> Iterator[None]:
        """Keep these versions' files for the length of the block, even if they go out of play."""
        self._playing += (versions := Counter(each.version for each in entrants))
        try:
            yield
        finally:
            self._playing -= versions
            self._unused.set()

    async def _follow_store(self) -> None:
        while True:
            await trio.sleep(_LOOK_SECONDS)
            with suppress(StoreError):  # the ladder says so
                await self.refresh()

    async def _clear_folders(self) -> None:
        trouble = _Trouble(f"{self.contest.file.title}: deleting old builds")
        while True:
            self._unused = trio.Event()
            await _persist(lambda: self.contest.delete_unused(self._playing), trouble)
            trouble.clear()
            await trio.sleep(_LOOK_SECONDS)
            await self._unused.wait()

    async def _try_waiting(self, nursery: trio.Nursery) -> None:
        while True:
            self._handed_in = trio.Event()
            waiting = await _persist(self.contest.submissions.waiting, self._store_trouble)
            self._store_trouble.clear()
            for entry in (each.entry for each in waiting):
                if entry.number not in self._being_tried:
                    self._being_tried.add(entry.number)
                    nursery.start_soon(self._try_versions_of, entry)
            await self._handed_in.wait()

    async def _try_versions_of(self, entry: Entry) -> None:
        """One at a time, so that an entry that sends many keeps nobody else waiting."""
        troubles: dict[int, _Trouble] = {}
        own = partial(self.contest.submissions.of, entry)
        while waiting := [
            v for v in await _persist(own, self._store_trouble) if v.accepted is None
        ]:
            for version in waiting:
                what = f"{self.contest.file.title}: version {version.number} of {entry.nickname}"
                await self._try(version, troubles.setdefault(version.id, _Trouble(what)))
            if stuck := [troubles[version.id] for version in waiting if troubles[version.id]]:
                await stuck[-1].wait()
        self._being_tried.remove(entry.number)
        self._handed_in.set()

    async def _try(self, submission: Submission, trouble: _Trouble) -> None:
        if (began := trio.current_time()) < trouble.rests_until:
            return
        tell = partial(self.steps.__setitem__, submission.id)
        try:
            async with self._cores.trial_turns:
                began, open_pool = trio.current_time(), self._cores.open_pool
                await try_version(self.contest, submission, self._config, open_pool, tell)
            trouble.clear()
            self.blocked.pop(submission.id, None)
            await self.refresh()
        except Exception as error:
            trouble.note(error)
            is_missing, spent = isinstance(error, MissingRuntime), trio.current_time() - began
            if is_missing and spent > _SLOW_TRY_SECONDS:
                trouble.rests_until = began + _REST_FACTOR * spent
            # Any other message may name the host's files, or quote what the game keeps hidden.
            self.blocked[submission.id] = f"{_WAITS}: {error}" if is_missing else _CANNOT_TRY
        finally:
            self.steps.pop(submission.id, None)
            self._unused.set()

    async def _climb(self) -> None:
        while True:
            closed = self.is_closed
            with trio.CancelScope() as self._climbing:
                self._field_changed = trio.Event()
                await _persist(partial(self._play_until_rest, closed=closed), self._ladder_trouble)
                aside = self.ladder.set_aside()
                self._ladder_state = WAITING if aside else RESTING
                with trio.move_on_after(ASIDE_SECONDS if aside else math.inf):
                    await self._field_changed.wait()
            if self.is_closed and not closed:
                await _persist(partial(self.ladder.plan, last=True), self._ladder_trouble)

    async def _play_until_rest(self, *, closed: bool) -> None:
        ladder, cores = self.ladder, self._cores
        config = msgspec.structs.replace(self._config, low_priority=True, outlast_failures=True)
        try:
            if sittings := await ladder.plan(closed=closed):
                self._ladder_state = WAITING if self._ladder_trouble else PLAYING
                async with cores.open_pool(config, cores.jobs) as pool:
                    while sittings:
                        with self._in_use(bot for each in sittings for bot in each.seated):
                            async with cores.ladder_turn:
                                await ladder.play(pool, sittings)
                        self._ladder_state = PLAYING
                        self._ladder_trouble.clear()
                        if trio.current_time() > self._pruned_at + _PRUNE_SECONDS:
                            await self._prune()
                        sittings = await ladder.plan(closed=closed)
            if not closed:
                await self._prune()
            self._ladder_trouble.clear()
        except Exception:
            self._ladder_state = WAITING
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
