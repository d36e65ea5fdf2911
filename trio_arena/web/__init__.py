"""The browser front: pages, a read-only JSON API, and the game protocols over WebSocket."""
