"""What an outside bot may use."""

import attrs

BUILD_SECONDS = 120


@attrs.frozen(kw_only=True)
class BotLimits:
    """What an outside bot may use. A `move_seconds` or `memory_mb` of 0 is no limit."""

    move_seconds: float = 1
    #: Added to the time for the first answer of each new process.
    start_seconds: float = 10
    memory_mb: int = 1024
    #: For the build of a folder that has none in the cache.
    build_seconds: float = BUILD_SECONDS
    #: Whether the bot and its build run in the sandbox.
    sandbox: bool = False
    #: Files and folders that a sandboxed bot must not see, even if they lie inside its own.
    hidden: tuple[str, ...] = ()
    #: Whether it may work while it is not asked, as it may where no opponent shares its machine.
    ponder: bool = False
