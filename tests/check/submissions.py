"""Folders of submissions, made from the programs in `programs/`."""

from tests.check.subjects import PROGRAMS

SOURCES = {
    "java": ("Ships.java", "project/src/course/ships/Ships.java", '"".split', '"{}".split'),
    "js": ("ships.js", "ships.js", '"".split', '"{}".split'),
    "py": ("p2p.py", "game.py", "set(sys.argv[1:])", 'set("{}".split())'),
}
#: Each student's language and switches.
CLASS = {
    "bob": ("py", ""),
    "dee": ("py", "never-sinks"),
    "fay": ("js", "never-sinks"),
    "hal": ("java", '"; not Java'),
    "ivy": ("js", "pudlo"),
    "jan kowalski": ("py", "needs-host"),
    "kim": ("py", "no-client"),
    "rex": ("py", '") not Python'),
    "Łucja": ("py", "one-line-map"),
}


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    return file


def hand_in(folder, language, switches=""):
    source, name, blank, filled = SOURCES[language]
    text = (PROGRAMS / source).read_text("utf-8")
    assert blank in text
    return write(folder / name, text.replace(blank, filled.format(switches)))


def hand_in_a_server(folder, protocol, port="int(sys.argv[1])"):
    """A server that takes its port from the expression `port`."""
    shared = (PROGRAMS / "serving.py").read_text("utf-8").replace("int(sys.argv[1])", port)
    write(folder / "serving.py", shared)
    write(folder / "server.py", (PROGRAMS / f"{protocol}.py").read_text("utf-8"))


def hand_in_the_class(folder):
    for name, (language, switches) in CLASS.items():
        hand_in(folder / "submissions" / name, language, switches)
    return write(
        folder / "class.toml", 'protocol = "p2p"\nsubmissions = "submissions/*"\nsandbox = false\n'
    )
