"""Stand-ins for the store that a hall writes to, and waiting for a real one."""

import trio

from trio_arena.engine.records import JournalError


class SlowJournal(list):
    """Lists what it has stored. Each entry takes `seconds`, and none is stored during a stall."""

    def __init__(self, seconds=0):
        self.seconds, self._free_at = seconds, 0

    def stall(self, seconds):
        self._free_at = trio.current_time() + seconds

    def store(self, entry, done):
        due = max(trio.current_time() + self.seconds, self._free_at)

        async def finish():
            await trio.sleep_until(due)
            self.append(entry)
            done(entry, None)

        trio.lowlevel.spawn_system_task(finish)

    async def trace(self, system, token_hash):
        if trio.current_time() < self._free_at:
            raise JournalError("the file is locked")
        return []


async def commit(store, entry):
    """Give `entry` to a store as a room does, and wait for the answer."""
    send, answers = trio.open_memory_channel(1)
    store.store(entry, lambda _, error: send.send_nowait(error))
    if error := await answers.receive():
        raise error
