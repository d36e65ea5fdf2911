"""A tournament server for the bare framing, with switches for faults and for other habits."""

import itertools
import json
import queue
import sys
import threading

from serving import LOCK, ON, hang_up, send, serve

WIN, DRAW = (1, 0.5) if "other-points" in ON else (3, 1)
clients, scores, files = {}, {}, queue.Queue()


def attend(client):
    name = json.loads(client.recv(1024))["name"]
    if " " in name and "allows-spaces" not in ON:
        send(client, b"ERROR_LOG\nINVALID_NAME\nno spaces\n")
        hang_up(client)
        return
    with LOCK:
        clients[name], scores[name] = client, 0
    while file := client.recv(1024):
        files.put(file)


def announce(keyword, *more, played=None):
    rows = sorted(scores.items(), key=lambda row: row[1], reverse="descending" in ON)
    lines = [keyword]
    if played is not None:
        lines.append(f"GAMESPLAYED: {0 if 'never-counts' in ON else played}")
    lines += [f"PLAYERSCORE: {name} {score}" for name, score in rows]
    ending = "  \n" if "trailing-spaces" in ON else "\n"
    for client in clients.values():
        send(client, "".join(line + ending for line in (*lines, *more)).encode())


def referee_one_game():
    while True:
        file = files.get()
        keys = dict(line.split(": ") for line in file.decode().splitlines()[1:])
        sender, receiver, done = keys["FPLAYER"], keys["TPLAYER"], keys["GAMEDONE"] == "1"
        if "drops-game-data" in ON:
            file = file.partition(b"BOARD")[0]
        for name in set(clients) - {sender} if "tells-everyone" in ON else [receiver]:
            if not (done and "keeps-the-result" in ON):
                send(clients[name], file)
        if done:
            lead = int(keys["GAMESCORE"])
            if lead == 0 and "draw-is-a-loss" not in ON:
                scores[sender] += DRAW
                scores[receiver] += DRAW
            else:
                scores[sender if lead > 0 or "sender-always-wins" in ON else receiver] += WIN
            return


threading.Thread(target=serve, args=[attend], daemon=True).start()
if sys.stdin.readline() == "start\n":
    with LOCK:
        pairs = list(itertools.combinations(clients, 2))[: 2 if "ends-early" in ON else None]
        for played, (white, black) in enumerate(pairs):
            seats = [f"{white}:W", f"{black}:B"][:: -1 if "black-first" in ON else 1]
            announce("TOURNAMENTFILE", f"NEXTPLAYERS: {' '.join(seats)}", played=played)
            referee_one_game()
            if "one-file-between" not in ON:
                announce("TOURNAMENTFILE", played=played + 1)
        if "no-end-file" not in ON:
            announce("ENDFILE")
