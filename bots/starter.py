#!/usr/bin/env python3
"""A bot to copy, which plays every game. It needs nothing but Python.

    trio-arena match battleships-classic "cmd:python3 bots/starter.py" random

It picks from `legal`, except in tic-tac-toe and Battleships, where it shows how to read a view.
Stdout is for answers only. Log with print(..., file=sys.stderr).
"""

import json
import random
import sys

FLEETS = {
    "battleships-p2p": [4, 3, 3, 2, 2, 2, 1, 1, 1, 1],
    "battleships-rooms": [5, 4, 4, 3, 3, 3, 2, 2, 2, 2],
    "battleships-classic": [5, 4, 3, 3, 2],
}
SIZE = 10


def mark(view, dice):
    """Tic-tac-toe: take any free cell."""
    free = [(r, c) for r in range(3) for c in range(3) if not view["board"][r][c]]
    row, column = dice.choice(free)
    return {"line": row + 1, "column": column + 1}


def place(game, dice):
    """Battleships: lay straight ships at random. Only the p2p rules forbid them to touch."""
    gap = 1 if game == "battleships-p2p" else 0
    while True:
        ships = []
        for _ in range(200):  # then start again, as the last ship may have no room left
            length = FLEETS[game][len(ships)]
            across, along = dice.randrange(SIZE), dice.randrange(SIZE - length + 1)
            ship = [(across, along + i) for i in range(length)]
            if dice.random() < 0.5:
                ship = [(c, r) for r, c in ship]
            taken = [cell for other in ships for cell in other]
            if all(max(abs(r - y), abs(c - x)) > gap for r, c in ship for y, x in taken):
                ships.append(ship)
            if len(ships) == len(FLEETS[game]):
                return {"ships": ships}


def shoot(view, dice):
    """Battleships: fire beside a hit if that is possible, and otherwise anywhere new."""
    tried = {(shot["row"], shot["column"]) for shot in view["shots"]}
    hits = {(shot["row"], shot["column"]) for shot in view["shots"] if shot["result"] == "hit"}
    free = [(r, c) for r in range(SIZE) for c in range(SIZE) if (r, c) not in tried]
    near = [(r, c) for r, c in free if hits & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}]
    row, column = dice.choice(near or free)
    return {"row": row, "column": column}


def move(game, turn, dice):
    if game == "tictactoe":
        return mark(turn["view"], dice)
    if game in FLEETS:
        return shoot(turn["view"], dice)
    return dice.choice(turn["legal"])


def main():
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            game, dice = message["game"], random.Random(message["seed"])
        elif message["type"] == "place":
            print(json.dumps(place(game, dice)), flush=True)
        elif message["type"] == "turn":
            print(json.dumps(move(game, message, dice)), flush=True)


if __name__ == "__main__":
    main()
