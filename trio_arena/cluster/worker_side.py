"""What the host has a Dask worker run.

Programs are supervised under trio, in one thread that lasts as long as the worker. There, each job
has a nursery whose deadline is its lease, which the host keeps renewing. So a job's bots end when
the host says so, and also when the host has gone.
"""

import asyncio
import os
import queue
import secrets
import sys
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import attrs
import msgspec
import trio

from trio_arena.check.isolation import CheckFailed
from trio_arena.check.orders import CheckOrder, DuelOrder, decode, encode
from trio_arena.check.subject import Subject
from trio_arena.check.submission import check_submission, duel_submissions, make_ready
from trio_arena.cluster import parcels
from trio_arena.cluster.messages import (
    OWN_PYTHON,
    WHOLE_JOB,
    Answer,
    Check,
    Checked,
    Failed,
    Lost,
    Play,
    Played,
    Shipped,
    Task,
    Unfit,
    package_version,
)
from trio_arena.contest.orders import Progress, Series
from trio_arena.contest.pool import GameFailed, PlayError, Pool, open_pool
from trio_arena.contest.referee import Timing
from trio_arena.failures import describe_failure
from trio_arena.net.tasks import leaves
from trio_arena.programs.bot_folder import read_bot_folder
from trio_arena.programs.builds import prepare
from trio_arena.programs.commands import find_program, join_command
from trio_arena.programs.faults import BadBot, MissingRuntime, NoSandbox
from trio_arena.programs.limits import BotLimits
from trio_arena.programs.sandbox import check_sandbox
from trio_arena.programs.specs import Spec

T = TypeVar("T")

LEASE_SECONDS = 30

_PROCESS = secrets.token_hex(8)
_REMEMBERED_JOBS = 1000
_TASK = msgspec.json.Decoder[Task](Task)


async def greet(dask_worker: Any) -> tuple[str, str, str]:
    """This worker's name, its version, and its process's id. Every version must answer so."""
    return str(dask_worker.name), package_version(), _PROCESS


async def renew(jobs: Sequence[str]) -> str:
    """Extend the jobs' leases, and return the id that `greet` gave."""
    await asyncio.to_thread(_JOBS.call, _JOBS.renew, jobs)
    return _PROCESS


async def end(job: str) -> None:
    """Return once the job's bots have ended."""
    await asyncio.to_thread(_JOBS.call, _JOBS.end, job)


async def has(parcel: str) -> bool:
    return await asyncio.to_thread(parcels.is_kept, parcel)


async def receive(parcel: str, archive: bytes) -> None:
    await asyncio.to_thread(parcels.keep, parcel, archive)


def carry_out(job: str, task: bytes) -> bytes:
    """The Dask task. It holds its thread for as long as its games are played."""
    return msgspec.json.encode(_JOBS.call(_JOBS.carry_out, job, _TASK.decode(task)))


@attrs.frozen
class _Referee:
    """A pool of one, which `scope` ends."""

    pool: Pool
    scope: trio.CancelScope


class _RunningJob:
    def __init__(self, nursery: trio.Nursery, copies: parcels.Copies) -> None:
        self.nursery, self._copies = nursery, copies
        self.ended = trio.Event()
        self._referees: dict[str, _Referee] = {}
        self._ready: set[Shipped] = set()
        self._has_sandbox = False

    async def answer(self, task: Task, reply: trio.MemorySendChannel[Answer]) -> None:
        with reply:
            try:
                answer = await (self._play(task) if isinstance(task, Play) else self._check(task))
            except NoSandbox as error:
                answer = Unfit(WHOLE_JOB, str(error))
            except (PlayError, CheckFailed) as error:
                answer = Failed(str(error), isinstance(error, GameFailed))
            except Exception as error:
                answer = Failed(describe_failure(leaves(error)[0]))
            reply.send_nowait(answer)

    async def _require_sandbox(self, wanted: bool) -> None:
        if wanted and not self._has_sandbox:
            await check_sandbox()
            self._has_sandbox = True

    async def _folder(self, parcel: str, *, sandbox: bool) -> Path:
        """Where a parcel's program runs. Only in the sandbox can it not change its files."""
        if sandbox or not parcel:
            return parcels.folder_of(parcel)
        return await trio.to_thread.run_sync(self._copies.folder_of, parcel)

    async def _unpacked(self, subject: Subject, parcel: str) -> Subject:
        folder = await self._folder(parcel, sandbox=subject.sandbox)
        return attrs.evolve(
            subject,
            directory=folder / (subject.directory or ""),
            command=_here(subject.command),
            server_command=_here(subject.server_command),
            client_command=_here(subject.client_command),
        )

    async def _play(self, task: Play) -> Answer:
        limits, sent = task.config.bot_limits, [each.parcel for each in (task.game, *task.bots)]
        forgotten = task.continues and task.slot not in self._referees
        if forgotten or not all(map(parcels.is_kept, filter(None, sent))):
            return Lost()
        await self._require_sandbox(limits.sandbox)
        folders = {bot: await self._folder(bot.parcel, sandbox=limits.sandbox) for bot in task.bots}
        for bot in folders.keys() - self._ready:
            try:
                await _make_ready(bot, folders[bot], limits)
            except MissingRuntime as error:
                return Unfit(bot.need, str(error))
            self._ready.add(bot)
        if task.series.in_order and not task.continues and task.slot in self._referees:
            self._referees.pop(task.slot).scope.cancel()  # its bots may have begun this series
        if task.slot not in self._referees:
            self._referees[task.slot] = await self.nursery.start(_keep_referee, task)
        series = msgspec.structs.replace(
            task.series,
            bots=tuple(bot.text or f"cmd:{join_command(_here(bot.command))}" for bot in task.bots),
            directories=tuple(bot.parcel and str(folders[bot]) for bot in task.bots),
        )
        whole = Progress([], [Timing() for _ in task.bots])

        async def take(_series: Series, progress: Progress) -> None:
            whole.outcomes += progress.outcomes
            whole.pondering = progress.pondering
            for total, timing in zip(whole.timings, progress.timings, strict=True):
                total.add(timing)

        try:
            await self._referees[task.slot].pool.play([series], take)
        except BaseException:
            self._referees.pop(task.slot).scope.cancel()
            raise
        return Played(whole)

    async def _check(self, task: Check) -> Answer:
        if not all(map(parcels.is_kept, task.parcels.values())):
            return Lost()
        for name, needed in task.outside.items():
            folder = parcels.folder_of(task.parcels[name])
            for each in needed:
                if not (await trio.Path(folder / each).exists() or find_program(each, folder)):
                    return Unfit(name, f"this machine has no {each}")
        if not task.duel:
            order = decode(task.order, CheckOrder)
            subject = await self._unpacked(order.subject, task.parcels[order.name])
            await self._require_sandbox(subject.sandbox)
            try:
                report = await check_submission(attrs.evolve(order, subject=subject))
            except MissingRuntime as error:
                return Unfit(order.name, str(error))
            return Checked([encode(report)])
        duel, results = decode(task.order, DuelOrder), list[bytes]()
        subjects = {
            name: await self._unpacked(subject, task.parcels[name])
            for name, subject in duel.subjects.items()
        }
        for name, subject in subjects.items():
            await self._require_sandbox(subject.sandbox)
            try:
                await make_ready(subject)
            except BadBot as error:  # it was built for its check, on some other worker
                return Unfit(name, str(error).partition("\n")[0])
        duel = attrs.evolve(duel, subjects=subjects)
        await duel_submissions(duel, lambda played: results.append(encode(played)))
        return Checked(results)


