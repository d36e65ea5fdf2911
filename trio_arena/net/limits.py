"""Every bound on what one client can cost, each with a finite default."""

import math
import sys

import attrs

from trio_arena.engine.game import MOST_MOVES

KIB = 1024
MIB = 1024 * KIB

# Descriptors kept back for listeners, the store, and connections that are being refused.
_SPARE_DESCRIPTORS = 96


@attrs.frozen(kw_only=True)
class Limits:
    message_bytes: int = 4 * KIB
    hello_seconds: float = 60
    idle_seconds: float = 30 * 60
    backlog_bytes: int = 256 * KIB
    #: What the tournament relay has in place of `message_bytes` and `backlog_bytes`.
    file_bytes: int = MIB
    file_backlog_bytes: int = 4 * MIB
    #: How long a closing connection may take to accept what is still unsent.
    flush_seconds: float = 10
    messages_per_second: float = 2000
    #: Bounds the work of input that is no message, or a costly one. The relay has no such limit.
    bytes_per_second: float = 128 * KIB
    #: An HTTP request's body is read at this rate instead, and must be whole within this time.
    upload_bytes_per_second: float = 8 * MIB
    upload_seconds: float = 300
    #: A silent WebSocket is pinged after this long, and dropped after as long again.
    ping_seconds: float = 20
    connections: int = 20_000
    #: Enough for a lecture hall behind one router. This machine's own clients are exempt.
    connections_per_address: int = 2000
    #: Of the rooms server, which also never has more rooms than `connections`.
    rooms: int = 20_000
    rooms_per_address: int = 500
    bot_seats: int = 200
    custom_moves: int = MOST_MOVES


#: A client reads whatever its server sends, as fast as it comes.
CLIENT_LIMITS = Limits(message_bytes=8 * MIB, backlog_bytes=8 * MIB, messages_per_second=math.inf)


def make_room_for(connections: int) -> int:
    """Raise this process's file limit as far as needed, and return how many connections fit."""
    if sys.platform == "win32":
        return connections
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return connections
    wanted = connections + _SPARE_DESCRIPTORS
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    while wanted > soft:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
        except (ValueError, OSError):  # macOS has a lower ceiling than the one it reports
            wanted //= 2
    return min(connections, max(soft - _SPARE_DESCRIPTORS, soft // 4))
