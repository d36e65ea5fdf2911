"""A room's own task: it carries out the requests that had to wait, and keeps the deadlines."""

import trio

from trio_arena.hall.room import Room
from trio_arena.net.stalls import let_input_in


async def run_room(room: Room) -> None:
    """Run until the room's result has been told, and close it.

    A deadline that moves away, as with each new turn, is left to pass and then found stale.
    That spares most moves a change to the cancel scope.
    """
    try:
        while not await _take_requests(room):
            if room.deadline() > trio.current_time():
                continue
            if room.storing is not None:
                room.carry_out(room.storage_is_late)
            else:
                room.overdue = True
                await let_input_in()
                room.post(room.run_out)  # behind the requests that were made in time
    finally:
        room.storing = None  # the journal outlasts a hall that is stopped
    room.close()


async def _take_requests(room: Room) -> bool:
    """Return True once the game's result has been told, or False at a deadline."""
    with room.inbox.until(room.deadline()):
        while room.result is None or room.storing is not None:
            room.carry_out(await room.inbox.receive())
        return True
    return False
