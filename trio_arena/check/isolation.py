"""Carrying out an order: here, or for sandboxed programs in a network of its own.

A sandboxed program must reach the checker and nothing else. So the checker moves in with it: this
module is run again as a process whose only network is a private loopback. That process reads its
order from stdin, and writes a line for each result and an empty one for each finished case.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import attrs
import trio

from trio_arena.check import runner
from trio_arena.check.launch import scratch_folder
from trio_arena.check.orders import CheckOrder, DuelOrder, decode, encode
from trio_arena.check.p2p.duel import play_duels
from trio_arena.check.results import Duel, Report
from trio_arena.check.suites import SUITES
from trio_arena.failures import HostFault
from trio_arena.programs.commands import python_module
from trio_arena.programs.faults import NoSandbox
from trio_arena.programs.process import open_program
from trio_arena.programs.sandbox import check_sandbox, in_private_network, no_sandbox
from trio_arena.programs.working_copies import last_changes

_NO_SANDBOX = 3


class CheckFailed(HostFault):
    """The checker's own process in the private network ended before its work was done."""


async def check(order: CheckOrder, on_case: Callable[[], object]) -> Report:
    """Judge a program that is ready to run. Raises `CheckFailed` and `NoSandbox`."""
    if not order.subject.sandbox:
        return await _check_unconfined(order, on_case)
    lines: list[bytes] = []
    await _run_apart("check", order, lambda line: lines.append(line) if line else on_case())
    return decode(lines[0], Report)


async def check_nested_sandbox() -> None:
    """Try the very sandbox that checked programs get, or raise `NoSandbox` with the cure."""
    await _run_apart("probe", None, lambda line: None)


async def duel(order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
    """Play the games, and hand over each as it ends."""
    if any(subject.sandbox for subject in order.subjects.values()):
        await _run_apart("duel", order, lambda line: on_duel(decode(line, Duel)))
    else:
        await _duel_here(order, on_duel)


async def _check_unconfined(order: CheckOrder, on_case: Callable[[], object]) -> Report:
    """Where all starts share one folder, a program that writes there may trip over itself."""
    subject = order.subject
    if subject.running_at or all(subject.place_as(role).is_small for role in subject.roles):
        return await _check_here(order, on_case)
    changes = partial(trio.to_thread.run_sync, last_changes, subject.directory or Path())
    before, report = await changes(), await _check_here(order, on_case)
    if not (report.failed or report.count("warn")) or await changes() == before:
        return report
    alone = attrs.evolve(order, subject=attrs.evolve(subject, alone=True))
    report = await _check_here(alone, on_case)
    note = "Files changed in its folder, so it was checked again, one start at a time."
    return attrs.evolve(report, notes=(*report.notes, note))


async def _check_here(order: CheckOrder, on_case: Callable[[], object]) -> Report:
    suite, jobs = SUITES[order.protocol], trio.CapacityLimiter(order.jobs)
    cases = suite.select(order.cases)
    return await runner.check(
        suite, order.subject, name=order.name, cases=cases, jobs=jobs, on_result=on_case
    )


async def _duel_here(order: DuelOrder, on_duel: Callable[[Duel], object]) -> None:
    jobs = trio.CapacityLimiter(order.jobs)
    await play_duels(order.subjects, order.pairings, seed=order.seed, jobs=jobs, on_duel=on_duel)


async def _run_apart(kind: str, order: object, on_line: Callable[[bytes], object]) -> None:
    command = in_private_network(python_module(__name__, kind))
    # The process may be killed at any moment, so its files go where we can remove them.
    with scratch_folder() as scratch:
        async with open_program(command, env={**os.environ, "TMPDIR": str(scratch)}) as program:
            stdin, stdout, unfinished = program.process.stdin, program.process.stdout, b""
            assert stdin is not None
            assert stdout is not None
            with suppress(trio.BrokenResourceError):  # its exit code tells why
                await stdin.send_all(encode(order))
            await stdin.aclose()
            async for data in stdout:
                *lines, unfinished = (unfinished + data).split(b"\n")
                for line in lines:
                    on_line(line)
            if code := await program.wait():
                said = " ".join(program.log.tail(1))
                if code == _NO_SANDBOX:
                    raise NoSandbox(unfinished.decode())
                if kind == "probe":
                    raise no_sandbox(said)
                raise CheckFailed(f"the checker in the sandbox {program.describe_exit()}: {said}")


def _write(line: bytes) -> None:
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


async def _carry_out(kind: str, order: bytes) -> None:
    await check_sandbox()
    if kind == "check":
        report = await _check_here(decode(order, CheckOrder), lambda: _write(b""))
        if report.failed:
            await check_sandbox()  # or the program would be blamed if it has stopped working
        _write(encode(report))
    elif kind == "duel":
        held: list[Duel] = []  # until the sandbox is known to have worked all along
        await _duel_here(
            decode(order, DuelOrder),
            lambda each: held.append(each) if each.culprit else _write(encode(each)),
        )
        await check_sandbox()
        for duel in held:
            _write(encode(duel))


def _main(kind: str) -> None:
    try:
        trio.run(_carry_out, kind, sys.stdin.buffer.read())
    except NoSandbox as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_NO_SANDBOX)
    except HostFault as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(sys.argv[1])
