"""Nurseries for the common case of one main job with tasks in its service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio


def leaves(error: BaseException) -> list[BaseException]:
    """The exceptions inside `error`, however deeply nurseries have grouped them."""
    if isinstance(error, BaseExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in leaves(inner)]
    return [error]


@asynccontextmanager
async def background() -> AsyncIterator[trio.Nursery]:
    """Open a nursery whose tasks are cancelled when the block ends.

    A lone failure comes out as itself and not in a group, so that a plain `except` catches it.
    """
    try:
        async with trio.open_nursery() as nursery:
            yield nursery
            nursery.cancel_scope.cancel()
        return
    except BaseExceptionGroup as group:
        failures = [leaf for leaf in leaves(group) if not isinstance(leaf, trio.Cancelled)]
        if len(failures) != 1:
            raise
    raise failures[0]
