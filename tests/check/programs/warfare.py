"""A Warfare server with switches for faults and for other habits."""

import socket
import time

from serving import LOCK, ON, hang_up, lines, send, serve

players = []


class Player:
    def __init__(self, client):
        self.client, self.name, self.score, self.alive = client, None, 0, True

    def tell(self, *texts):
        send(self.client, "".join(f"{text}\n" for text in texts).encode())

    def dismiss(self):
        if "no-quit" not in ON:
            self.tell("quit")
        hang_up(self.client)

    def log_in(self, name):
        if any(other.name == name for other in players) and "allows-twins" not in ON:
            self.tell("pick another name", "quit")
            return hang_up(self.client)
        self.name = name
        players.append(self)
        if "other-wording" in ON:
            for other in players:
                other.tell(f"Welcome {name}! You are number {len(players)}.")
        else:
            self.tell("you have successfully logged in", *scoreboard())
        return None

    def shoot(self, name):
        victim = next((other for other in players if other.name == name), self)
        if victim is self or not (self.alive or "dead-can-shoot" in ON):
            self.tell("you cannot do that")
        elif not victim.alive:
            self.score -= "free-wasted-shot" not in ON
            if "no-reply-to-wasted-shot" not in ON:
                self.tell(f"{name} was already dead")
        else:
            self.kill(victim)

    def kill(self, victim):
        victim.alive = False
        victim.score -= "victim-keeps-score" not in ON
        self.score += 2 if "two-points" in ON else 1
        for other in players:
            if "other-wording" in ON:
                other.tell("You were shot." if other is victim else f"RIP {victim.name.upper()}")
            elif other.alive or other is victim or "tells-only-the-living" not in ON:
                other.tell(f"{victim.name} is dead")
        living = sum(other.alive for other in players)
        if living == 1 or (living == 2 and len(players) == 3 and "ends-early" in ON):
            for other in players:
                other.tell("game finished", *scoreboard())
                other.dismiss()


def scoreboard():
    if "other-wording" in ON:
        rows = [f"{p.name}: {p.score} points ({'in' if p.alive else 'out'})" for p in players]
        return ["== Scores ==", *rows[::-1], "=========="]
    rows = sorted(players, key=lambda player: -player.score)
    return ["|username|status|score|"] + [
        f"|{p.name} | {'alive' if p.alive or 'always-alive' in ON else 'dead'} | {p.score} |"
        for p in rows
    ]


def attend(client):
    player = Player(client)
    if "greets" in ON:
        player.tell("Welcome! Type: login NAME")
    for line in lines(client):
        command, _, name = line.partition(" ")
        if command == "login" and "slow-login" in ON:
            time.sleep(0.05)
        with LOCK:
            if not player.alive and "ignores-the-dead" in ON:
                continue
            if command == "login":
                player.log_in(name)
            elif command == "shoot":
                player.shoot(name)
            elif command == "players":
                player.tell(*scoreboard())


if "own-player" in ON:
    players.append(host := Player(socket.socket()))
    host.name = "TheHost"
serve(attend)
