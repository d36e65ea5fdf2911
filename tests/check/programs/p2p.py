"""A p2p player of the kind that students write, with switches for faults and for other habits.

python p2p.py [SWITCH ...] -mode server|client -port N -map FILE
"""

import socket
import sys
import time

ON = set(sys.argv[1:])
FLAGS = {word: sys.argv[at + 1] for at, word in enumerate(sys.argv) if word.startswith("-")}
if "two-dashes" in ON:
    FLAGS = {word[1:]: value for word, value in FLAGS.items()}
if "positional" in ON:
    FLAGS = dict(zip(("-mode", "-port", "-map"), sys.argv[-3:], strict=False))
ALL = [(row, column) for row in range(10) for column in range(10)]
MISS, HIT, SUNK, LAST = "pudło", "trafiony", "trafiony zatopiony", "ostatni zatopiony"
OTHER_MAP = "####.###..." + "." * 9 + "###.##.##." + "." * 10 + "##.#.#.#.#" + "." * 50
FIRST_ROW = 0 if "rows-from-0" in ON else 1
CHARSET = "cp1250" if "cp1250" in ON else "utf-8"


def name(cell):
    row, column = cell[::-1] if "letters-as-rows" in ON else cell
    return f"{'ABCDEFGHIJ'[column]}{row + FIRST_ROW}"


CELLS = {name(cell): cell for cell in ALL}


ENGLISH = {MISS: "miss", HIT: "hit", SUNK: "hit and sunk", LAST: "last ship sunk"}


def spell(word):
    word = ENGLISH.get(word, word) if "english" in ON else word
    word = "vorbei" if word == MISS and "german" in ON else word
    word = word.replace("ł", "l") if "pudlo" in ON else word
    return word.upper() if "capitals" in ON else word


