"""Maven and Gradle in the sandbox, with real libraries: `python -m tests.check.java_projects`.

The teacher's repository is a copy of Debian's, so it needs the packages that `.ci/run` installs for
Maven. It also needs Gradle 6 or newer, whose folder may be named in TRIO_ARENA_SANDBOX_PATHS.
The suite runs the first project.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner

from tests.check.subjects import PROGRAMS
from tests.programs.packings import under
from tests.programs.samples import write
from trio_arena.cli import main

DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
GSON = "com.google.code.gson:gson:debian"
WEBSOCKET = "javax.websocket:javax.websocket-api:debian"
#: For each library: its class, and an expression that needs it at run time to give "-port".
USES = {
    GSON: ("com.google.gson.Gson", 'new Gson().fromJson("-port", String.class)'),
    WEBSOCKET: (
        "javax.websocket.CloseReason",
        'new CloseReason(() -> 1, "-port").getReasonPhrase()',
    ),
}


def sources(library=GSON):
    kind, use = USES[library]
    text = (PROGRAMS / "Ships.java").read_text("utf-8").replace('"-port"', use)
    return {"src/main/java/Ships.java": text.replace("import ", f"import {kind};\nimport ", 1)}


def pom(*libraries, name="ships", java=11, more=""):
    tags = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    needs = "".join(f"<dependency>{tags.format(*x.split(':'))}</dependency>" for x in libraries)
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
        <modelVersion>4.0.0</modelVersion>{tags.format("course", name, 1)}{more}
        <properties>
            <maven.compiler.source>{java}</maven.compiler.source>
            <maven.compiler.target>{java}</maven.compiler.target>
            <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
        </properties>
        <dependencies>{needs}</dependencies>
    </project>"""


def gradle(library, more=""):
    return f"""plugins {{ id("application") }}
        repositories {{ mavenCentral() }}
        dependencies {{
            implementation("{library}")
            testImplementation("org.junit.jupiter:junit-jupiter:5.10.0")
            {more}
        }}"""


_MODULES = "<packaging>pom</packaging><modules><module>game</module><module>base</module></modules>"
_BASE = {"src/main/java/base/Base.java": "package base; public class Base {}"}
#: Each student's files, and their score or else words of the reason that they have none.
PROJECTS = {
    "maven": ({"pom.xml": pom(GSON), **sources()}, 100),
    "maven-javax": ({"pom.xml": pom(WEBSOCKET), **sources(WEBSOCKET)}, 100),
    "maven-modules": (
        {
            "pom.xml": pom(name="all", more=_MODULES),
            **under("base", {"pom.xml": pom(name="base"), **_BASE}),
            **under("game", {"pom.xml": pom(GSON, "course:base:1", name="game"), **sources()}),
        },
        100,
    ),
    "maven-lacking": ({"pom.xml": pom("org.example:absent:1.0"), **sources()}, "absent:1.0"),
    "maven-newer-java": ({"pom.xml": pom(GSON, java=99), **sources()}, "asks for Java 99"),
    "gradle": ({"build.gradle": gradle(GSON), "gradlew": "#!/bin/sh\r\nexit 1", **sources()}, 100),
    "gradle-modules": (
        {
            "settings.gradle.kts": 'include("app", "base")',
            "app/build.gradle.kts": gradle(WEBSOCKET, 'implementation(project(":base"))'),
            "base/build.gradle.kts": 'plugins { id("java") }',
            **under("app", sources(WEBSOCKET)),
            **under("base", _BASE),
        },
        100,
    ),
    "gradle-lacking": ({"build.gradle": gradle("org.example:absent:1.0"), **sources()}, "absent:1"),
}


def mark(folder, names, repository, *flags):
    """By name, each project's score, or else why it has none."""
    for name in names:
        write(folder / "submissions" / name, PROJECTS[name][0])
    write(folder, {"class.toml": 'protocol = "p2p"\nsubmissions = "submissions/*"\n'})
    words = ["check", "class", str(folder / "class.toml"), "--json", *flags]
    done = CliRunner().invoke(main, words, env={"TRIO_ARENA_MAVEN_REPOSITORY": str(repository)})
    reports = json.loads(done.stdout)["programs"]
    return {each["program"]: each["doubt"] or each["score"] for each in reports}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRIO_ARENA_CACHE"] = scratch
        own = Path(scratch, "the teacher's libraries")
        shutil.copytree(DEBIAN_REPOSITORY, own, copy_function=shutil.copy)
        results = mark(Path(scratch, "class"), PROJECTS, own, *sys.argv[1:])
    wrong = [n for n, (_, due) in PROJECTS.items() if str(due) not in str(results[n])]
    print(*(f"{name}: {result}" for name, result in results.items()), sep="\n")
    sys.exit(f"Wrong: {', '.join(wrong)}" if wrong else 0)
