import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
import trio

from tests.leftovers import assert_all_end, is_running
from tests.processes import PATIENCE, ROOT
from trio_arena.net.limits import MIB
from trio_arena.programs.logs import Log
from trio_arena.programs.process import CannotStart, open_program

WITH_A_CHILD = ["sh", "-c", "sleep 600 & echo $$ $!; wait"]
DAEMON = [
    sys.executable,
    "-c",
    "import os, time; os.fork() and os._exit(0); os.setsid(); "
    "os.write(1, b'%d' % os.getpid()); time.sleep(600)",
]
finds_strays = pytest.mark.skipif(sys.platform != "linux", reason="strays are found in /proc")


async def pids_from(program):
    return list(map(int, (await program.process.stdout.receive_some()).split()))


async def test_leaving_the_block_ends_the_program_and_its_children():
    async with open_program(WITH_A_CHILD) as program:
        pids = await pids_from(program)
        assert all(map(is_running, pids))
        assert os.getpgid(pids[0]) == os.getpgid(pids[1]) != os.getpgid(0)
    assert_all_end(pids)


async def test_cancelling_ends_the_group():
    with trio.CancelScope() as scope:
        async with open_program(WITH_A_CHILD) as program:
            pids = await pids_from(program)
            scope.cancel()
            await trio.sleep_forever()
    assert_all_end(pids)


async def test_an_error_ends_the_group_and_comes_out_as_itself():
    with pytest.raises(KeyError):  # noqa: PT012
        async with open_program(WITH_A_CHILD) as program:
            pids = await pids_from(program)
            raise KeyError
    assert_all_end(pids)


async def test_a_child_that_outlives_the_program_is_ended():
    async with open_program(["sh", "-c", "sleep 600 & echo $!; exit 3"]) as program:
        pids = await pids_from(program)
        assert await program.wait() == 3
        assert program.describe_exit() == "exited with code 3"
    assert_all_end(pids)


async def test_a_program_that_moves_to_its_own_group_is_ended_with_its_children():
    code = f"import os; os.setpgid(0, 0); os.execvp('sh', {WITH_A_CHILD})"
    async with open_program([sys.executable, "-c", code]) as program:
        pids = await pids_from(program)
    assert_all_end(pids)


@finds_strays
async def test_a_child_that_starts_its_own_session_is_ended():
    async with open_program(DAEMON) as program:
        pids = await pids_from(program)
    assert_all_end(pids)


@pytest.mark.parametrize("command", [WITH_A_CHILD, pytest.param(DAEMON, marks=finds_strays)])
def test_everything_ends_when_the_owner_is_killed(command):
    code = f"""
import trio
from trio_arena.programs.process import open_program
async def main():
    async with open_program({command}) as program:
        print((await program.process.stdout.receive_some()).decode(), flush=True)
        await trio.sleep_forever()
trio.run(main)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, cwd=ROOT) as owner:
        pids = list(map(int, owner.stdout.readline().split()))
        owner.kill()
    assert_all_end(pids)


@finds_strays
async def test_a_programs_own_programs_end_even_if_their_guard_is_slow():
    code = f"""
import os, trio
from trio_arena.programs.process import open_program
async def main():
    async with open_program({WITH_A_CHILD}) as program:
        pids = await program.process.stdout.receive_some()
        guard = os.getpgid(program.process.pid)
        os.write(1, b"%d %s" % (guard, pids))
        await trio.sleep_forever()
trio.run(main)
"""
    with ExitStack() as delay:
        async with open_program([sys.executable, "-c", code], cwd=ROOT) as program:
            guard, *pids = await pids_from(program)
            # The guard hears of its owner's end only once this second writer has closed too.
            delay.callback(os.close, os.open(f"/proc/{guard}/fd/0", os.O_WRONLY))
    assert_all_end(pids)


async def test_grace_lets_a_program_tidy_up():
    script = "trap 'exit 7' TERM; echo $$; while :; do sleep 0.05; done"
    async with open_program(["sh", "-c", script], grace_seconds=PATIENCE) as program:
        await pids_from(program)
    assert program.process.returncode == 7


async def test_a_program_that_ignores_its_grace_is_killed():
    script = "trap '' TERM; echo $$; sleep 600"
    async with open_program(["sh", "-c", script], grace_seconds=0.05) as program:
        await pids_from(program)
    assert program.process.returncode == -signal.SIGKILL
    assert program.describe_exit().startswith("was ended by signal 9")


async def test_stderr_is_drained_so_that_the_program_never_blocks():
    script = "yes | head -c 1000000 >&2; echo last >&2"
    async with open_program(["sh", "-c", script]) as program:
        assert await program.wait() == 0
    assert program.log.total == 1_000_005
    assert program.log.tail(2) == ["y", "last"]


async def test_stdout_can_go_to_the_log_too():
    async with open_program(["sh", "-c", "echo out; echo err >&2"], log_stdout=True) as program:
        await program.wait()
    assert program.log.tail() == ["out", "err"]


def test_the_log_is_bounded_and_safe_in_a_terminal():
    log = Log()
    log.add(b"line\n" * 100_000 + b"x" * 1000 + b"\n\x1b[2J\xff\n")
    assert len(log.tail(100_000)) < 4000
    assert log.tail(2) == ["x" * 200 + "…", "\\x1b[2J\\xff"]


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
async def test_memory_counts_the_children_too():
    child = f"{sys.executable} -c 'x = b\"x\" * 50_000_000; print(1, flush=True); input()'"
    async with open_program(["sh", "-c", f"{child}; true"]) as program:
        await pids_from(program)
        program.tree.refresh()
        assert 45 * MIB < program.tree.memory() < 150 * MIB


@pytest.mark.parametrize(
    ("command", "cause"), [(["/no/such/program"], "no such file"), ([], "the command is empty")]
)
async def test_a_command_that_cannot_start_says_why(command, cause):
    with pytest.raises(CannotStart, match=cause):
        async with open_program(command):
            pass
