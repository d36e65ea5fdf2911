"""A connection to a Dask scheduler, for trio. Dask's client runs on asyncio, in a thread."""

import asyncio
import logging
import operator
import pkgutil
import secrets
import threading
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import distributed
import trio

T = TypeVar("T")

_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 1


class NoAnswer(Exception):
    """A call failed: on its way, or in the worker. Its `__cause__` is what Dask raised."""


class _Client(distributed.Client):
    def __del__(self) -> None:
        """`connect` closes it. At exit, Dask would wait here for a thread that has stopped."""


class Scheduler:
    """Made by `connect`. Each of its calls can be cancelled, and raises `NoAnswer`."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._functions: dict[tuple[str, str], Any] = {}

    @property
    def is_connected(self) -> bool:
        return bool(self._client.status == "running")

    async def threads(self) -> dict[str, int]:
        """How many threads each worker has, by its address."""
        return dict(await _on_asyncio(self._client.nthreads))

    async def call(self, worker: str, function: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Run `function` in a worker's event loop at once, however busy its threads are."""
        answers: dict[str, T] = await _on_asyncio(
            lambda: self._client.run(function, *arguments, workers=[worker])
        )
        return answers[worker]

    async def submit(
        self, worker: str, function: Callable[..., T], *arguments: Any, priority: int
    ) -> T:
        """Run `function` as a task, once one of the worker's threads is free."""
        name, client = f"{function.__module__}:{function.__name__}", self._client

        def pinned(prefix: str, *call: Any) -> Any:
            key = f"{prefix}-{secrets.token_hex(16)}"
            return client.submit(*call, key=key, workers=[worker], priority=priority)

        async def run() -> T:
            # A scheduler unpickles each task. With the function looked up on the worker, the
            # scheduler needs no Trio Arena.
            if (worker, name) not in self._functions:
                self._functions[worker, name] = pinned("import", pkgutil.resolve_name, name)
            future = pinned("trio_arena", operator.call, self._functions[worker, name], *arguments)
            try:
                result: T = await future
                return result
            finally:
                future.release()

        return await _on_asyncio(run)

    def forget(self, worker: str) -> None:
        """Drop what the scheduler holds for a worker that has gone."""
        for key in [key for key in list(self._functions) if key[0] == worker]:
            del self._functions[key]


@asynccontextmanager
async def connect(address: str) -> AsyncIterator[Scheduler]:
    """Raises `NoAnswer`. The keys for a tls:// address come from Dask's own configuration."""

    async def make_client() -> Any:
        new_client: Any = _Client
        return new_client(
            address,
            asynchronous=True,
            name="trio-arena",
            timeout=_CONNECT_SECONDS,
            set_as_default=False,
            direct_to_workers=False,
        )

    client = await _on_asyncio(make_client)
    try:
        await _on_asyncio(lambda: client)
        yield Scheduler(client)
    finally:
        with trio.move_on_after(_CLOSE_SECONDS, shield=True), suppress(NoAnswer):
            await _on_asyncio(client.close)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    # Dask logs tracebacks for what we tell of in one line.
    for name in ("distributed", "distributed.client", "tornado", "asyncio"):
        logging.getLogger(name).handlers[:] = [logging.NullHandler()]
        logging.getLogger(name).propagate = False
    warnings.filterwarnings("ignore", module="distributed")
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="dask client", daemon=True).start()
    return loop


async def _on_asyncio(start: Callable[[], Awaitable[T]]) -> T:
    token, done = trio.lowlevel.current_trio_token(), trio.Event()

    async def run() -> T:
        return await start()

    def wake(_future: object) -> None:
        with suppress(trio.RunFinishedError):
            token.run_sync_soon(done.set)

    future = asyncio.run_coroutine_threadsafe(run(), _loop())
    future.add_done_callback(wake)
    try:
        await done.wait()
    finally:
        future.cancel()
    try:
        return future.result()
    except Exception as error:
        raise NoAnswer(str(error) or type(error).__name__) from error
