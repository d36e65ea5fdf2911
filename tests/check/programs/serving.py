"""What the test servers share: `python SERVER.py PORT [SWITCH ...]`, a thread for each client."""

import socket
import sys
import threading

ON = set(sys.argv[2:])
#: Held while a message is handled.
LOCK = threading.Lock()


def serve(attend):
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        while True:
            client = listener.accept()[0]
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=attend, args=[client], daemon=True).start()


def send(client, data):
    try:
        client.sendall(data)
    except OSError:
        return


def hang_up(client):
    try:
        client.shutdown(socket.SHUT_RDWR)
    except OSError:
        return


def lines(client):
    try:
        yield from (line.strip() for line in client.makefile(encoding="utf-8"))
    except OSError:
        return
