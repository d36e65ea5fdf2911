"""Takes the first free cell. A stored league knows this file by its hash: do not change it."""

import json
import os
import sys
import time

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start" and "STALL" in os.environ:  # how the league was stopped half-way
        with open(os.environ["STALL"], "a") as games:
            games.write("x")
            time.sleep(50 * (games.tell() > 11))
    if message["type"] == "turn":
        row, column = divmod([c for row in message["view"]["board"] for c in row].index(""), 3)
        print(json.dumps({"line": row + 1, "column": column + 1}), flush=True)
