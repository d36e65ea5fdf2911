"""Runs one of our commands without the half second of imports that each of its starts would cost.

python forked.py SOCKET --serve MODULE   imports MODULE once, and forks for each caller
python -S forked.py SOCKET ARGUMENT ...  behaves as `python -m MODULE ARGUMENT ...` would
"""

import marshal
import os
import socket
import sys

STREAMS = (0, 1, 2)


def call(path, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(path)
        order = marshal.dumps((arguments, dict(os.environ), os.getpgrp()))
        socket.send_fds(server, [order], STREAMS)
        server.shutdown(socket.SHUT_WR)
        return (server.recv(1) or b"\1")[0]


def serve(path, module):
    import gc
    import importlib

    main = importlib.import_module(f"{module}.__main__").main
    gc.freeze()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        print("ready", flush=True)
        while True:
            caller = listener.accept()[0]
            if os.fork() == 0:
                break
            caller.close()
            os.waitpid(-1, os.WNOHANG)
    act_for(caller, main)


def act_for(caller, main):
    order, streams, *_ = socket.recv_fds(caller, 1, len(STREAMS))
    arguments, environment, group = marshal.loads(order + caller.makefile("rb").read())
    os.setpgid(0, group)  # so that whatever ends the caller ends this too
    os.environ.update(environment)
    for stream, number in zip(streams, STREAMS, strict=True):
        os.dup2(stream, number)
    try:
        main(arguments)
    except SystemExit as ending:
        sys.stdout.flush()
        caller.send(bytes([ending.code or 0]))


if sys.argv[2] == "--serve":
    serve(sys.argv[1], sys.argv[3])
else:
    sys.exit(call(sys.argv[1], sys.argv[2:]))
