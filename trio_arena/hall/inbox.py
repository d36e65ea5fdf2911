"""The queue between the tasks that make requests of a room and the room's own task."""

import math
from collections.abc import Callable

import trio
from trio.lowlevel import Abort, RaiseCancelT, Task, current_task, reschedule, wait_task_rescheduled

Request = Callable[[], object]

# With no more requests waiting than this, the receiver takes one without letting other tasks run.
_FEW = 2


class Inbox:
    """A channel with one receiver, whose senders never wait. `Seat.act` bounds it.

    trio's memory channel would do, but takes about twice as long a request, and 1 KiB a room.
    """

    __slots__ = ("_deadline", "_receiver", "_scope", "paused", "requests")

    def __init__(self) -> None:
        #: What has been sent and not yet received, oldest first.
        self.requests: list[Request] = []
        #: Set it to keep requests from the receiver until `resume`.
        self.paused = False
        self._receiver: Task | None = None
        self._scope: trio.CancelScope | None = None
        self._deadline = math.inf

    def send(self, request: Request) -> None:
        self.requests.append(request)
        if not self.paused:
            self.resume()

    def resume(self) -> None:
        self.paused = False
        if self.requests and (receiver := self._receiver) is not None:
            self._receiver = None
            reschedule(receiver)

    def until(self, deadline: float) -> trio.CancelScope:
        """The scope to receive in. It ends at `deadline`, or sooner by `interrupt_at`."""
        self._scope, self._deadline = trio.CancelScope(deadline=deadline), deadline
        return self._scope

    def interrupt_at(self, deadline: float) -> None:
        """Bring the end of the receiver's scope forward to `deadline`, unless it is sooner."""
        if deadline < self._deadline and self._scope is not None:
            self._scope.deadline = self._deadline = deadline

    async def receive(self) -> Request:
        """Let other tasks run, unless only a few requests wait. Cancelling it loses nothing."""
        if len(self.requests) > _FEW:
            await trio.lowlevel.checkpoint()
        elif self.requests:
            await trio.lowlevel.checkpoint_if_cancelled()
        while self.paused or not self.requests:
            self._receiver = current_task()
            await wait_task_rescheduled(self._abort)
        return self.requests.pop(0)

    def _abort(self, _raise_cancel: RaiseCancelT) -> Abort:
        self._receiver = None
        return Abort.SUCCEEDED
