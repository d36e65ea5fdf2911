"""One attempt at one case: its transcript, its deadlines, and whether it can be trusted."""

import os
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import trio

from trio_arena.check.breaches import Blocked, Breach, NotStarted, Skipped, breach_of
from trio_arena.check.diagnosis import cannot_run
from trio_arena.check.results import Finding, Moment
from trio_arena.check.subject import Subject
from trio_arena.net.tasks import background
from trio_arena.programs.cores import core_share

_FIRST_MOMENTS = 8
_LAST_MOMENTS = 56
_MOST_STRETCH = 6
_HEARTBEAT_SECONDS = 0.2
_STALL_SECONDS = 0.3
# A crowded event loop delays a reply at each of the steps that it takes.
_STEPS_IN_A_REPLY = 4
# Each wait has a deadline of its own. This one is for a program that always only just meets them.
_PATIENCES_IN_A_TRIAL = 60
_SLACKS = (1, 3, 6)


def stretch() -> float:
    """How many times longer than usual a program may need, with the machine as busy as it is."""
    load = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0
    return min(max(max(load, 1) / core_share(), 1), _MOST_STRETCH)


class Unreachable(Exception):
    """The program cannot be checked at all. The message has the cause, then its last words."""


class Trial:
    def __init__(self, subject: Subject, nursery: trio.Nursery, slack: float = 1) -> None:
        self.subject = subject
        #: Its tasks are cancelled when the trial is over.
        self.nursery = nursery
        #: Grows with each attempt, and lengthens every wait that is a guess.
        self.slack = slack
        self.ending: Breach | Blocked | Skipped | None = None
        self.warning: Finding | None = None
        self.doubted = False
        #: Whether it ended because the program, still running, did nothing in time.
        self.timed_out = False
        #: Whether it ended in a way that no timing can explain, whatever the doubts.
        self.certain = False
        #: Whether any message has come from the program.
        self.heard_anything = False
        self._began = trio.current_time()
        self._first: list[Moment] = []
        self._last: deque[Moment] = deque(maxlen=_LAST_MOMENTS)
        self._count = 0

    @property
    def patience(self) -> float:
        return self.subject.patience * stretch()

    @property
    def breach(self) -> Breach | None:
        return breach_of(self.ending) if isinstance(self.ending, Breach | Blocked) else None

    @property
    def transcript(self) -> tuple[Moment, ...]:
        """The beginning and the end, with a remark in place of a long middle."""
        left_out = self._count - len(self._first) - len(self._last)
        if not left_out:
            return (*self._first, *self._last)
        gap = Moment(self._last[0].seconds, "", " ", f"({left_out} lines left out)")
        return (*self._first, gap, *self._last)

    def record(self, who: str, arrow: str, text: str) -> None:
        moment = Moment(round(trio.current_time() - self._began, 3), who, arrow, text)
        (self._first if self._count < _FIRST_MOMENTS else self._last).append(moment)
        self._count += 1

    def remark(self, who: str, text: str) -> None:
        self.record(who, " ", f"({text})")

    def start_over(self) -> None:
        """Drop the transcript of a run that went well, so that the next one stands alone."""
        if self.warning is None:
            self._began, self._count = trio.current_time(), 0
            self._first.clear()
            self._last.clear()

    def advise(self, holds: object, expected: str, came: str) -> None:
        """Like `require`, but the case goes on, and ends with a warning at worst."""
        if not holds and self.warning is None:
            self.warning = Finding(expected, came)

    @contextmanager
    def advising(self) -> Iterator[None]:
        """Mark steps that the exercise does not demand: a breach there is a warning."""
        try:
            yield
        except (Breach, Blocked) as ending:
            self.warning = self.warning or breach_of(ending).finding

    def doubt(self) -> None:
        """Timing may have spoiled this attempt: unless it passes, make another."""
        self.doubted = True

    @property
    def hopeless(self) -> bool:
        """Whether the program failed to start, and would with any arguments."""
        said = [str(self.breach), *(m.text for m in self.transcript if m.who == "stderr")]
        return isinstance(self.breach, NotStarted) and cannot_run("\n".join(said))

    def confirm_start(self) -> None:
        """Raise `Unreachable` if this trial ended because the program did not start."""
        if isinstance(self.breach, NotStarted):
            said = [m.text for m in self.transcript if m.who in ("stderr", "stdout")]
            raise Unreachable("\n".join([str(self.breach), *said]))

    async def pause(self, seconds: float) -> None:
        """Give the program time for something that it does not acknowledge."""
        await trio.sleep(seconds * self.slack)

    async def _watch_for_stalls(self) -> None:
        while True:
            due = trio.current_time() + _HEARTBEAT_SECONDS
            await trio.sleep_until(due)
            for _ in range(_STEPS_IN_A_REPLY):
                await trio.lowlevel.checkpoint()
            if trio.current_time() - due > _STALL_SECONDS:
                self.doubt()


async def hold_trial(subject: Subject, body: Callable[[Trial], Awaitable[None]]) -> Trial:
    """Run `body`, and again while it goes badly in an attempt that is in doubt."""
    for slack in _SLACKS:
        async with background() as nursery:
            trial = Trial(subject, nursery, slack)
            nursery.start_soon(trial._watch_for_stalls)
            longest = _PATIENCES_IN_A_TRIAL * trial.patience + subject.start_seconds * stretch()
            with trio.move_on_after(longest) as deadline:
                try:
                    await body(trial)
                except (Breach, Blocked, Skipped) as ending:
                    trial.ending = ending
            if deadline.cancelled_caught:
                trial.ending = Skipped(f"The program needed more than {longest:.0f} s.")
        if trial.certain or not trial.doubted or not (trial.ending or trial.warning):
            break
    return trial
