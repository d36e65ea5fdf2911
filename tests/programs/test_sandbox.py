"""What a sandboxed bot can do, tried on the test's own files, variables and listeners."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import attrs
import psutil
import pytest

from tests.leftovers import assert_all_end
from tests.processes import PATIENCE, ROOT
from tests.programs.samples import (
    LANGUAGES,
    SANDBOXED,
    build,
    first_move,
    log_of_first_move,
    need,
    open_folder,
    open_text,
    python_bot,
    write,
)
from trio_arena.failures import HostFault
from trio_arena.games.tictactoe.rules import Move
from trio_arena.programs import control_group
from trio_arena.programs.bubblewrap import Sandbox, confine
from trio_arena.programs.faults import BuildFailed, NoSandbox
from trio_arena.programs.process import open_program
from trio_arena.programs.sandbox import check_sandbox, in_private_network
from trio_arena.referee.faults import BotFault, Cause
from trio_arena.referee.game_loading import load_game

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

# Logs what each expression gives, or the name of the error that it raises.
ATTEMPTS = """
import errno, signal, socket, subprocess, threading
from pathlib import Path
def attempt(text):
    try:
        return repr(eval(text))
    except OSError as error:
        return errno.errorcode[error.errno]
    except RuntimeError:
        return "refused"
print(json.dumps([attempt(text) for text in {!r}]), file=sys.stderr)
"""


@pytest.fixture(autouse=True)
def bubblewrap():
    need("bwrap")


def trying(*expressions):
    return python_bot(first=ATTEMPTS.format(expressions))


async def outcomes(folder, *expressions, limits=SANDBOXED):
    opening = open_folder(folder / "entry", {"bot.py": trying(*expressions)}, limits)
    return json.loads(await log_of_first_move(opening))


def running_with(word):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process.pid] * (word in process.cmdline())
    return found


@pytest.mark.parametrize("language", LANGUAGES)
async def test_each_language_builds_and_plays(tmp_path, language):
    program, files = LANGUAGES[language]
    need(program)
    async with open_folder(tmp_path / "entry", files, SANDBOXED) as bot:
        assert await first_move(bot) == Move(1, 1)
        assert bot.log.take() == ()


async def test_what_was_planted_outside_is_out_of_reach(tmp_path, monkeypatch):
    secret = secrets.token_hex()
    monkeypatch.setenv("PLANTED", secret)
    write(tmp_path, {"planted.txt": secret})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tries = (
            f"Path('{tmp_path}/planted.txt').read_text()",
            "os.environ.get('PLANTED')",
            f"socket.create_connection({listener.getsockname()}).close()",
        )
        outside = await outcomes(tmp_path, *tries, limits=SANDBOXED.with_build(sandbox=False))
        from_its_wrapper = "b'PLANTED' in Path('/proc/1/environ').read_bytes()"
        *inside, wrapper = await outcomes(tmp_path, *tries, from_its_wrapper)
    assert outside == [repr(secret), repr(secret), "None"]
    assert inside == ["ENOENT", "None", "ECONNREFUSED"]
    assert wrapper in ("False", "EACCES")


async def test_a_bot_cannot_signal_its_opponent(tmp_path):
    word = secrets.token_hex()
    files = {"bot.py": python_bot(), "bot.toml": f'run = "python3 bot.py {word}"'}
    async with open_folder(tmp_path / "opponent", files, SANDBOXED) as opponent:
        await first_move(opponent)
        pid = running_with(word)[-1]
        assert await outcomes(tmp_path, f"os.kill({pid}, signal.SIGTERM)") == ["ESRCH"]
        assert await first_move(opponent) == Move(1, 1)


async def test_a_bot_writes_only_in_a_bounded_tmp_of_its_own(tmp_path):
    name = secrets.token_hex()
    places = [".", "/", "/dev", "/usr", "/etc", f"{sys.prefix}/lib", f"{ROOT}/trio_arena"]
    *refused, written, shared, filled = await outcomes(
        tmp_path,
        *(f"Path('{place}/{name}').write_text('x')" for place in places),
        f"Path('/tmp/{name}').write_text('x')",
        f"Path('/dev/shm/{name}').read_text()",
        "[Path(f'/tmp/{n}').write_bytes(bytes(2**20)) for n in range(70)]",
    )
    assert set(refused) <= {"EROFS", "EACCES"}
    assert (written, shared, filled) == ("1", "'x'", "ENOSPC")
    assert not Path("/tmp", name).exists()


async def test_a_bot_is_held_to_one_core_and_a_number_of_threads(tmp_path):
    start = "threading.Thread(target=time.sleep, args=[60], daemon=True).start()"
    assert await outcomes(
        tmp_path,
        "os.sched_setaffinity(0, range(8))",
        "len(os.sched_getaffinity(0))",
        "os.memfd_create('unseen')",
        "int(Path('/proc/self/oom_score_adj').read_text())",
        "Path('/proc/self/oom_score_adj').write_text('0')",
        f"[{start} for _ in range(200)]",
        "100 < threading.active_count() <= 128",
        "subprocess.run('true')",
    ) == ["ENOSYS", "1", "ENOSYS", "1000", "EROFS", "refused", "True", "EAGAIN"]


async def test_a_bot_that_passes_its_memory_forfeits_and_leaves_nothing(tmp_path):
    word = secrets.token_hex()
    daemon = f"['setsid', '-f', 'env', '-i', 'sh', '-c', 'sleep 600; :', '{word}']"
    source = python_bot(
        first=f"import subprocess; subprocess.run({daemon})",
        turn="ballast = b'x' * (150 << 20) if message['view']['mark'] == 'O' else 0",
    )
    limits = attrs.evolve(SANDBOXED, memory_mb=100)
    async with open_folder(tmp_path / "entry", {"bot.py": source}, limits) as bot:
        await first_move(bot)
        pids = running_with(word)
        with pytest.raises(BotFault, match="used over 100 MB") as fault:
            await bot.decide(load_game("tictactoe")().view(1))
        assert fault.value.cause is Cause.MEMORY
        assert_all_end(pids)
        assert await first_move(bot) == Move(1, 1)


def test_a_paused_sandbox_ends_when_its_owner_is_killed(tmp_path):
    folder = write(tmp_path / "entry", {"bot.py": python_bot()})
    code = f"""
