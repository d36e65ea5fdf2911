"""What a check found, in the one form that every report is made from."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Literal

import attrs

from trio_arena.check.subject import Role
from trio_arena.programs.recipes import Recipe

Verdict = Literal["pass", "warn", "fail", "skip"]
VERDICTS: tuple[Verdict, ...] = ("pass", "warn", "fail", "skip")


@attrs.frozen
class Moment:
    """One line of a transcript."""

    seconds: float
    #: Which of the checker's connections, or which of the program's streams.
    who: str
    #: ">" went to the program, "<" came from it, and " " is a remark.
    arrow: str
    text: str

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} {self.who:>7} {self.arrow} {self.text}"


@attrs.frozen
class Finding:
    expected: str
    came: str
    #: The exception or the exit with which the program broke down.
    crash: str = ""
    #: The likely cause, as a sentence.
    hint: str = ""

    @property
    def parts(self) -> list[tuple[str, str]]:
        """Each thing that is known, after its label."""
        labels = ("Expected", "Came", "Crash", "Hint")
        return [part for part in zip(labels, attrs.astuple(self), strict=True) if part[1]]

    def __str__(self) -> str:
        crash = self.crash and f" The program crashed: {self.crash}."
        return f"Expected {self.expected}. Came: {self.came}.{crash} {self.hint}".rstrip()


@attrs.frozen(kw_only=True)
class CaseResult:
    id: str
    title: str
    verdict: Verdict
    #: Why the case was skipped.
    reason: str = ""
    finding: Finding | None = None
    transcript: tuple[Moment, ...] = ()
    seconds: float = 0
    #: The id of the failed case whose fault stopped this one.
    cause: str = ""
    #: The exercise does not demand this case.
    advice: bool = False
    #: The checker chose to skip it.
    excused: bool = False
    weight: float = 1

    @property
    def worth(self) -> float:
        """The weight that counts towards the score."""
        return 0 if self.excused else self.weight

    @property
    def earned(self) -> float:
        kept = self.verdict == "pass" or (self.verdict == "warn" and not self.advice)
        return self.worth if kept else 0

    @property
    def detail(self) -> str:
        return " ".join(str(part) for part in (self.reason, self.finding) if part)


@attrs.frozen(kw_only=True)
class Report:
    protocol: str
    #: The command, the address, or a student's name.
    subject: str
    cases: tuple[CaseResult, ...]
    #: Why the program could not be started, and its last words. No case is then tried.
    not_started: str = ""
    #: Whether it was the build that failed.
    not_built: bool = False
    #: What the checker found out about building and driving the program.
    notes: tuple[str, ...] = ()
    #: Why it has no score, if that needs the teacher.
    doubt: str = ""
    #: Keys of a class file that may settle that, each with a value to start from.
    settings: tuple[tuple[str, str], ...] = ()
    #: The teacher's own mark, in place of a check.
    given_score: float | None = None
    #: How the program was started: one recipe, or one for each role.
    recipes: tuple[Recipe, ...] = ()
    #: The roles in which a p2p program said anything.
    roles: tuple[Role, ...] = ()

    def in_doubt(self, why: str) -> "Report":
        """The same report with no score. A program that never ran has then failed no case."""
        cases = self.cases
        if self.not_started:
            cases = tuple(attrs.evolve(c, verdict="skip", cause="", excused=True) for c in cases)
        return attrs.evolve(self, doubt=why, cases=cases)

    def weighted(self, weights: Mapping[str, float]) -> "Report":
        """The same report with other weights for the cases of these ids."""
        cases = (attrs.evolve(c, weight=weights.get(c.id, c.weight)) for c in self.cases)
        return attrs.evolve(self, cases=tuple(cases))

    def points(self, weight: float) -> float:
        """How many of the 100 points that much weight stands for."""
        return weight and 100 * weight / math.fsum(case.worth for case in self.cases)

    @property
    def score(self) -> float | None:
        """From 0 to 100, to one decimal. None if in `doubt`, or if nothing of weight was judged."""
        if self.given_score is not None:
            return self.given_score
        if self.doubt or not any(case.worth for case in self.cases):
            return None
        score = round(self.points(math.fsum(case.earned for case in self.cases)), 1)
        return float(score if all(c.earned == c.worth for c in self.cases) else min(score, 99.9))

    @property
    def score_text(self) -> str:
        return "none" if self.score is None else f"{self.score:g}"

    def skips_by_cause(self) -> dict[str, list[CaseResult]]:
        """The skipped cases, under the id of the case that stopped them or else their reason."""
        groups: dict[str, list[CaseResult]] = {}
        for case in self.cases:
            if case.verdict == "skip":
                groups.setdefault(case.cause or case.detail, []).append(case)
        return groups

    def count(self, verdict: Verdict) -> int:
        return Counter(case.verdict for case in self.cases)[verdict]

    @property
    def failed(self) -> bool:
        return bool(self.not_started or self.doubt or self.count("fail"))

    @property
    def summary(self) -> str:
        if self.given_score is not None:
            return "marked by the teacher"
        if self.not_started:
            return f"could not be {'built' if self.not_built else 'started'}"
        words = ("passed", "warned", "failed", "skipped")
        return ", ".join(f"{self.count(v)} {word}" for v, word in zip(VERDICTS, words, strict=True))


@attrs.frozen(kw_only=True)
class Duel:
    """One refereed game between two p2p programs."""

    server: str
    client: str
    #: None for a game that nobody finished.
    winner: str | None
    #: Who lost by breaking a rule.
    culprit: str | None = None
    false_answer: bool = False
    detail: str
    transcript: tuple[Moment, ...] = ()


@attrs.frozen
class Record:
    """One program's duels, counted."""

    #: Games played to the end.
    wins: int
    wins_by_forfeit: int
    losses: int
    false_answers: int


@attrs.frozen
class ClassReport:
    #: One for each student, all with the same cases.
    reports: tuple[Report, ...]
    duels: tuple[Duel, ...] = ()

    @property
    def failed(self) -> bool:
        return any(report.failed for report in self.reports) or any(d.culprit for d in self.duels)

    def record(self, name: str) -> Record:
        played = [duel for duel in self.duels if name in (duel.server, duel.client)]
        return Record(
            wins=sum(duel.winner == name and not duel.culprit for duel in played),
            wins_by_forfeit=sum(duel.winner == name and bool(duel.culprit) for duel in played),
            losses=sum(duel.winner not in (name, None) for duel in played),
            false_answers=sum(duel.culprit == name and duel.false_answer for duel in played),
        )