async def _keep_referee(task: Play, *, task_status: trio.TaskStatus[_Referee]) -> None:
    config = msgspec.structs.replace(task.config, game=task.game.text)
    with trio.CancelScope() as scope:
        async with open_pool(config, 1, parcels.folder_of(task.game.parcel)) as pool:
            task_status.started(_Referee(pool, scope))
            await trio.sleep_forever()


async def _make_ready(bot: Shipped, folder: Path, limits: BotLimits) -> None:
    """Build a bot, or raise `MissingRuntime`. Its own faults are left for the referee to find."""
    spec = Spec("", _here(bot.command), cwd=folder)
    try:
        if bot.text.startswith("dir:"):
            found = await trio.to_thread.run_sync(read_bot_folder, folder)
            spec = Spec("", found.recipe.run, cwd=folder, bot_folder=found)
        await prepare(spec, limits)
    except MissingRuntime:
        raise
    except BadBot:
        return
    if bot.runs_on_host and find_program(spec.command[0], folder) is None:
        raise MissingRuntime(f"this machine has no {spec.command[0]}")


def _here(command: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sys.executable if word == OWN_PYTHON else word for word in command)


class _Jobs:
    """The jobs on this worker. Its async methods run in its trio thread, by way of `call`."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._token: trio.lowlevel.TrioToken | None = None
        self._running: dict[str, _RunningJob] = {}
        self._opening = trio.Lock()
        # A task that was on its way when its job ended must not start bots again.
        self._ended = deque[str](maxlen=_REMEMBERED_JOBS)

    def call(self, method: Callable[..., Awaitable[T]], *arguments: object) -> T:
        with self._starting:
            if self._token is None:
                tokens = queue.SimpleQueue[trio.lowlevel.TrioToken]()
                threading.Thread(target=trio.run, args=(self._run, tokens), daemon=True).start()
                self._token = tokens.get()
        return trio.from_thread.run(method, *arguments, trio_token=self._token)

    async def carry_out(self, job: str, task: Task) -> Answer:
        async with self._opening:
            if job in self._ended:
                return Lost()
            if job not in self._running:
                os.makedirs(parcels.folder_of(""), mode=0o700, exist_ok=True)
                await self._nursery.start(self._keep, job)
            reply, replies = trio.open_memory_channel[Answer](1)
            self._running[job].nursery.start_soon(self._running[job].answer, task, reply)
        with suppress(trio.EndOfChannel):
            return await replies.receive()
        return Lost()

    async def renew(self, jobs: Sequence[str]) -> None:
        for job in self._running.keys() & jobs:
            self._running[job].nursery.cancel_scope.deadline = trio.current_time() + LEASE_SECONDS

    async def end(self, job: str) -> None:
        async with self._opening:
            self._ended.append(job)
            running = self._running.get(job)
        if running is not None:
            running.nursery.cancel_scope.cancel()
            await running.ended.wait()

    async def _run(self, tokens: queue.SimpleQueue[trio.lowlevel.TrioToken]) -> None:
        async with trio.open_nursery() as self._nursery:
            tokens.put(trio.lowlevel.current_trio_token())
            await trio.sleep_forever()

    async def _keep(self, job: str, *, task_status: trio.TaskStatus[None]) -> None:
        # A job that breaks down has lost its tasks, which the host gives out again.
        copies = parcels.Copies()
        with suppress(Exception):
            async with trio.open_nursery() as nursery:
                nursery.cancel_scope.deadline = trio.current_time() + LEASE_SECONDS
                running = self._running[job] = _RunningJob(nursery, copies)
                task_status.started()
                try:
                    await trio.sleep_forever()
                finally:
                    del self._running[job]
        await trio.to_thread.run_sync(copies.remove)
        running.ended.set()


_JOBS = _Jobs()