import trio
from tests.programs.samples import *
async def main():
    async with open_text("dir:{folder}", SANDBOXED) as bot:
        print(await first_move(bot), flush=True)
        await trio.sleep_forever()
trio.run(main)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, cwd=ROOT) as owner:
        owner.stdout.readline()
        pids = [child.pid for child in psutil.Process(owner.pid).children(recursive=True)]
        owner.kill()
    assert_all_end(pids)


@pytest.mark.parametrize(
    ("turn", "memory_mb", "cause"),
    [
        ("table = b'x' * (150 << 20); time.sleep(600)", 100, "used over 100 MB"),
        ("[os.fork() or time.sleep(600) for _ in range(200)]", 1024, "limit on processes"),
        ("open('/tmp/large', 'wb').write(bytes(70 << 20))", 1024, "filled the space"),
    ],
    ids=["memory", "processes", "disk"],
)
def test_a_match_finishes_when_a_bot_passes_a_limit(tmp_path, processes, turn, memory_mb, cause):
    word = secrets.token_hex()
    turn = f"if sum(map(any, message['view']['board'])) > 1: {turn}"
    files = {"bot.py": python_bot(turn=turn), "bot.toml": f'run = "python3 -S bot.py {word}"'}
    flags = ["--sandbox", "--games", 1, "--jobs", 1, "--json", "--move-seconds", PATIENCE]
    flags += ["--memory-mb", memory_mb]
    bot = f"dir:{write(tmp_path / 'entry', files)}"
    done = processes.run("trio_arena", "match", "tictactoe", bot, "best", *flags)
    [forfeit] = json.loads(done.stdout)["forfeit_reasons"][0]
    assert cause in forfeit["reason"]
    assert done.code == 0
    assert running_with(word) == []


def test_a_sandbox_outlives_the_thread_that_started_it():
    def start():
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(confined.command, pass_fds=confined.pass_fds, **options)
        process.stdout.readline()
        return process

    with confine(["sh", "-c", "echo; cat; sleep 0.1"], Path("/"), Sandbox()) as confined:
        with ThreadPoolExecutor(1) as thread:
            process = thread.submit(start).result()
        assert (process.communicate(b"alive")[0], process.returncode) == (b"alive", 0)


