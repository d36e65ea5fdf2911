"""Checking one submission, from its files to its report.

A hand-in may hold several programs, and its author is not there to ask. So each likely one is
checked, and the best result stands. If none works, the mark is 0 only for a fault that we have
confirmed ourselves. Otherwise there is no score, and the report says what the teacher must settle.

`check_submission` takes plain data and gives plain data, and keeps nothing but a build. So it can
run anywhere, and a class run only decides which orders to place.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

import attrs
import trio

from trio_arena.check import isolation
from trio_arena.check.hand_in import HandIn, names_a_program, network_program, open_hand_in
from trio_arena.check.orders import CheckOrder, DuelOrder
from trio_arena.check.results import Duel, Report
from trio_arena.check.runner import unchecked
from trio_arena.check.subject import Subject
from trio_arena.check.suites import SUITES
from trio_arena.programs.candidates import Candidate
from trio_arena.programs.commands import join_command
from trio_arena.programs.faults import BadFolder, BuildFailed, MissingRuntime
from trio_arena.programs.needs import Needs
from trio_arena.programs.recipes import Recipe
from trio_arena.text import printable

_MOST_TRIED = 8
# A program for another exercise may pass a case or two by chance, but not this much.
_CONVINCING = 50
_FETCHING_TOOLS = ("mvn", "mvnw", "gradle", "gradlew", "npm", "pip", "cargo")
_NEVER_STARTED = "it did not start in any usual way, so it may want other arguments or typed input"

_in_thread = trio.to_thread.run_sync


async def check_submission(
    order: CheckOrder, on_case: Callable[[], object] = lambda: None
) -> Report:
    """Find the program, build it if it needs that, and judge it.

    Args:
        order: The protocol, the folder with its settings, and the cases.
        on_case: Is called as each case ends.

    Raises:
        HostFault: This machine cannot check anything just now, as for want of the sandbox.
    """
    purpose = network_program(SUITES[order.protocol].words)
    try:
        async with open_hand_in(order.subject, purpose) as hand_in:
            return await _Search(order, hand_in, on_case).run()
    except BadFolder as error:
        return not_found(order, error)


def not_found(order: CheckOrder, error: BadFolder) -> Report:
    """The report on a hand-in in which no program was found."""
    cause = str(error).removeprefix(f"{order.subject.directory}: ")
    return attrs.evolve(unscored(order, cause), settings=(("directory", "FOLDER"),))


def unscored(order: CheckOrder, why: str) -> Report:
    """The report on a program that was never tried, and so has no score."""
    cases = SUITES[order.protocol].select(order.cases)
    return unchecked(order.protocol, order.name, cases, why).in_doubt(why)


async def duel_submissions(order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
    """Build the programs that need it, play the games, and hand over each as it ends."""
    subjects, purpose = {}, network_program(SUITES["p2p"].words)
    for name, subject in order.subjects.items():
        with suppress(BuildFailed, BadFolder):  # it has changed since its check
            async with open_hand_in(subject, purpose) as hand_in:
                ready = [(await hand_in.make_ready(each))[0] for each in order.recipes[name]]
            subjects[name] = ready[0].with_client(ready[1]) if ready[1:] else ready[0]
    await isolation.duel(attrs.evolve(order, subjects=subjects), on_duel)


@attrs.frozen
class _Attempt:
    """How one candidate fared."""

    candidate: Candidate
    report: Report
    #: None if it was not built.
    ready: Subject | None = None
    main: str = ""
    #: What it seems to need that this machine lacks.
    lack: str = ""
    #: Any other reason why its failure to build or start may not be its own fault.
    doubt: str = ""

    @property
    def score(self) -> float:
        return -1 if self.report.not_started else self.report.score or 0


class _Search:
    def __init__(self, order: CheckOrder, hand_in: HandIn, on_case: Callable[[], object]) -> None:
        self._order, self._subject = order, order.subject
        self._hand_in, self._on_case = hand_in, on_case
        self._cases = SUITES[order.protocol].select(order.cases)
        self._tried: list[_Attempt] = []

    async def run(self) -> Report:
        candidates = await _in_thread(self._hand_in.candidates)
        if len(candidates) == 1 and not candidates[0].is_likely:
            is_all = not await _in_thread(self._hand_in.has_unread_work)
            candidates = [attrs.evolve(candidates[0], is_likely=is_all)]
        for candidate in candidates[:_MOST_TRIED]:
            best = self._best()
            if best and (best.score == 100 or not candidate.is_likely):
                break
            if attempt := await self._try(candidate):
                self._tried.append(attempt)
        if (best := self._best()) is None:
            return self._failure(candidates)
        report = await self._as_two_programs(best) or self._told_of(best)
        if report.score != 100 and (doubt := self._better_one_possible(report, candidates)):
            return self._in_doubt(report, *doubt)
        return report

    def _best(self) -> _Attempt | None:
        least = {True: 0, False: _CONVINCING}
        working = [each for each in self._tried if each.score >= least[each.candidate.is_likely]]
        return max(working, key=lambda each: each.score, default=None)

    async def _try(self, candidate: Candidate) -> _Attempt | None:
        """None for a candidate that turns out to be one that has been tried."""
        order = self._order
        try:
            ready, main = await self._hand_in.make_ready(candidate.recipe)
        except (BuildFailed, BadFolder, MissingRuntime) as error:
            report = unchecked(order.protocol, order.name, self._cases, str(error), not_built=True)
            return await self._excused(
                _Attempt(candidate, report, main=candidate.recipe.main), error
            )
        if any(each.ready == ready for each in self._tried):
            return None
        attempt = _Attempt(candidate, await self._check(ready), ready, main)
        return await self._excused(attempt) if attempt.report.not_started else attempt

    async def _check(self, ready: Subject) -> Report:
        return await isolation.check(attrs.evolve(self._order, subject=ready), self._on_case)

    async def _excused(self, attempt: _Attempt, error: Exception | None = None) -> _Attempt:
        """A failed attempt, with whatever may excuse it. `error` is why it was not built."""
        if isinstance(error, MissingRuntime):
            return attrs.evolve(attempt, lack=str(error))
        if isinstance(error, BadFolder):
            return attrs.evolve(attempt, doubt=str(error))
        if self._subject.running_at or not attempt.candidate.is_likely:
            return attempt
        source = await _in_thread(self._hand_in.source, attempt.candidate.recipe)
        if attempt.ready and attempt.ready.copy:  # in which `mend` has undone what an editor did
            source = source.moved_to(attempt.ready.copy)
        needs = await _in_thread(lambda: Needs(source, sandbox=self._subject.sandbox))
        if lack := await needs.shortfall() or await needs.suspicion():
            return attrs.evolve(attempt, lack=lack)
        if isinstance(error, BuildFailed):
            doubt = self._doubt_of_build(error, source.recipe)
            if not doubt and await needs.fails_only_to_link():
                doubt = "its source compiles and its build fails, so it may need a flag such as -lz"
            return attrs.evolve(attempt, doubt=doubt)
        assert attempt.ready is not None
        if not self._subject.has_command:
            return attrs.evolve(
                attempt, doubt="" if await needs.has_bad_syntax() else _NEVER_STARTED
            )
        if self._subject.files == ():
            return attrs.evolve(attempt, doubt="it has no `directory`, so it may lack some files")
        is_there = await _in_thread(names_a_program, attempt.ready)
        return attrs.evolve(
            attempt, doubt="" if is_there else "its command names none of its files"
        )

    def _doubt_of_build(self, error: BuildFailed, recipe: Recipe) -> str:
        build = recipe.build or ()
        words = build.split() if isinstance(build, str) else build
        if not error.by_itself:
            return error.reason
        if tools := [word for word in words if word.removeprefix("./") in _FETCHING_TOOLS]:
            return f"{tools[0]} failed, which it also does for want of a library or a plugin"
        return "it has no `directory` to be built in" if self._subject.files == () else ""

    async def _as_two_programs(self, best: _Attempt) -> Report | None:
        """The report with one candidate as the server and another as the client, if better."""
        if best.score == 100 or len(best.report.roles) != 1 or len(self._subject.roles) == 1:
            return None
        server, client = (
            next((each for each in self._tried if each.report.roles == (role,)), None)
            for role in self._subject.roles
        )
        if not (server and server.ready and client and client.ready):
            return None
        report = await self._check(server.ready.with_client(client.ready))
        if report.not_started or (report.score or 0) < best.score:
            return None
        note = printable(
            f"Its server starts in `{server.main}`, and its client in `{client.main}`."
        )
        recipes = server.candidate.recipe, client.candidate.recipe
        return attrs.evolve(report, notes=(note, *report.notes), recipes=recipes)

    def _told_of(self, attempt: _Attempt) -> Report:
        """Its report, which says where it starts and what else was tried."""
        recipe = attempt.candidate.recipe
        notes = [f"It starts in `{attempt.main}`."] if attempt.main else []
        if not attempt.main and recipe.folder != ".":
            notes.append(f"It runs in `{recipe.folder}`.")
        if others := [f"`{e.main}`" for e in self._tried if e.main and e.main != attempt.main]:
            notes.append(f"Also tried, and no better: {', '.join(others)}.")
        notes = [*map(printable, notes), *attempt.report.notes]
        return attrs.evolve(attempt.report, notes=tuple(notes), recipes=(recipe,))

    def _better_one_possible(
        self, report: Report, candidates: Sequence[Candidate]
    ) -> tuple[str, Recipe] | None:
        """Why a program that got no fair trial may be the real one, and its recipe."""
        for each in self._tried:
            is_rival = self._order.protocol == "p2p" or not each.candidate.is_client
            cause = each.lack or (each.doubt if (report.score or 0) < _CONVINCING else "")
            if cause and is_rival and each.candidate.is_likely and each.main:
                return f"{each.main} may be its real program, and {cause}", each.candidate.recipe
        if untried := [each for each in candidates[_MOST_TRIED:] if each.is_likely]:
            return f"it has more than {_MOST_TRIED} programs that may be meant", untried[0].recipe
        return None

    def _failure(self, candidates: Sequence[Candidate]) -> Report:
        """The report when no candidate has worked."""
        likely = [each for each in self._tried if each.candidate.is_likely]
        shown = max(likely or self._tried, key=lambda each: (bool(each.lack), bool(each.doubt)))
        doubt = shown.lack or shown.doubt
        if not likely:
            doubt = "none of its programs speaks the protocol"
        elif not doubt and (other := self._better_one_possible(shown.report, candidates)):
            doubt = other[0]
        report = self._told_of(shown)
        return self._in_doubt(report, doubt, shown.candidate.recipe) if doubt else report

    def _in_doubt(self, report: Report, doubt: str, recipe: Recipe) -> Report:
        """`report` without a score, and with the settings that would settle it."""
        subject, lines = self._subject, list[tuple[str, str]]()
        if subject.files is not None:
            lines.append(("directory", "FOLDER"))
        elif recipe.main:
            lines.append(("main", recipe.main))
        if build := recipe.build:
            lines.append(("build", build if isinstance(build, str) else join_command(build)))
        started = subject if subject.has_command else attrs.evolve(subject, command=recipe.run)
        if started.command:
            is_p2p = self._order.protocol == "p2p"
            words = started.command_as("server") if is_p2p else started.command_with_port
            lines.append(("command", join_command(words)))
        return attrs.evolve(report.in_doubt(printable(doubt)), settings=tuple(lines))
