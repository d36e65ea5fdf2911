"""Correct programs, packed as students pack them: `python -m tests.check.packed_class [FOLDER]`.

It marks a class of 40 in four languages with the two-line class file, and compares each mark with
that of the plain program. Then it hands the starter bots in to a contest, packed in the same ways.
The suite runs a few of each.
"""

import json
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

import trio
from click.testing import CliRunner

from tests.check.subjects import PROGRAMS
from tests.contest.hosting import open_host
from tests.programs import packings
from tests.programs.packings import LAYOUTS, WRAPPINGS, ZIPS, Program
from tests.programs.samples import write
from trio_arena import templates
from trio_arena.cli import main
from trio_arena.referee.pool import open_pool

#: For each language: the file of its p2p player, and how that reads `-mode`.
PLAYERS = {
    "python": ("p2p.py", 'FLAGS["-mode"]'),
    "java": ("Ships.java", 'flags.get("-mode")'),
    "go": ("ships.go", 'flags["-mode"]'),
    "cpp": ("ships.cpp", 'flag(argv, "-mode")'),
}
FOR_EACH_LANGUAGE = 10


def player(language):
    file = PROGRAMS / PLAYERS[language][0]
    return Program(language, file.stem, file.read_text("utf-8"))


def starter(language):
    return Program(
        language, Path(templates.BOT_FILES[language]).stem, templates.bot_source(language)
    )


def a_client_and_a_server(program):
    mode = PLAYERS[program.language][1]
    return {
        f"{folder}/{program.file}": program.text.replace(mode, f'"{role}"')
        for folder, role in (("one", "server"), ("two", "client"))
    }


def forty():
    """Each as its language, its layout and its wrapping. Every language meets all of both."""
    wrappings = cycle(WRAPPINGS)
    for language in PLAYERS:
        layouts = cycle([*LAYOUTS[language], a_client_and_a_server])
        for _ in range(FOR_EACH_LANGUAGE):
            yield language, next(layouts), next(wrappings)


def mark(folder, students, *flags):
    """The class's results, which have the `students` in their order."""
    for number, (language, layout, wrap) in enumerate(students, 100):
        write(folder / "submissions", wrap(f"s{number}", number, layout(player(language))))
    write(folder, {"class.toml": 'protocol = "p2p"\nsubmissions = "submissions/*"\n'})
    done = CliRunner().invoke(
        main, ["check", "class", str(folder / "class.toml"), "--json", *flags]
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


async def hand_in(folder, entries):
    """What a contest makes of each of `entries`: a language, a layout and a way to zip it."""
    settings = 'game = "tictactoe"\nmove-seconds = 30\nstart-seconds = 60\nuploads-per-hour = 999'
    versions = []
    write(folder, {"term.toml": settings})
    async with open_host(folder / "term.toml", open_pool=open_pool) as host:
        for language, layout, pack in entries:
            reply = await host.upload("ann", pack(layout(starter(language))), "bot.zip")
            assert reply.status == 201, reply.json
            path = f"/api/contests/term/versions/{reply.json['number']}"
            versions.append(await host.until(path, lambda v: v["accepted"] is not None, "ann"))
    return versions


def run_in_full(folder):
    students = list(forty())
    plain = mark(folder / "plain", [(each, packings.plain, WRAPPINGS[0]) for each in PLAYERS])
    due = {
        language: report["score"]
        for language, report in zip(PLAYERS, plain["programs"], strict=True)
    }
    print("The plain programs get", due, flush=True)
    right, reports = 0, mark(folder / "class", students)["programs"]
    for (language, layout, wrap), got in zip(students, reports, strict=True):
        right += got["score"] == due[language] == 100
        said = got["doubt"] or got["notes"][0]
        print(got["score"], language, layout.__name__, wrap.__name__, said, sep="\t", flush=True)
    entries = [
        (s, layout, pack) for s in templates.BOT_FILES for layout in LAYOUTS[s] for pack in ZIPS
    ]
    versions = trio.run(partial(hand_in, folder / "contest", entries))
    for (language, layout, pack), version in zip(entries, versions, strict=True):
        if not version["accepted"]:
            print("Not accepted:", language, layout.__name__, pack.__name__, version["log"])
    accepted = sum(version["accepted"] for version in versions)
    print(f"{right} of {len(students)} students have the plain program's mark.")
    print(f"{accepted} of {len(entries)} starter bots were accepted.")
    return (right, accepted) == (len(students), len(entries))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not run_in_full(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()))