async def test_a_script_in_the_home_folder_sees_only_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path, {"diary.txt": "seen", "mine.py": trying("os.listdir()")})
    log = await log_of_first_move(open_text("cmd:python3 mine.py", SANDBOXED, tmp_path))
    assert json.loads(log) == ["['mine.py']"]


async def test_a_class_bot_sees_the_games_file_but_not_its_folder(tmp_path):
    rules = (ROOT / "bots/connect_four.py").read_text()
    write(tmp_path / "rules", {"four.py": rules, "answers.txt": "seen"})
    game = load_game(f"{tmp_path}/rules/four.py:ConnectFour")()
    files = dict(LANGUAGES["class"][1])
    files["mine.py"] += "import os, four; print(os.listdir(os.path.dirname(four.__file__)))"
    async with open_text(f"dir:{write(tmp_path / 'entry', files)}", SANDBOXED, game=game) as bot:
        await bot.start(0, 1)
        assert await bot.decide(game.view(0)) == game.legal_actions(game.view(0))[0]
        assert bot.log.take()[0].text == "['four.py']\n"


async def test_a_build_writes_its_copy_and_nothing_else(tmp_path):
    folder = write(tmp_path / "entry", {"source.txt": "made"})
    write(tmp_path, {"planted.txt": "secret"})
    built = await build(folder, "cp source.txt made.txt", sandbox=True)
    assert (built.source.cwd / "made.txt").read_text() == "made"
    assert os.listdir(folder) == ["source.txt"]
    for command in (f"cat {tmp_path}/planted.txt", f"touch {folder}/made.txt"):
        with pytest.raises(BuildFailed, match="No such file"):
            await build(folder, command, sandbox=True)


async def test_a_build_is_held_to_its_disk(tmp_path):
    with pytest.raises(BuildFailed, match="wrote over 1 MB"):
        await build(
            write(tmp_path / "entry", {"a": ""}), "head -c 2M /dev/zero >b", sandbox=True, disk_mb=1
        )


async def test_a_build_that_nests_folders_without_end_fails_and_leaves_nothing(tmp_path):
    folder, cache = write(tmp_path / "entry", {"b": ""}), tmp_path / "cache"
    with pytest.raises(BuildFailed, match="nested folders over 100 deep"):
        await build(folder, f"mkdir -p {'a/' * 1500}", sandbox=True, cache=cache)
    assert not any(path.is_dir() for path in cache.iterdir())


async def test_a_signal_that_ends_a_sandboxed_program_is_named():
    async with open_program(["sh", "-c", "kill -SEGV $$"], cwd="/", sandbox=Sandbox()) as program:
        assert await program.wait() == -11


async def test_a_private_network_is_shared_with_its_sandboxes_and_nobody_else():
    with pytest.raises(NoSandbox, match="only a private network"):
        async with open_program(["true"], sandbox=Sandbox(shared_loopback=True)):
            pass
    with socket.create_server(("127.0.0.1", 0)) as outer:
        code = f"""
import socket, sys, trio
from trio_arena.programs.process import open_program
from trio_arena.programs.bubblewrap import Sandbox
async def main():
    inner = socket.create_server({outer.getsockname()})
    dial = "import socket; socket.create_connection({outer.getsockname()}).send(b'met')"
    sandbox = Sandbox(shared_loopback=True)
    async with open_program([sys.executable, "-c", dial], cwd="/", sandbox=sandbox) as program:
        assert await program.wait() == 0, program.log.tail()
    print(inner.accept()[0].recv(3), socket.if_nameindex())
trio.run(main)
"""
        command = in_private_network([sys.executable, "-c", code])
        async with open_program(command, log_stdout=True) as program:
            await program.wait()
    assert program.log.tail() == ["b'met' [(1, 'lo')]"]


@pytest.mark.parametrize(
    ("complaint", "cure"),
    [
        (None, "apt install bubblewrap"),
        ("bwrap: Unknown option --disable-userns", "bubblewrap 0.8"),
        ("bwrap: setting up uid map: Permission denied", "allow unprivileged user namespaces"),
    ],
)
async def test_a_machine_that_cannot_make_one_is_told_what_to_do(
    tmp_path, monkeypatch, complaint, cure
):
    if complaint:
        write(tmp_path, {"bwrap": f"#!/bin/sh\necho '{complaint}' >&2; exit 1"})
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoSandbox, match=cure):
        await check_sandbox()


