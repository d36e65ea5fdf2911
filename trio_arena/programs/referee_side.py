"""An outside bot, as the referee sees it: a supervised program that speaks the bot pipe."""

import logging
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from random import Random
from typing import Any

import attrs
import trio

from trio_arena.engine.bot import setup_due
from trio_arena.engine.game import AnyGame, RuleError
from trio_arena.net.framing import Lines, TooLong
from trio_arena.net.limits import KIB, MIB
from trio_arena.net.tasks import background
from trio_arena.programs import wire
from trio_arena.programs.faults import BotFault, Cause
from trio_arena.programs.process import CannotStart, Program, open_program
from trio_arena.programs.specs import Spec
from trio_arena.text import excerpt

logger = logging.getLogger(__name__)

LOG_BYTES_A_GAME = 16 * MIB

_POLL_SECONDS = 0.1
# Memory takes time to fill, so quicker answers than this need no look of their own.
_QUICK_SECONDS = 0.01
_EXIT_SECONDS = 0.5
# Long enough to drain what was logged before a line on stdout that we have already read.
_LOG_SECONDS = 0.01


@attrs.frozen(kw_only=True)
class BotLimits:
    """What an outside bot may use. A `move_seconds` or `memory_mb` of 0 is no limit."""

    move_seconds: float = 1
    #: Added to the time for the first answer of each new process.
    start_seconds: float = 10
    memory_mb: int = 1024


class _Process:
    """One life of a bot's program. Its methods raise `BotFault`."""

    def __init__(self, program: Program, memory_mb: int) -> None:
        assert program.process.stdin is not None
        assert program.process.stdout is not None
        self.program = program
        self.stdin = program.process.stdin
        #: How much had been logged when the present game began.
        self.logged_before = 0
        self.unwanted = trio.Event()
        self.gone = trio.Event()
        self._stdout = program.process.stdout
        self._lines = Lines(wire.LONGEST_LINE)
        self._memory_mb = memory_mb
        self._next_look = -math.inf

    @property
    def wrote_more(self) -> bool:
        return bool(self._lines.buffer)

    async def send(self, data: bytes) -> None:
        # A closed pipe shows at the next read, which can tell why it closed.
        with suppress(trio.BrokenResourceError):
            await self.stdin.send_all(data)

    async def receive(self) -> bytes:
        asked = trio.current_time()
        try:
            while (line := self._lines.next_message()) is None:
                await self._fill()
        except TooLong:
            reason = f"wrote a line of over {wire.LONGEST_LINE // KIB} KiB"
            raise BotFault(reason, Cause.ANSWER) from None
        now = trio.current_time()
        if now - asked > _QUICK_SECONDS or now > self._next_look:
            self._check_use()
        return line

    async def _fill(self) -> None:
        # A child can hold the pipe open after the bot has gone, so its end is not the only sign.
        had_exited = self.program.process.returncode is not None
        with trio.move_on_after(_POLL_SECONDS):
            if data := await self._stdout.receive_some():
                self._lines.feed(bytes(data))
                return
            await self.program.process.wait()
            had_exited = True
        if had_exited:
            raise BotFault(self.program.describe_exit(), Cause.EXIT)
        self._check_use()

    def _check_use(self) -> None:
        self._next_look = trio.current_time() + _POLL_SECONDS
        if self.program.log.total - self.logged_before > LOG_BYTES_A_GAME:
            reason = f"wrote over {LOG_BYTES_A_GAME // MIB} MiB to stderr in one game"
            raise BotFault(reason, Cause.FLOOD)
        if self._memory_mb and self.program.peak_memory() > self._memory_mb * MIB:
            raise BotFault(f"used over {self._memory_mb} MB of memory", Cause.MEMORY)


