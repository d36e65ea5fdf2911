import pytest

from trio_arena.check.diagnosis import Symptoms, likely_cause, telling_lines, uncaught_exception

JAVA = [
    'Exception in thread "main" java.lang.NumberFormatException: Z',
    "    at java.base/java.lang.Integer.parseInt(Integer.java:668)",
    *["    at ships.Board.read(Board.java:12)"] * 40,
]
PYTHON = [
    "Traceback (most recent call last):",
    '  File "/a/main.py", line 9, in <module>',
    '  File "/a/board.py", line 3, in read',
    "    return cells[name]",
    "KeyError: 'Z99'",
]
NODE = ["TypeError: x is not iterable", "    at play (/a/ships.js:4:9)", "Node.js v18.19.0"]


@pytest.mark.parametrize(
    ("stderr", "crash"),
    [
        (JAVA, "`java.lang.NumberFormatException: Z`, in Board.java at line 12"),
        (PYTHON, "`KeyError: 'Z99'`, in board.py at line 3"),
        (NODE, "`TypeError: x is not iterable`, in ships.js at line 4"),
        (["panic: index out of range", "goroutine 1 [running]:"], "`panic: index out of range`"),
        (["java.net.SocketException: reset", "    at Main.main(Main.java:3)"], ""),
    ],
)  # fmt: skip
def test_an_uncaught_exception_is_found_with_its_place(stderr, crash):
    assert uncaught_exception(["starting", *stderr]) == crash


@pytest.mark.parametrize("message", [JAVA[0], "java.io.IOException: caught and printed"])
def test_the_message_of_a_long_trace_is_kept(message):
    lines = telling_lines([*["chatter"] * 30, message, *JAVA[1:], "the end"])
    assert (lines[0], lines[-1], len(lines)) == (message, "the end", 15)


@pytest.mark.parametrize(
    ("seen", "cause"),
    [
        ({"ports": {8080}}, "listens on port 8080"),
        ({"stdout": "Usage: ships MODE PORT", "exit_code": 0}, "wants other arguments"),
        ({"stdout": "Your shot: "}, "waits for something to be typed"),
        ({"stdout": "??????????\n", "connected": True}, "may not flush"),
        ({"stderr": ["No module named 'x'"], "exit_code": 1, "crashed": True}, "Install x"),
    ],
)
def test_silence_has_a_likely_cause(seen, cause):
    nothing = {"stdout": "", "stderr": [], "exit_code": None, "ports": set()}
    symptoms = Symptoms(**nothing | dict.fromkeys(("crashed", "connected", "spoke"), False) | seen)
    assert cause in likely_cause(symptoms)
