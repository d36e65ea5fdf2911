"""A program that hangs, floods or forks: `python unruly.py PORT HOW FOLDER`.

Each of its processes leaves a file in FOLDER that is named by its id. All end within two minutes.
"""

import os
import signal
import socket
import sys
import time

port, how, folder = sys.argv[1:]
signal.signal(signal.SIGTERM, signal.SIG_IGN)


def sign_in():
    signal.alarm(120)
    open(os.path.join(folder, str(os.getpid())), "w").close()


sign_in()
if how == "forks":
    for leaves_the_group in (False, True):
        if (child := os.fork()) == 0:
            if leaves_the_group:
                os.setsid()
            sign_in()
            time.sleep(120)
        while not os.path.exists(os.path.join(folder, str(child))):
            time.sleep(0.01)
if how != "never-listens":
    client = socket.create_server(("127.0.0.1", int(port))).accept()[0]
    while how == "floods-stdout":
        print("x" * 1000)
        print("y" * 1000, file=sys.stderr)
    while how.startswith("floods"):
        client.sendall(b"\n" * 1000 if how == "floods-lines" else b"x" * 1000)
time.sleep(120)