class PipedBot:
    """Made by `open_piped`. After a fault its program is ended, and the next game starts anew."""

    def __init__(
        self, spec: Spec, game: AnyGame, bot_limits: BotLimits, nursery: trio.Nursery
    ) -> None:
        self.name = spec.name
        #: Whether the present process has answered yet, and so is past its start-up.
        self.warm = False
        self._spec = spec
        self._game = game
        self._bot_limits = bot_limits
        self._nursery = nursery
        self._process: _Process | None = None
        self._unsent = b""
        self._seed = 0

    async def launch(self) -> None:
        """Have the program running, or raise `BotFault`."""
        if self._process is not None:
            return
        try:
            process = self._process = await self._nursery.start(self._keep)
        except CannotStart as error:
            raise BotFault(str(error), Cause.START) from None
        if not self._spec.hosted:
            return
        seconds = self._seconds()
        try:
            with trio.move_on_after(seconds):
                if (complaint := await process.receive()) == b"":
                    return
                raise BotFault(excerpt(complaint, 1000))
            raise BotFault(f"did not load within {seconds:g} s")
        except BotFault as fault:
            raise BotFault(str(fault), Cause.START, await self.dismiss()) from None

    async def start(self, seat: int, seed: int) -> None:
        await self.launch()
        assert self._process is not None
        self._process.logged_before = self._process.program.log.total
        self._unsent = wire.start(self._game, seat, seed) + b"\n"
        self._seed = seed

    async def decide(self, view: Any) -> Any:
        process = self._process
        if process is None:
            raise BotFault("was stopped earlier in this game", Cause.EXIT)
        seconds = self._seconds()
        try:
            with trio.move_on_after(seconds):
                await self._send(process, self._prompt(view))
                action = self._read_action(await process.receive(), view)
                if process.wrote_more:
                    raise BotFault("wrote more than one line for one answer", Cause.ANSWER)
                self.warm = True
                return action
            unread = ", and had not read its input" if process.program.has_unread_input() else ""
            which = "answer" if self.warm else "first answer"
            raise BotFault(f"gave no {which} within {seconds:g} s{unread}", Cause.TIME)
        except BotFault as fault:
            raise BotFault(str(fault), fault.cause, await self.dismiss()) from None
        except trio.Cancelled:
            self._drop()  # its late answer would pass for the answer to the next question
            raise

    async def end(self, result: str, scores: Sequence[float] | None = None) -> None:
        if self._process is not None:
            with trio.move_on_after(self._seconds()):
                return await self._send(self._process, wire.end(result, scores))
            await self.dismiss()
        return None

    async def dismiss(self) -> tuple[str, ...]:
        """End the program, and return the last lines of its log."""
        if (process := self._process) is None:
            return ()
        await trio.sleep(_LOG_SECONDS)
        self._drop()
        await process.gone.wait()
        tail = tuple(process.program.log.tail())
        if not logger.isEnabledFor(logging.DEBUG):  # which has shown each line already
            for line in tail:
                logger.warning("%s: %s", self.name, line)
        return tail

    async def retire(self) -> None:
        """Close the program's stdin, and give it a moment to exit by itself."""
        if self._process is not None:
            with trio.move_on_after(_EXIT_SECONDS):
                await self._process.stdin.aclose()
                await self._process.program.process.wait()

    def _seconds(self) -> float:
        allowed = self._bot_limits
        return (allowed.move_seconds or math.inf) + (0 if self.warm else allowed.start_seconds)

    def _prompt(self, view: object) -> bytes:
        dice = Random(self._seed) if setup_due(self._game.name, view) else None
        return wire.prompt(self._game, view, self._bot_limits.move_seconds or None, dice)

    async def _send(self, process: _Process, message: bytes) -> None:
        data, self._unsent = self._unsent + message + b"\n", b""
        await process.send(data)

    def _read_action(self, line: bytes, view: object) -> object:
        try:
            action = wire.read_action(self._game, line)
            setup = setup_due(self._game.name, view)
            if setup is not None and not isinstance(action, setup.action_type):
                raise RuleError(f"a whole {setup.action_type.__name__.lower()} was due")
        except RuleError as error:
            reason = f"wrote a line that is no answer ({error}): {excerpt(line, 80) or '(blank)'}"
            raise BotFault(reason, Cause.ANSWER) from None
        return action

    def _drop(self) -> None:
        if self._process is not None:
            self._process.unwanted.set()
        self._process, self.warm, self._unsent = None, False, b""

    async def _keep(self, *, task_status: trio.TaskStatus[_Process]) -> None:
        async with open_program(self._spec.command) as program:
            process = _Process(program, self._bot_limits.memory_mb)
            task_status.started(process)
            await process.unwanted.wait()
        process.gone.set()


@asynccontextmanager
async def open_piped(spec: Spec, game: AnyGame, bot_limits: BotLimits) -> AsyncIterator[PipedBot]:
    """The bot's program starts with its first game, and does not outlive the block."""
    async with background() as nursery:
        bot = PipedBot(spec, game, bot_limits, nursery)
        yield bot
        await bot.retire()
