"""The host's view of a cluster: its connection, and the workers as they join and leave."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import attrs
import trio

from trio_arena.cluster import worker_side
from trio_arena.cluster.messages import package_version
from trio_arena.cluster.scheduler import NoAnswer, Scheduler, connect
from trio_arena.contest.pool import Unreachable
from trio_arena.net.tasks import background
from trio_arena.text import printable

_LOOK_SECONDS = 0.5
_RECONNECT_SECONDS = 2
_RENEW_SECONDS = worker_side.LEASE_SECONDS / 6
# A machine that is switched off closes no connection, and Dask waits five minutes for it.
_SILENCE_SECONDS = 60
_FIRST_GREETINGS_SECONDS = 20


@attrs.define
class WorkerTotals:
    """What the workers of one name have done."""

    name: str
    threads: int
    games: int = 0
    forfeits_on_time: int = 0
    #: Programs checked.
    checks: int = 0
    #: What it was found to lack.
    problems: list[str] = attrs.Factory(list)


@attrs.define(eq=False)
class Worker:
    """One Dask worker, from when it joins until it leaves."""

    address: str
    threads: int
    scheduler: Scheduler
    totals: WorkerTotals
    #: Why it is given no work at all.
    refusal: str = ""
    #: The parcels that it is known to have, and the turn to send it more.
    parcels: set[str] = attrs.Factory(set)
    sending: trio.Lock = attrs.Factory(trio.Lock)
    gone: trio.Event = attrs.Factory(trio.Event)

    @property
    def name(self) -> str:
        return self.totals.name


class Cluster:
    """Made by `open_cluster`."""

    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        self.address = printable(address)
        self.workers: list[Worker] = []
        #: By name, for all workers that there have been.
        self.totals: dict[str, WorkerTotals] = {}
        #: The ids of the jobs whose bots the workers are to keep running.
        self.jobs: set[str] = set()
        #: Is set, and replaced, whenever somebody who waits for a worker should look again.
        self.changed = trio.Event()
        self._say = say
        self._trouble = ""
        self._attending: dict[str, trio.CancelScope] = {}
        self._silent: set[str] = set()
        self._settled = trio.Event()

    @property
    def threads(self) -> int:
        return sum(worker.threads for worker in self.workers if not worker.refusal)

    def say(self, text: str) -> None:
        self._say(printable(text))

    def notify(self) -> None:
        self.changed.set()
        self.changed = trio.Event()

    def require_connection(self) -> None:
        """Raise `Unreachable` if the scheduler is out of reach."""
        if self._trouble:
            raise Unreachable(self._trouble)

    def name_problem(self, worker: Worker, problem: str) -> None:
        """Tell the user what a worker lacks, once."""
        if (problem := printable(problem)) not in worker.totals.problems:
            worker.totals.problems.append(problem)
            self.say(f"Worker {worker.name} {problem}")

    async def _stay_connected(self, address: str, reconnect: bool) -> None:
        while True:
            try:
                async with connect(address) as scheduler:
                    if self._trouble:
                        self.say(f"Reached the scheduler at {address}.")
                    self._trouble = ""
                    await self._follow(scheduler)
                    self._note_trouble(f"lost the scheduler at {self.address}", reconnect)
            except NoAnswer as error:
                cause = f"cannot reach a Dask scheduler at {address}: {_cause(error)}"
                self._note_trouble(printable(cause), reconnect)
            if not reconnect:
                return
            await trio.sleep(_RECONNECT_SECONDS)

    def _note_trouble(self, trouble: str, reconnect: bool) -> None:
        if reconnect and not self._trouble:
            self.say(f"{trouble[0].upper()}{trouble[1:]}. Live games go on, and it is tried again.")
        self._trouble = trouble
        self._settled.set()
        self.notify()

    async def _follow(self, scheduler: Scheduler) -> None:
        """Attend to each worker, and return when the scheduler is lost."""

        async def list_workers() -> None:
            began = trio.current_time()
            with suppress(NoAnswer, trio.TooSlowError):
                while True:
                    with trio.fail_after(_SILENCE_SECONDS):
                        listed = await scheduler.threads()
                    for address in self._attending.keys() - listed.keys():
                        self._attending[address].cancel()
                    for address in listed.keys() - self._attending.keys():
                        self._attending[address] = trio.CancelScope()
                        nursery.start_soon(self._attend, scheduler, address, listed[address])
                    late = trio.current_time() > began + _FIRST_GREETINGS_SECONDS
                    if late or len(self.workers) == len(listed):
                        self._settled.set()
                    await trio.sleep(_LOOK_SECONDS if self._settled.is_set() else 0.05)
            nursery.cancel_scope.cancel()

        async with background() as nursery:
            nursery.start_soon(list_workers)
            while scheduler.is_connected:  # noqa: ASYNC110 - Dask has no event for this
                await trio.sleep(_LOOK_SECONDS)

    async def _attend(self, scheduler: Scheduler, address: str, threads: int) -> None:
        """Greet a worker, and renew the jobs' leases on it for as long as it is the same one."""
        worker = None
        try:
            with self._attending[address], suppress(NoAnswer, trio.TooSlowError):
                with trio.fail_after(_SILENCE_SECONDS):
                    worker, process = await self._greet(scheduler, address, threads)
                self.workers.append(worker)
                self.notify()
                while True:
                    await trio.sleep(math.inf if worker.refusal else _RENEW_SECONDS)
                    with trio.fail_after(_SILENCE_SECONDS):
                        if (
                            await scheduler.call(address, worker_side.renew, [*self.jobs])
                            != process
                        ):
                            break
            if worker is not None and scheduler.is_connected:
                self.say(f"Worker {worker.name} has left. What it had in hand goes to the others.")
            elif scheduler.is_connected and address not in self._silent:
                self._silent.add(address)
                self.say(f"Worker {address} does not answer. Can the scheduler reach its port?")
        finally:
            del self._attending[address]
            scheduler.forget(address)
            if worker is not None:
                self.workers.remove(worker)
                worker.gone.set()
                self.notify()

    async def _greet(self, scheduler: Scheduler, address: str, threads: int) -> tuple[Worker, str]:
        ours = package_version()
        try:
            name, theirs, process = await scheduler.call(address, worker_side.greet)
            refusal = f"it has Trio Arena {theirs}, and this host has {ours}" * (theirs != ours)
        except NoAnswer as error:
            if isinstance(error.__cause__, OSError):
                raise
            name, process = address, ""
            refusal = f"it needs Trio Arena {ours}, as on this host ({error})"
        name = printable(name)
        totals = self.totals.setdefault(name, WorkerTotals(name, threads))
        worker = Worker(address, threads, scheduler, totals, refusal and f"is not used: {refusal}")
        if refusal:
            self.name_problem(worker, worker.refusal)
        elif self._settled.is_set():
            self.say(f"Worker {name} has joined, with {threads} thread{'s' * (threads != 1)}.")
        return worker, process


def _cause(error: BaseException) -> str:
    """Dask wraps the system's reason in several errors of its own."""
    while error.__cause__ is not None:
        error = error.__cause__
    return str(error).rpartition(">: ")[2] or "it does not answer"


@asynccontextmanager
async def open_cluster(
    address: str, say: Callable[[str], None], *, reconnect: bool = False
) -> AsyncIterator[Cluster]:
    """Follow the workers of the scheduler at `address`.

    Args:
        address: As `dask scheduler` prints it.
        say: Is given each line for the user, such as that a worker has left.
        reconnect: Whether to go on trying a scheduler that is out of reach, as a server does.

    Raises:
        Unreachable: It cannot be reached, and is not to be tried again.
    """
    cluster = Cluster(address, say)
    # It outlasts a Ctrl-C, so that the jobs in the block can still tell the workers to stop.
    connection = trio.CancelScope(shield=True)

    async def stay_connected() -> None:
        with connection:
            await cluster._stay_connected(address, reconnect)

    async with background() as nursery:
        nursery.start_soon(stay_connected)
        try:
            if not reconnect:
                await cluster._settled.wait()
                cluster.require_connection()
            yield cluster
        finally:
            connection.cancel()
