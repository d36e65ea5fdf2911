"""How a simulated client's messages travel. These share no code with the server's framers."""

import re

_TEXT, _CLOSE, _PING, _PONG = 0x1, 0x8, 0x9, 0xA
_FINAL = 0x80


class Stream:
    """Plain TCP. `ending` follows each message sent, and `pattern` finds each one received."""

    def __init__(self, ending=b"\n", pattern=rb"(.*)\n"):
        self._ending, self._pattern = ending, re.compile(pattern)

    def wrap(self, message, dice):
        return message + self._ending

    def unwrap(self, data, end):
        # A server writes whole messages, and a link never splits what a client reads.
        return self._pattern.findall(data)


def _frame(first_byte, payload):
    size = len(payload)
    longer = b"\xfe" + size.to_bytes(2) if size < 2**16 else b"\xff" + size.to_bytes(8)
    length = bytes([0x80 | size]) if size < 126 else longer
    return bytes([first_byte]) + length + b"\0\0\0\0" + payload  # a mask that changes nothing


class WebSocket:
    def __init__(self, query=""):
        self.request = (
            f"GET /ws?{query} HTTP/1.1\r\nHost: arena\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        ).encode()
        self._shaken = False

    def wrap(self, message, dice):
        """Now and then in two fragments, with a ping between them."""
        if dice.random() < 0.97:
            return _frame(_FINAL | _TEXT, message)
        cut = dice.randint(0, len(message))
        parts = (_TEXT, message[:cut]), (_FINAL | _PING, b"?"), (_FINAL, message[cut:])
        return b"".join(_frame(*part) for part in parts)

    def goodbye(self):
        return _frame(_FINAL | _CLOSE, (1000).to_bytes(2))

    def unwrap(self, data, end):
        if not self._shaken:
            head, _, data = data.partition(b"\r\n\r\n")
            self._shaken = head.startswith(b"HTTP/1.1 101")
        messages = []
        while self._shaken and data:
            kind, start, size = data[0] & 0xF, 2, data[1]
            if size == 126:
                start, size = 4, int.from_bytes(data[2:4])
            payload, data = data[start : start + size], data[start + size :]
            if kind == _TEXT:
                messages.append(payload)
            elif kind == _PING:
                end.write(_frame(_FINAL | _PONG, payload))
        return messages
