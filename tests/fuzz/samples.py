"""Good input for each parser, and a way to spoil it that keeps most of its structure."""

import re

_MAP = (
    b"..#.......\n#......#..\n#..#......\n..##......\n......##..\n"
    b".##.......\n.........#\n..##...#..\n.##....#.#\n.......#..\n"
)
_GAME_FILE = (
    b"GAMEFILE\nFPLAYER: p3\nFPCOLOUR: W\nTPLAYER: p1\nTPCOLOUR: B\nGAMEDONE: 0\nGAMESCORE: -2\n"
)
_SHOT = b'{"x":1,"y":2,"hit":true,"sunk":false}'

SAMPLES = {
    "maps": [
        _MAP,
        _MAP.replace(b"\n", b""),
        _MAP.decode().replace("\n", "\r\n").encode("utf-16"),
        b"My fleet\n   ABCDEFGHIJ\n"
        + b"".join(b"%2d %b\n" % row for row in enumerate(_MAP.split(), 1)),
    ],
    "p2p": [
        "null\nstart;A1\npudło;D6\r\ntrafiony;J10\ntrafiony zatopiony;b2\n".encode(),
        b"start ; c3\n\npud\xb3o;A2\npud?o;A2\npudlo;A2\npudlo;A2\nostatni zatopiony;G4\n",
    ],
    "rooms": [
        b'{"playerId":"p","action":"place","args":{"x":"B","y":"3","direction":"down"}}',
        b'{"action":"shoot","args":{"x":0,"y":7}}',
        b'{"action":"create-room","args":{"private":true,"bot":"hunter","name":"Ann"}}',
        b'{"action":"join-room","args":{"roomId":"cdf346","name":"Bob"}}',
        b'{"action":"join-random","args":null}',
        b'{"action":"shoot-outcome","message":"Hit.","args":%b,"opponent":"Bob"}' % _SHOT,
        b'{"action":"state","args":{"ships":[{"x":0,"y":0,"length":5,"direction":"right"}],'
        b'"shots":[%b],"incoming":[]}}' % _SHOT,
    ],
    "tictactoe": [
        b'{"my_name": "ann", "opponent": "best", "room": "word"}\n{"line": 1, "column": "3"}',
        b'{\n "line": 2,\n "column": 2,\n},{"continue": "y"}junk [{"a": [1, {}]}]\n{"my_name":',
        b'{"status":"play","mark":"X","board":[["","X",""],["","",""],["O","",""]]}\n',
    ],
    "warfare": [
        "login Ahmed\r\n\nSHOOT ahmed\nplayers\nlogin Żaneta\nshoot żaneta\n".encode(),
        b"|username|status|score|\n|ahmed | alive | -1 |\nfatma is dead\nwinner: ahmed\nquit\n",
    ],
    "tournament": [
        b'{"name": "p1", "framing": "dotted", "secret": "s"}',
        _GAME_FILE + b"..dot\nBOARD: x\n.\n" + _GAME_FILE.replace(b"\n", b"\r\n") + b".\r\n",
        b"\xef\xbb\xbf" + _GAME_FILE + b"BOARD: x\n\n\n" + _GAME_FILE,
        b"TOURNAMENTFILE\nGAMESPLAYED: 1\nPLAYERSCORE: p2 0\nNEXTPLAYERS: p3:W p1:B\n",
        b"ENDFILE\nPLAYERSCORE: p2 0\nPLAYERSCORE: p3 3\n",
        b"ERROR_LOG\nDUPLICATE_NAME\np1 is already taken, your new name is p1-2\n",
    ],
    "pipe": [
        b'{"line": 1, "column": 3}',
        b'{"row": 0, "column": 9}',
        b'{"ship": [[0,0],[0,1],[0,2],[0,3],[0,4]]}',
        b'{"ships": [[[0,0],[0,1],[0,2],[0,3],[0,4]], [[1,0],[1,1],[1,2],[1,3]],'
        b" [[2,0],[2,1],[2,2]], [[3,0],[3,1],[3,2]], [[4,0],[5,0]]]}",
        b'{"type": "start", "game": "tictactoe", "seat": 0, "seed": 123}',
        b'{"type": "turn", "view": {"mark": "X", "board": [["","",""],["","O",""],["","",""]]}}',
        b'{"type": "turn", "view": {"shots": [{"row": 0, "column": 9, "result": "sunk",'
        b' "length": 2}], "incoming": []}}',
        b'{"type": "end", "result": "win"}',
    ],
    "custom": [
        b'{"type": "hello", "name": "Ann", "opponent": "random", "room": "word", "games": 2}',
        b'{"type": "hello"}',
        b'{"type": "hello", "game": "othello", "options": {"size": 8}, "join": "K", "token": true}',
        b'{"type": "move", "action": {"column": 4}, "number": 3}',
    ],
}

_PART = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}|[\w\x80-\xff]+|.', re.DOTALL)
_ODD_TEXT = [
    *'\0\t\r\n\x1b\x1c\x85\xa0\u2028\u200d\ufeff²٣İßK😀.#|;:,\\"[]{} ',
    *("", "quit", "\r\n", "\n.\n", "\nGAMEFILE\n", "x" * 33, "x" * 200, "[" * 1200),
]
_ODD_JSON = [
    *("null", "true", "[]", "{}", "[[]]", "-1", "0", "10", "2.0", "1.5", "1e99", "1e999"),
    *("9" * 20, "9" * 4400, '"-"', '"\\ud800"', '"\\u0000"', '"\\u001b[2J"', '" 1 "', '"²"'),
]
_ODD_PARTS = [b"\xff", b"\xc5", *(text.encode() for text in _ODD_TEXT + _ODD_JSON)]


def spoil(data, dice):
    """Replace, repeat or add to a word or a JSON value. Most changes of a byte just break JSON."""
    start = dice.randrange(len(data) + 1)
    part = _PART.search(data, start)
    start, end = part.span() if part else (start, start)
    odd, own = dice.choice(_ODD_PARTS), data[start:end]
    other = dice.choice(_PART.findall(data) or [b""])
    return data[:start] + dice.choice([odd, odd, odd + own, own + own, other]) + data[end:]
