"""`BlockingClient`: a `Client` in a thread of its own, for games that do not use trio."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Self

import trio

from trio_arena.net.addresses import LOOPBACK
from trio_arena.tournament import wire
from trio_arena.tournament.client import RECONNECT_SECONDS, Client


class BlockingClient:
    """Like `Client`, with `with` and `for` in place of `async with` and `async for`."""

    def __init__(
        self,
        port: int,
        name: str,
        address: str = LOOPBACK,
        *,
        secret: str | None = None,
        reconnect_seconds: float = RECONNECT_SECONDS,
    ) -> None:
        self._client = Client(
            port, name, address, secret=secret, reconnect_seconds=reconnect_seconds
        )
        self._thread = threading.Thread(target=trio.run, args=[self._run], daemon=True)
        self._token = Future[trio.lowlevel.TrioToken]()
        self._reading = trio.CancelScope()
        #: Each file, and then the reason why no more will come.
        self._files = queue.SimpleQueue[wire.File | Exception]()

    @property
    def name(self) -> str:
        """The name to play under. It changes if the server says that it was taken."""
        return self._client.name

    def __enter__(self) -> Self:
        self._thread.start()
        self._token.result()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(trio.RunFinishedError):
            self._token.result().run_sync_soon(self._reading.cancel)
        self._thread.join()

    def send(self, file: wire.GameFile | str | bytes) -> None:
        """Send a game file, or the whole text of one. It is lost if the connection is down."""
        self._check_entered()
        with suppress(trio.RunFinishedError, trio.Cancelled):
            trio.from_thread.run(self._client.send, file, trio_token=self._token.result())

    def receive(self, timeout: float | None = None) -> wire.File:
        """Return the next file, or raise `TimeoutError` after `timeout` seconds. 0 only looks.

        Raises `EOFError` after the end file, and `ConnectionError` if the server has turned us
        away or cannot be reached any more.
        """
        self._check_entered()
        try:
            item = self._files.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"no file came within {timeout} s") from None
        if isinstance(item, Exception):
            self._files.put(item)
            raise item
        return item

    def __iter__(self) -> Iterator[wire.File]:
        with suppress(EOFError):
            while True:
                yield self.receive()

    def _check_entered(self) -> None:
        if not self._token.done():
            raise RuntimeError("a client works only inside `with`")

    async def _run(self) -> None:
        try:
            async with self._client as client:
                self._token.set_result(trio.lowlevel.current_trio_token())
                with self._reading:
                    while True:
                        self._files.put(await client.receive())
            raise ConnectionError("the client is closed")
        except Exception as error:
            if not self._token.done():
                self._token.set_exception(error)
            self._files.put(error)
