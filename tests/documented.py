"""The commands that the docs show, and how a test can run each without a person."""

import re
import shlex

from tests.processes import PATIENCE

_BLOCK = re.compile(r"^ *```(?:sh|console)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_OURS = re.compile(
    r"^ *(?:\$ )?(?:trio-arena|scripts/run|(?:python3?|py) -m trio_arena(\.\w+)?)(?= |$)(.*)",
    re.MULTILINE,
)
_FILE = re.compile(r"dir:([\w./-]+)|([\w./-]+\.(?:py|js|java|toml|txt|csv|zip))\b")
_PLACEHOLDER = re.compile(r"[A-Z][A-Z_.]+|.*[$…].*")
_NEEDS_MORE = ("--sandbox", "--cluster", "--league", "--contest")
_SYSTEMS = ("rooms", "tictactoe", "warfare", "tournament", "game", "web")


def commands_in(page):
    """Each as its module and its arguments, without what is the shell's."""
    for block in _BLOCK.findall(page.read_text("utf-8")):
        for module, rest in _OURS.findall(block.replace("\\\n", " ")):
            words = shlex.split(rest, comments=True)
            shells = [i for i, word in enumerate(words) if word in ("|", ">", "<", "&", "&&")]
            yield f"trio_arena{module}", words[: min(shells, default=None)]


def needs_the_reader(words, folder):
    """Whether it has a blank to fill in, or uses a file that the reader was to write."""
    if words[:1] == ["new"]:
        return False
    files = ["".join(found) for found in _FILE.findall(" ".join(words))]
    return any(_PLACEHOLDER.fullmatch(word) or word in _NEEDS_MORE for word in words) or any(
        not (folder / file).exists() and not file.startswith(("bots/", "maps/")) for file in files
    )


def as_short_run(module, words):
    """The arguments with few games, if the command ends by itself and needs no server."""
    name = words[0] if module == "trio_arena" and words else None
    if name in ("match", "solo"):
        few = [] if "--only-game" in words else ["--games", 2]
        return [*words, *few, "--jobs", 1, "--start-seconds", PATIENCE]
    return words if name in ("--version", "--help", "new", "bots", "map", "demo", "games") else None


def as_server(module, words):
    """The arguments with free ports on this machine alone, if the command is a server."""
    if module == "trio_arena":
        if words[:1] != ["serve"]:
            return None
        ports = [word for name in _SYSTEMS for word in (f"--{name}-port", 0)]
    elif module == "trio_arena.p2p":
        return [*words, "-host", "127.0.0.1", "-port", 0] if "server" in words else None
    elif words and not words[0].startswith("-") and words[0] != "serve":
        return None
    else:
        ports = ["--port", 0]
    data = ["--data", "data"] if "--data" in words else []  # and not the page's system folder
    return [*words, "--host", "127.0.0.1", *ports, *data]
