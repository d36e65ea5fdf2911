"""Messages over WebSocket. Servers drive wsproto themselves, and clients use trio-websocket."""

from trio_arena.net.websocket.client import open_websocket, wrap_websocket
from trio_arena.net.websocket.server import over_websocket

__all__ = ["open_websocket", "over_websocket", "wrap_websocket"]
