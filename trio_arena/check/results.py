"""What a check found, in the one form that every report is made from."""

from collections import Counter
from typing import Literal

import attrs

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

    def __str__(self) -> str:
        return f"Expected {self.expected}. Came: {self.came}."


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

    @property
    def detail(self) -> str:
        return " ".join(str(part) for part in (self.reason, self.finding) if part)


@attrs.frozen(kw_only=True)
class Report:
    protocol: str
    #: The command, the address, or a student's name.
    subject: str
    cases: tuple[CaseResult, ...]
    #: Why the program could not be started, and its last words. Every case is then skipped.
    not_started: str = ""

    def count(self, verdict: Verdict) -> int:
        return Counter(case.verdict for case in self.cases)[verdict]

    @property
    def failed(self) -> bool:
        return bool(self.not_started or self.count("fail"))

    @property
    def summary(self) -> str:
        if self.not_started:
            return "could not be started"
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

    wins: int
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
            wins=sum(duel.winner == name for duel in played),
            losses=sum(duel.winner not in (name, None) for duel in played),
            false_answers=sum(duel.culprit == name and duel.false_answer for duel in played),
        )