async def test_another_system_is_told_in_one_line(monkeypatch):
    windows = SimpleNamespace(**{**vars(sys), "platform": "win32"})
    monkeypatch.setattr("trio_arena.programs.bubblewrap.sys", windows)
    with pytest.raises(NoSandbox, match=r"^the sandbox needs Linux[^\n]*$"):
        await check_sandbox()


def test_a_control_group_is_made_only_where_memory_is_shared_out(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIO_ARENA_CGROUP", str(tmp_path))
    write(tmp_path, {"cgroup.procs": "", "cgroup.subtree_control": "pids"})
    with control_group.open_control_group(1000) as group:
        assert group is None
    write(tmp_path, {"cgroup.subtree_control": "memory pids"})
    with control_group.open_control_group(1000) as group:
        assert (group.folder / "memory.max").read_text() == "1000"
        assert not group.ran_out_of_memory()
        write(group.folder, {"memory.events": "max 0\noom 0\noom_kill 1\n"})
        assert not group.ran_out_of_memory()  # it was the machine that did
        write(group.folder, {"memory.events": "max 9\noom 1\noom_kill 1\n"})
        assert group.ran_out_of_memory()


def test_all_of_this_holds_for_an_ordinary_user():
    if os.geteuid() != 0:
        pytest.skip("these tests have just run as one")
    # Python may lie under root's home, so the user gets a view in which the way to it is open.
    needed = [Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT)]
    closed = {folder for path in needed for folder in path.parents if not folder.stat().st_mode & 1}
    command = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL"]
    for folder in sorted(closed):
        command += ["--tmpfs", folder]
    for path in needed:
        command += ["--dir", path, "--ro-bind", path, path]
    home = tempfile.mkdtemp()
    os.chown(home, 54321, 54321)
    command += ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups", "--inh-caps=-all"]
    command += [sys.executable, "-m", "pytest", "-q", "-pno:cacheprovider", "-pno:hypothesispytest"]
    command += [f"--basetemp={home}/tests", __file__, "-k", "not match and not machine"]
    env = {"PATH": os.environ["PATH"], "HOME": home}
    try:
        done = subprocess.run(command, env=env, cwd=home, capture_output=True, timeout=2 * PATIENCE)
    finally:
        shutil.rmtree(home)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-6000:]


async def test_a_script_sees_only_itself_and_the_modules_that_it_imports(tmp_path):
    names = ("helper.py", "search/deep.py", "rival.py", "marks.csv", "other/bot.py")
    write(tmp_path, dict.fromkeys(names, "'seen'"))
    write(tmp_path, {"helper.py": "from search import deep"})
    tries = trying(*(f"bool(Path('{name}').read_text())" for name in names))
    write(tmp_path, {"mine.py": f"import helper\n{tries}"})
    log = await log_of_first_move(open_text(f"cmd:{sys.executable} mine.py", SANDBOXED, tmp_path))
    assert json.loads(log) == ["True", "True", "ENOENT", "ENOENT", "ENOENT"]


async def test_a_sandbox_that_is_killed_is_the_hosts_fault_and_its_program_cannot_act_that(
    tmp_path,
):
    async with open_program(["sleep", "600"], cwd="/", sandbox=Sandbox()) as program:
        program.process.kill()
        with pytest.raises(HostFault, match="from outside it"):
            await program.wait()
    async with open_program(["sh", "-c", "kill -9 0"], cwd="/", sandbox=Sandbox()) as program:
        assert await program.wait() == -9


@pytest.mark.parametrize("sandbox", [None, Sandbox()])
async def test_a_program_that_the_kernel_ends_to_make_room_is_not_at_fault(
    sandbox, tmp_path, monkeypatch
):
    monkeypatch.setattr(control_group, "_MACHINE_COUNTS", tmp_path / "vmstat")

    async def ending(last_words, kills):
        write(tmp_path, {"vmstat": "pgfault 12\noom_kill 3\n"})
        async with open_program(["sh", "-c", last_words], cwd="/", sandbox=sandbox) as program:
            write(tmp_path, {"vmstat": f"pgfault 99\noom_kill {3 + kills}\n"})
            return await program.wait()

    assert await ending("kill -9 $$", kills=0) == -9
    assert await ending("exit 1", kills=1) == 1
    with pytest.raises(HostFault, match="this machine ran out of memory"):
        await ending("kill -9 $$", kills=1)
