"""An outside bot, as the referee sees it: a supervised program that speaks the bot pipe."""

import codecs
import logging
import math
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from random import Random
from time import perf_counter
from typing import Any

import trio

from trio_arena.engine.bot import setup_due
from trio_arena.engine.game import AnyGame, RuleError
from trio_arena.net.tasks import background
from trio_arena.programs import hints, wire
from trio_arena.programs.bot_process import BotProcess, Exited, OutOfTime
from trio_arena.programs.bubblewrap import Sandbox
from trio_arena.programs.builds import hidden_by, prepare
from trio_arena.programs.faults import BadBot, BotFault, BuildFailed, Cause
from trio_arena.programs.limits import BotLimits
from trio_arena.programs.logs import GameLog
from trio_arena.programs.process import CannotStart, java_options, open_program
from trio_arena.programs.specs import Spec
from trio_arena.text import excerpt

logger = logging.getLogger(__name__)

_EXIT_SECONDS = 0.5
# Long enough to drain what was logged before a line on stdout that we have already read.
_LOG_SECONDS = 0.01
_LAST_LINES = 40
# A bot that has begun this many games in a row this promptly is not waited for between games.
_PROMPT_GAMES = 10
_PROMPT_SECONDS = 0.05


class PipedBot:
    """Made by `open_piped`. After a fault its program is ended, and the next game starts anew.

    What a bot does on `end` and on `start` is not charged to it. The referee waits until it has
    read `start`, and the clock for its first move waits until it reads that question. Once it has
    shown that it does no such work, all three messages go in one write, which saves waking it.
    """

    def __init__(
        self, spec: Spec, game: AnyGame, bot_limits: BotLimits, nursery: trio.Nursery
    ) -> None:
        self.name = spec.name
        #: Whether the present process has answered yet, and so is past its start-up.
        self.warm = False
        #: Whether any of its processes has ever given an answer.
        self.answered = False
        self.decide_now: Callable[[Any], Any] | None = None
        self.log = GameLog(spec.name)
        self._spec = spec
        self._game = game
        self._limits = bot_limits
        self._nursery = nursery
        self._folder: Path | None = None
        self._process: BotProcess | None = None
        self._unwanted = self._gone = trio.Event()
        self._pondered = False
        self._seed = 0
        self._is_first_move = True
        #: How many games in a row it has begun promptly. One overrun makes it -inf, for good.
        self._prompt_games = 0.0
        self._start_seconds_taken = 0.0

    @property
    def ponders(self) -> bool:
        """Whether it was seen to work between its turns, and has been paused since."""
        return self._pondered or (self._process is not None and self._process.ponders)

    async def launch(self) -> None:
        """Have the program built and running, or raise `BotFault`."""
        if self._process is not None:
            return
        try:
            if self._folder is None:
                self._folder = (await prepare(self._spec, self._limits)).folder
            process = self._process = await self._nursery.start(self._keep, self._folder)
        except BuildFailed as error:
            reason, *said = str(error).splitlines()
            raise BotFault(reason, Cause.START, tuple(said)) from None
        except (BadBot, CannotStart) as error:
            raise BotFault(str(error), Cause.START) from None
        if not self._spec.hosted:
            return
        seconds = self._seconds()
        try:
            if (complaint := await process.greeting(seconds)) == b"":
                return
            reason = excerpt(complaint, 1000)
            reason = hints.with_hint(reason, hints.hint_for_exit([reason], 0))
        except OutOfTime:
            cure = "raise --start-seconds, and see that importing the file starts no loop"
            reason = f"did not load within {seconds:g} s; {cure}"
        except (BotFault, Exited) as error:
            reason = str(await self._explain(error, process, seconds))
        except trio.Cancelled:
            self._drop()
            raise
        raise BotFault(reason, Cause.START, await self.dismiss())

    async def start(self, seat: int, seed: int) -> None:
        self.log.start_game()
        if self._process is None:
            await self.launch()
        process = self._process
        assert process is not None
        process.unsent += wire.start(self._game, seat, seed) + b"\n"
        self._seed, self._is_first_move = seed, True
        self._start_seconds_taken = 0
        if self.warm and self._prompt_games < _PROMPT_GAMES and not self._limits.ponder:
            began, seconds = perf_counter(), self._seconds() + self._limits.start_seconds
            try:
                await process.tell(seconds, until_read=True)
            except (BotFault, OutOfTime) as error:
                raise await self._dismiss_for(error, process, seconds) from None
            self._start_seconds_taken = perf_counter() - began

    async def decide(self, view: Any) -> Any:
        process = self._process
        if process is None:
            raise BotFault("was stopped earlier in this game", Cause.EXIT)
        self.log.start_move()
        setup = setup_due(self._game.name, view)
        dice = Random(self._seed) if setup else None
        question = wire.prompt(self._game, view, self._limits.move_seconds or None, dice) + b"\n"
        try:
            if (line := process.ask_at_once(question)) is None:
                line = await self._wait_for_answer(process, len(question))
            elif self._is_first_move:
                self._prompt_games += 1
            action = self._read_action(line, setup.action_type if setup else object)
            if process.lines.buffer:
                reason = "wrote more than one line for one answer; answer only `turn` and `place`"
                raise BotFault(f"{reason}, and print anything else to stderr", Cause.ANSWER)
        except (BotFault, OutOfTime, Exited) as error:
            raise await self._dismiss_for(error, process, self._seconds()) from None
        except trio.Cancelled:
            self._drop()  # its late answer would pass for the answer to the next question
            raise
        self.warm = self.answered = True
        self._is_first_move = False
        return action

    async def end(self, result: str, scores: Sequence[float] | None = None) -> None:
        if (process := self._process) is None:
            return
        process.unsent += wire.end(result, scores) + b"\n"
        if self._prompt_games < _PROMPT_GAMES or self._limits.ponder:
            try:
                await process.tell(self._seconds(), until_read=self.warm)
            except (BotFault, OutOfTime):
                await self.dismiss()

    async def dismiss(self) -> tuple[str, ...]:
        """End the program, and return the last lines of its log."""
        if (process := self._process) is None:
            return ()
        await trio.sleep(_LOG_SECONDS)
        process.program.collect_log()
        self._drop()
        await self._gone.wait()
        tail = tuple(process.program.log.tail(_LAST_LINES))
        if not logger.isEnabledFor(logging.DEBUG):  # which has shown each line already
            for line in tail:
                logger.warning("%s: %s", self.name, line)
        return tail

    async def retire(self) -> None:
        """Close the program's stdin, and give it a moment to exit by itself."""
        if self._process is not None:
            with trio.move_on_after(_EXIT_SECONDS):
                await self._process.close_input()
                await self._process.program.wait()

    def _seconds(self) -> float:
        allowed = self._limits
        return (allowed.move_seconds or math.inf) + (0 if self.warm else allowed.start_seconds)

    async def _wait_for_answer(self, process: BotProcess, length: int) -> bytes:
        seconds, extra = self._seconds(), self._limits.start_seconds
        if not (self.warm and self._is_first_move):
            return await process.answer(seconds)
        began = perf_counter()
        if self._prompt_games >= _PROMPT_GAMES or process.program.unread_input() is None:
            # Its work on `end` and `start` cannot be told from thinking, so it gets time for both.
            line = await process.answer(seconds + extra)
            if perf_counter() - began > seconds:
                self._prompt_games = -math.inf
        else:
            line = await process.answer(seconds, extra, length)
        prompt = self._start_seconds_taken + perf_counter() - began < _PROMPT_SECONDS
        self._prompt_games = self._prompt_games + 1 if prompt else min(self._prompt_games, 0)
        return line

    def _read_action(self, line: bytes, due: type) -> object:
        if not self.warm:
            line = line.removeprefix(codecs.BOM_UTF8)
        try:
            action = wire.read_action(self._game, line)
            if not isinstance(action, due):
                raise RuleError(f"a whole {due.__name__.lower()} was due")
        except RuleError as error:
            shown = excerpt(line.rstrip(b"\r\n"), 80) or "(blank)"
            reason = f"wrote a line that is no answer ({error}): {shown}"
            raise BotFault(
                hints.with_hint(reason, hints.hint_for_answer(line)), Cause.ANSWER
            ) from None
        return action

    async def _dismiss_for(self, error: Exception, process: BotProcess, seconds: float) -> BotFault:
        fault = await self._explain(error, process, seconds)
        return BotFault(str(fault), fault.cause, await self.dismiss())

    async def _explain(self, error: Exception, process: BotProcess, seconds: float) -> BotFault:
        if isinstance(error, OutOfTime):
            which = "answer" if self.warm else "first answer"
            why = self._why_silent(process, error)
            return BotFault(f"gave no {which} within {seconds:g} s{why}", Cause.TIME)
        if isinstance(error, BotFault):
            return error
        program = process.program
        code = await program.wait()
        try:
            process.check_use()
        except BotFault as fault:
            return fault
        hint = hints.hint_for_command(self._spec.command, self._spec.cwd)
        hint = hint or hints.hint_for_exit(program.log.tail(_LAST_LINES), code)
        if process.lines.buffer:
            hint = hint or hints.NO_NEWLINE
        elif code == 0:
            hint = hint or hints.hint_for_early_exit(answered=self.warm)
        return BotFault(hints.with_hint(program.describe_exit(), hint), Cause.EXIT)

    def _why_silent(self, process: BotProcess, error: OutOfTime) -> str:
        program = process.program
        if process.lines.buffer:
            return f"; {hints.NO_NEWLINE}"
        if program.unread_input():
            return hints.with_hint(", and had not read its input", hints.UNREAD)
        hint = hints.hint_for_exit(program.log.tail(3), 0) if not self.warm else ""
        if error.busy:
            hint = hints.BUSY
        elif not (self.warm or self._spec.hosted or hint):
            hint = hints.hint_for_silence(self._spec.command)
        return f"; {hint}" if hint else ""

    def _drop(self) -> None:
        self._pondered = self.ponders
        self._unwanted.set()
        self._process, self.warm = None, False
        self._prompt_games = min(self._prompt_games, 0)

    async def _keep(self, folder: Path, *, task_status: trio.TaskStatus[BotProcess]) -> None:
        unwanted, gone = self._unwanted, self._gone = trio.Event(), trio.Event()
        limits = self._limits
        try:
            async with (
                open_program(
                    self._spec.command,
                    cwd=folder,
                    env={**java_options(limits.memory_mb), **os.environ},
                    sandbox=_sandbox_for(self._spec, folder, limits) if limits.sandbox else None,
                    on_log=self.log.add,
                    in_copy=folder != self._spec.cwd,
                ) as program,
                background() as nursery,
            ):
                process = BotProcess(program, limits, self.log)
                process.ponders = self._pondered
                nursery.start_soon(process.watch)
                task_status.started(process)
                await unwanted.wait()
        finally:
            self.log.finish_line()
            gone.set()


def _sandbox_for(spec: Spec, folder: Path, limits: BotLimits) -> Sandbox:
    shown = [folder]
    if spec.bot_folder is None:
        shown = [Path(os.path.abspath(file)) for file in spec.files]
        homes = [Path("/tmp"), Path("/home")]
        with suppress(RuntimeError):
            homes.append(Path.home().resolve())
        # A script that lies directly in a home folder does not make all of that its own.
        own = spec.own_folder
        if own and own.parent != Path("/home") and not any(h.is_relative_to(own) for h in homes):
            shown.append(own)
    return Sandbox(
        readable=(*shown, *spec.game_files),
        hidden=hidden_by(limits),
        env=java_options(limits.memory_mb),
        memory_mb=limits.memory_mb,
        one_core=True,
    )


@asynccontextmanager
async def open_piped(spec: Spec, game: AnyGame, bot_limits: BotLimits) -> AsyncIterator[PipedBot]:
    """The bot's program starts with its first game, and does not outlive the block."""
    async with background() as nursery:
        bot = PipedBot(spec, game, bot_limits, nursery)
        yield bot
        await bot.retire()
