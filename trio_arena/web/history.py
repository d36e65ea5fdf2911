"""Where finished games are read from: the store, or with none, a short memory of the latest."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from trio_arena.hall import events
from trio_arena.hall.room import Room
from trio_arena.server.context import ServerContext
from trio_arena.store.history import History, RecentGames


@contextmanager
def open_history(context: ServerContext) -> Iterator[History]:
    if context.store is not None:
        yield context.store
        return

    def watch(room: Room, event: events.Event) -> None:
        if isinstance(event, events.Ended) and (record := room.record()).started is not None:
            recent.add(record)

    with closing(RecentGames()) as recent:
        context.hall.watchers.append(watch)
        try:
            yield recent
        finally:
            if watch in context.hall.watchers:  # the hall removes a watcher that fails
                context.hall.watchers.remove(watch)
