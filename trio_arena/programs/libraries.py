"""The host's repository of Java libraries, and which libraries a project declares."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import attrs

from trio_arena.programs.languages.code import C_NOISE

#: Names a folder in Maven's layout, in which Maven and Gradle look for libraries and plugins.
REPOSITORY = "TRIO_ARENA_MAVEN_REPOSITORY"

_NAME = r"\w[\w.-]*"
# Either "GROUP:NAME:VERSION", or each of the three after its key.
_IN_GRADLE = re.compile(
    r"\b(?:implementation|api|compile|compileOnly|runtimeOnly)[ (]+(?:group ?[:=] ?)?[\"']"
    rf"({_NAME})(?::|., name ?[:=] ?.)({_NAME})(?::|., version ?[:=] ?.)([^\"']+)"
)


@attrs.frozen
class Library:
    group: str
    name: str
    #: "" if it is not written out.
    version: str

    def __str__(self) -> str:
        return f"{self.group}:{self.name}:{self.version}".removesuffix(":")

    def files_in(self, repository: Path, ending: str) -> list[Path]:
        folder = repository.joinpath(*self.group.split("."), self.name)
        return sorted(folder.glob(f"{self.version or '*'}/*{ending}"))


def repository() -> Path | None:
    named = os.environ.get(REPOSITORY)
    return Path(named).expanduser().resolve() if named else None


def declared_libraries(name: str, text: str) -> Iterator[Library]:
    """What the build file of this name needs in order to compile. Tests are never built."""
    if name == "pom.xml":
        found = list(_in_pom(text))
    else:
        found = _IN_GRADLE.findall(C_NOISE.sub(lambda m: "" if m["comment"] else m[0], text))
    for group, artifact, version in found:
        if re.fullmatch(_NAME, group) and re.fullmatch(_NAME, artifact):
            yield Library(group, artifact, version if re.fullmatch(_NAME, version) else "")


def _in_pom(text: str) -> Iterator[tuple[str, str, str]]:
    with suppress(ElementTree.ParseError):
        project = ElementTree.fromstring(text.strip())
        values = {
            e.tag.rpartition("}")[2]: e.text or "" for e in project.findall("{*}properties/*")
        }

        def field(element: ElementTree.Element, name: str, usual: str = "") -> str:
            written = element.findtext(f"{{*}}{name}", usual).strip()
            return values.get(written.removeprefix("${").removesuffix("}"), written)

        own = {field(each, "groupId") for each in (project, *project.findall("{*}parent"))}
        wanted = project.findall("{*}dependencies/{*}dependency")
        wanted = [e for e in wanted if field(e, "scope") not in ("test", "system")]
        plugins = project.findall("{*}build//{*}plugin")
        wanted += [e for e in plugins if re.search("compiler|resources", field(e, "artifactId"))]
        for each in wanted:
            if (group := field(each, "groupId", "org.apache.maven.plugins")) not in own:
                yield group, field(each, "artifactId"), field(each, "version")
