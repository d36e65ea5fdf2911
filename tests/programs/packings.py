"""The ways in which students lay a program out and pack it, for any program of one source file.

A layout gives a repository's files. A wrapping gives what arrives for that repository: files by
their names in the teacher's folder of submissions.
"""

import io
import re
import stat
import zipfile

import attrs

ENDINGS = {"python": ".py", "java": ".java", "go": ".go", "cpp": ".cpp", "javascript": ".js"}
HELLO = {
    "python": 'print("hello")\n',
    "java": "public class Main { public static void main(String[] a) { System.out.println(1); } }",
    "go": 'package main\n\nfunc main() { println("hello") }\n',
    "cpp": "int main() {}\n",
    "javascript": 'console.log("hello");\n',
}
REPORT = b"%PDF-1.4 \xe2\xe3\xcf\xd3"


@attrs.frozen
class Program:
    language: str
    #: Of its file, and in Java of its class too.
    stem: str
    text: str

    @property
    def file(self):
        return self.stem + ENDINGS[self.language]


def plain(program):
    return {program.file: program.text}


def a_project_for_each_week(program):
    hello, main = HELLO[program.language], "Main" + ENDINGS[program.language]
    return {
        "README.md": "# Networks",
        f"week1/{main}": hello,
        "week1/build.gradle": "",
        f"week2/src/{main}": hello + " does not compile",
        f"week9/src/{program.file}": program.text,
    }


def saved_on_windows(program):
    """With CRLF, and its author's name in a comment in a code page."""
    comment = "#" if program.language == "python" else "//"
    text = program.text.replace("\n", "\r\n").encode()
    return {program.file: f"{comment} Jörg Müller\r\n".encode("cp1252") + text}


def a_launcher_beside_server(program):
    if program.language == "python":
        return {
            "rules.py": program.text.partition("if __name__")[0],
            "launcher.py": "import rules\n\nrules.main()\n",
            "server.py": 'import sys\n\nsys.exit("use the launcher")\n',
        }
    rules = re.sub(rf"(?m)^package .*|\b{program.stem}(?= \{{)", _renamed, program.text)
    start = "public class %s { public static void main(String[] a) throws Exception { %s } }"
    return {
        "Rules.java": rules.replace("void main(", "void start("),
        "Launcher.java": start % ("Launcher", "Rules.start(a);"),
        "Server.java": start % ("Server", "if (a.length > 9) Rules.start(a);"),
    }


def _renamed(found):
    return "" if found[0].startswith("package") else "Rules"


def a_python_package(program):
    return {
        "ships/__init__.py": "",
        "ships/__main__.py": "from .core.rules import main\n\nmain()\n",
        "ships/core/rules.py": program.text,
    }


def a_maven_project(program):
    text = "package edu.uni;\n" + re.sub(r"(?m)^package .*", "", program.text)
    return {
        "pom.xml": "<project/>",
        f"src/main/java/edu/uni/{program.file}": text,
        "src/test/java/edu/uni/AllTest.java": "import org.junit.Test; class AllTest {}",
        "target/classes/Old.class": b"\xca\xfe\xba\xbe",
    }


def go_files_for_each_platform(program):
    screen = "package main\n\nfunc clearScreen() {}\n"
    return {
        "go.mod": "module example.org/ships\n\ngo 1.16\n",
        f"cmd/ships/{program.file}": program.text + "\nfunc init() { clearScreen() }\n",
        "cmd/ships/screen_windows.go": screen,
        "cmd/ships/screen.go": "//go:build !windows && (linux || darwin)\n\n" + screen,
        "cmd/ships/other.go": "//go:build !linux && !darwin && !windows\n\n" + screen,
    }


def go_packages_without_go_mod(program):
    return {
        program.file: program.text.replace("import (", 'import (\n\t_ "ships/colours"'),
        "colours/colours.go": "package colours\n",
    }


def several_cpp_files(program):
    return {
        f"src/{program.file}": f'#include "util.h"\nint seed = first_seed();\n{program.text}',
        "src/helpers.cpp": '#include "util.h"\nint first_seed() { return 1; }\n',
        "include/util.h": "int first_seed();\n",
    }


def a_makefile(program):
    """It has CRLF, and the program compiles only with its flags."""
    rule = f"game: {program.file}\r\n\t$(CXX) -std=c++20 -DCOURSE=1 -o game {program.file}\r\n"
    return {"Makefile": rule, program.file: f"int course = COURSE;\n{program.text}"}


_ANY = [plain, a_project_for_each_week, saved_on_windows]
LAYOUTS = {
    "python": [*_ANY, a_launcher_beside_server, a_python_package],
    "java": [*_ANY, a_launcher_beside_server, a_maven_project],
    "go": [*_ANY, go_files_for_each_platform, go_packages_without_go_mod],
    "cpp": [*_ANY, several_cpp_files, a_makefile],
    "javascript": _ANY,
}


def zipped(files):
    """A key may be a `ZipInfo`."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, contents in files.items():
            archive.writestr(name, contents, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def under(folder, files):
    return {f"{folder}/{name}": contents for name, contents in files.items()}


def zip_beside_a_report(files):
    return zipped({**under("my work", files), "report.pdf": REPORT, "screen 12:30.png": "x"})


def zip_in_a_zip(files):
    return zipped({"work.zip": zipped(under("work", files)), "report.pdf": REPORT})


def zip_from_windows(files):
    """With backslashes, and a name in a code page."""
    files = {**files, "NNNN.txt": "", f"{min(files)}:Zone.Identifier": "[ZoneTransfer]"}
    named = {name.replace("/", "\\"): each for name, each in under("Projekt", files).items()}
    return zipped(named).replace(b"NNNN.txt", "план.txt".encode("cp866"))


def zip_from_macos(files):
    files = under("Michał Zoe\N{COMBINING DIAERESIS}", {**files, ".git/HEAD": "", ".DS_Store": ""})
    forks = {f"__MACOSX/{name}": b"\0\5\x16\7" for name in files}
    return zipped({**files, **forks, link("python"): "/usr/bin/python3"})


ZIPS = [zip_beside_a_report, zip_in_a_zip, zip_from_windows, zip_from_macos]


def as_a_folder(name, number, files):
    return under(name, {**files, ".git/config": "", "env/pyvenv.cfg": "", "env/lib/run.py": ""})


def from_moodle(name, number, files):
    start = f"{name}_{number}_assignsubmission"
    return {
        f"{start}_file/work.zip": zipped(files),
        f"{start}_file/report.pdf": REPORT,
        f"{start}_onlinetext/onlinetext.html": "<p>Sorry that it is late.</p>",
    }


def from_canvas(name, number, files):
    """Each file by itself where there are no folders, as a second upload."""
    loose = {"work.zip": zipped(files)} if any("/" in each for each in files) else files
    return {
        f"{name}_LATE_{number}_{9000 + n}_{file.replace('.', '-1.')}": contents
        for n, (file, contents) in enumerate({**loose, "screenshot.png": "x"}.items())
    }


def _as_one_file(pack):
    def wrap(name, number, files):
        return {f"{name}.zip": pack(files)}

    wrap.__name__ = pack.__name__
    return wrap


WRAPPINGS = [as_a_folder, from_moodle, from_canvas, *map(_as_one_file, ZIPS)]