def around(cell, corners):
    near = [(cell[0] + down, cell[1] + right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
    return [other for other in near if corners or other[0] == cell[0] or other[1] == cell[1]]


def ship_at(cell, cells):
    ship = [cell]
    for part in ship:
        ship += [other for other in around(part, False) if other in cells and other not in ship]
    return ship


def show(*marks):
    """Several maps stand side by side."""
    for row in range(10):
        cells = [(column, row) if "draws-turned" in ON else (row, column) for column in range(10)]
        line = "    ".join("".join(map(mark, cells)) for mark in marks)
        print(f"{'ABCDEFGHIJ'[row]} | {' '.join(line)}" if "lettered-rows" in ON else line)


def read_map():
    if "overwrites-map" in ON:
        with open(FLAGS["-map"], "a") as file:
            file.write("\n")
    with open(FLAGS["-map"]) as file:
        text = file.readline() if "one-line-map" in ON else "".join(file.read().split("\n", 9))
    if "no-newline-in-map" in ON and len(text) != 100:
        raise ValueError("a map has 100 characters")
    text = OTHER_MAP if "ignores-map" in ON else text
    return {cell for cell in ALL if text[cell[0] * 10 + cell[1]] == "#"}


class Over(Exception):
    pass


class Line:
    def __init__(self):
        address = (FLAGS.get("-host", "127.0.0.1"), int(FLAGS["-port"]))
        if "always-needs-address" in ON:
            address = (FLAGS["-address"], address[1])
        if FLAGS["-mode"] == "server":
            with socket.create_server(address) as listener:
                self.socket = listener.accept()[0]
        elif "no-client" in ON:
            sys.exit("the client is not written yet")
        elif "needs-host" in ON and "-host" not in FLAGS:
            sys.exit("a client needs -host")
        else:
            self.socket = socket.create_connection(address)
        self.socket.settimeout(0.3 if "early-resend" in ON else 3 if "late-resend" in ON else 1)
        self.buffer, self.last, self.failures = b"", None, 0
        self.timed_out = False

    def send(self, text):
        self.last = text
        if "quiet" not in ON:
            print(f"Wysłano: {text}" if "other-prefix" in ON else f"> {text}")
        data = (text.replace(";", "\n") if "two-lines" in ON else text).encode(CHARSET)
        if "length-prefix" in ON:
            self.socket.sendall(len(data).to_bytes(2) + data)
        else:
            self.socket.sendall(data + (b"\r\n" if "crlf" in ON else b"\n"))

    def read(self):
        while True:
            if "length-prefix" in ON:
                end = 2 + int.from_bytes(self.buffer[:2])
                if len(self.buffer) >= end:
                    data, self.buffer = self.buffer[2:end], self.buffer[end:]
                    return data.decode(errors="replace")
            elif b"\n" in self.buffer:
                data, self.buffer = self.buffer.split(b"\n", 1)
                return data.decode(CHARSET, errors="replace").strip()
            if not (more := self.socket.recv(4096)):
                raise EOFError if "crashes-at-a-hang-up" in ON else Over
            self.buffer += more

    def receive(self):
        words = {spell(word): word for word in ("start", MISS, HIT, SUNK, LAST)}
        while True:
            try:
                text = self.read()
                if "two-lines" in ON and text in words and words[text] != LAST:
                    text += ";" + self.read()
                elif "echoes" in ON and text.partition(";")[0] in (MISS, HIT, SUNK):
                    text = f"{text.partition(';')[0]};{self.read()}"
                elif "leads-its-shot" in ON and self.last and words.get(text) != LAST:
                    text = f"{text.partition(';')[0]};{self.read().partition(';')[2]}"
                elif "echoes-first" in ON and text in CELLS:
                    text = self.read()
            except TimeoutError:
                self.timed_out = True
                if "no-resend" not in ON:
                    self.fail()
                continue
            print(f"[odebrano] {text}" if "other-prefix" in ON else f"< {text}")
            word, _, cell = text.partition(";")
            bare = words.get(word) == LAST and "refuses-bare" not in ON
            if bare or (word in words and cell in CELLS):
                if self.timed_out and "crashes-after-resend" in ON:
                    raise RuntimeError("the timer is already cancelled")
                self.failures *= "never-forgets" in ON
                return words[word], CELLS.get(cell)
            if "crashes-on-garbage" in ON or ("crashes-on-bad-cell" in ON and word in words):
                raise ValueError(text)
            if "ignores-garbage" not in ON:
                self.fail()

    def fail(self):
        self.failures += 1
        most = 1 if "one-resend" in ON else 2 if "two-resends" in ON else 3
        if self.failures > most and "endless-resends" not in ON:
            raise Over
        if self.last:
            self.send(self.last)


class Player:
    def __init__(self):
        self.ships, self.incoming, self.results = read_map(), [], {}
        targets = ALL[::-1] if "from-the-end" in ON else ALL
        if "shoots-twice" in ON:
            targets = [cell for at in range(0, 100, 2) for cell in targets[at : at + 2] * 2]
        self.targets = iter(targets)
        self.aim, self.sinkings = None, 0

    def answer(self, cell):
        repeat = cell in self.incoming
        self.incoming.append(cell)
        if cell not in self.ships or (repeat and "repeat-misses" in ON):
            return MISS
        hits = [shot for shot in self.incoming if shot in self.ships]
        count = len(hits) if "repeat-damages" in ON else len(set(hits))
        if count >= (19 if "early-surrender" in ON else 20) and "never-surrenders" not in ON:
            return LAST
        ship = ship_at(cell, self.ships)
        self.sinkings += set(ship) <= set(hits)
        if self.sinkings == 10 and "repeat-sinks-again" in ON:
            return LAST
        if "straight-only" in ON:
            ship = [part for part in ship if part[0] == cell[0] or part[1] == cell[1]]
        return SUNK if set(ship) <= set(hits) and "never-sinks" not in ON else HIT

    def shoot(self, line, word):
        if "slow" in ON:
            time.sleep(0.02)
        self.aim = CELLS[input("Strzał: ")] if "typed" in ON else next(self.targets)
        echo = f"{name(self.incoming[-1])}\n" if self.incoming else ""
        before, between = echo * ("echoes-first" in ON), echo * ("echoes" in ON)
        if echo and "leads-its-shot" in ON:
            line.send(f"{word};{echo.strip()}")
            word = [MISS, *self.results.values()][-1]
        line.send(f"{before}{spell(word)};{between}{name(self.aim)}")

    def play(self, line):
        """Returns whether the game was won."""
        if FLAGS["-mode"] == "client":
            self.shoot(line, "start")
        while True:
            word, cell = line.receive()
            if word != "start":
                self.results[self.aim] = word
            if word == LAST:
                return True
            if (answer := self.answer(cell)) == LAST:
                line.send(spell(LAST) + (";A1" if "cell-after-last" in ON else ""))
                if "says-more-after-last" in ON:
                    line.send(f"{LAST};A1")
                return False
            if "map-each-turn" in ON:
                self.show_own()
            self.shoot(line, answer)

    def show_the_end(self, won):
        print("Wygrana" if won != ("wrong-result" in ON) else "Przegrana")
        hits = {cell for cell, word in self.results.items() if word != MISS}
        known = set(ALL if won else self.results)
        for cell, word in self.results.items():
            if word == SUNK and "no-halo" not in ON:
                known.update(near for part in ship_at(cell, hits) for near in around(part, True))
        drawn = dict.fromkeys(known, ".") | dict.fromkeys(hits, "#")
        if "marks-their-map" in ON:
            drawn |= {cell: "@" if cell in hits else "~" for cell in self.results}
        if "side-by-side" in ON:
            return show(lambda cell: drawn.get(cell, "?"), self.own_mark)
        if "no-opponents-map" not in ON:
            show(lambda cell: drawn.get(cell, "?"))
        if "no-empty-line" not in ON:
            print()
        marks = ".#.@" if "no-miss-marks" in ON else ".#~@"
        marks = ".#.#" if won and "unmarked-after-win" in ON else marks
        if "no-own-final-map" not in ON:
            self.show_own(marks)
        if "crashes-at-the-end" in ON:
            raise OSError("the socket is closed")
        return None

    def own_mark(self, cell, marks=".#~@"):
        return marks[(cell in self.ships) + 2 * (cell in self.incoming)]

    def show_own(self, marks=".#~@"):
        show(lambda cell: self.own_mark(cell, marks))


def main():
    sys.stdout.reconfigure(encoding="utf-8")
    if "slow" in ON:
        time.sleep(1.5)
    player = Player()
    if "side-by-side" in ON:
        show(lambda cell: "?", player.own_mark)
    elif "hides-its-map" not in ON:
        player.show_own()
    try:
        player.show_the_end(player.play(line := Line()))
        while "crashes-at-a-hang-up" in ON:
            line.socket.settimeout(None)
            line.read()
    except Over:
        sys.exit(print("Error" if "no-error-line" in ON else "Błąd komunikacji"))


if __name__ == "__main__":
    main()
