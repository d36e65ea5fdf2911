"""Handing in over HTTP: what is taken, what is refused, and who may see it."""

import json
import time
import tracemalloc
from random import Random

import trio
from click.testing import CliRunner

from tests.contest.hosting import needs_sandbox, open_host, write_contest, zipped
from tests.programs.samples import write
from trio_arena.cli import main
from trio_arena.net.limits import MIB

pytestmark = needs_sandbox

BOT = {"bot.py": "pass"}
VERSION = "/api/contests/term/versions/1"


def understated():
    """Its directory says that 40 MiB are 10 bytes."""
    size = (40 * MIB).to_bytes(4, "little")
    return zipped({"bot.py": bytes(40 * MIB)}).replace(size, (10).to_bytes(4, "little"))


async def test_each_refusal_names_its_cause_and_costs_little(tmp_path):
    piece = bytes(MIB // 4)
    refusals = [
        (413, "may have 1 MiB", bytes(MIB + 1)),
        (413, "may have 1 MiB", (piece for _ in range(160))),  # chunked, so of no stated length
        (400, "more than 2 MiB", zipped({**BOT, "zeros": bytes(40 * MIB)})),
        (400, "damaged", understated()),
        (400, "more than 20 files", zipped({**BOT, **{f"{n}": "" for n in range(2000)}})),
        (400, "more than 20 folders", zipped({f"{n}/{'a/' * 38}b": "" for n in range(20)})),
        (400, "leads out of the folder", zipped({**BOT, "../escaped": ""})),
        (400, "leads out of the folder", zipped({**BOT, "a\\..\\..\\escaped": ""})),
        (400, "leads out of the folder", zipped({**BOT, str(tmp_path / "escaped"): ""})),
        (400, "longer than 700 bytes", zipped({**BOT, "/".join(["a" * 200] * 20): ""})),
        (400, "two bots, a/bot.py and b/bot.py", zipped({f"{n}/bot.py": "'turn'" for n in "ab"})),
        (400, "not a zip", b"Rar!"),
        (400, "it is empty", b""),
        (400, "used: it has no Java, Python", zipped({"report.pdf": ""})),
        (400, "used: bot.toml: it is not TOML", zipped({"bot.toml": "run ="})),
    ]
    path = write_contest(tmp_path, "upload-mb = 1\nunpacked-mb = 2\nupload-files = 20")
    async with open_host(path, upload_bytes_per_second=1024 * MIB) as host:
        tracemalloc.start()
        try:
            for status, cause, body in refusals:
                tracemalloc.reset_peak()
                began = time.process_time()
                reply = await host.upload("ann", body, "bot.zip")
                assert (reply.status, cause in reply.json["error"]) == (status, True), reply.json
                assert tracemalloc.get_traced_memory()[1] < 10 * MIB, cause
                assert time.process_time() - began < 10, cause
        finally:
            tracemalloc.stop()
        assert (await host.get("/api/me", "ann"))["versions"] == []
    assert not list(tmp_path.rglob("escaped"))


async def test_too_many_too_much_and_too_late(tmp_path):
    often = write_contest(tmp_path, "uploads-per-hour = 2\nmember-mb = 1")
    late = write_contest(tmp_path, "closes = 2020-01-31T23:59:00+01:00", name="late")
    noise = zipped({**BOT, "noise": Random(1).randbytes(600_000)})
    async with open_host(often, late) as host:
        replies = [await host.upload("ann", b"pass") for _ in range(3)]
        replies += [await host.upload("bob", noise) for _ in range(2)]
        replies.append(await host.upload("bob", b"pass", contest="late"))
        await host.running.hand_ins.close()
        replies.append(await host.upload("bob", b"pass"))
    assert [reply.status for reply in replies] == [201, 201, 429, 201, 413, 403, 403]
    causes = [reply.json["error"] for reply in replies if reply.status != 201]
    wanted = ("try again in 60 min", "member-mb", "closed at 2020-0", "is closed")
    assert all(part in cause for part, cause in zip(wanted, causes, strict=True)), causes


async def test_a_bot_is_the_same_however_it_is_wrapped(tmp_path):
    forms = {
        "bot.py": b"pass",
        "bot%20(1).PY": b"pass",
        "bot.py.txt": b"pass",
        "windows.zip": zipped({"my bot\\bot.py": "pass", "my bot\\desktop.ini": ""}),
        "mac.zip": zipped({"b/bot.py": "pass", "b/.DS_Store": "", "__MACOSX/b/._bot.py": ""}),
        "twice.zip": zipped({"inner.zip": zipped(BOT), "inner.zip:Zone.Identifier": ""}),
    }
    async with open_host(write_contest(tmp_path)) as host:
        made = [(await host.upload("ann", body, name)).json for name, body in forms.items()]
        assert (await host.get("/api/contests/term/versions/5", "ann"))["files"] == ["bot.py"]
    assert [each["number"] for each in made] == [1, 2, 3, 4, 5, 6]
    assert len({each["version"] for each in made}) == 1


async def test_source_is_for_its_owner_alone_and_stays_text(tmp_path):
    async with open_host(write_contest(tmp_path)) as host:
        await host.upload("ann", zipped({**BOT, "x.html": "<script>secret</script>"}))
        own = await host.ask(f"{VERSION}/source?file=x.html", "ann")
        assert own.body == b"<script>secret</script>"
        assert own.headers["content-type"].startswith("text/plain")
        for path in (VERSION, f"{VERSION}/source", f"{VERSION}/source?file=x.html"):
            statuses = [(await host.ask(path, token)).status for token in (None, "eve", "bob")]
            assert statuses == [401, 401, 404]
        page = "/api/contests/term/member?name=ann"
        assert (await host.get(page, "bob"))["versions"] is None
        assert len((await host.get(page, "ann"))["versions"]) == 1


async def test_a_contest_calls_its_game_what_the_other_pages_do(tmp_path):
    async with open_host(write_contest(tmp_path, game="HighestOfThree")) as host:
        title = (await host.get("/api/site"))["games"][0]["title"]
        assert (await host.get("/api/contests/term"))["game_title"] == title


async def test_submit_says_why_a_bot_was_not_handed_in(tmp_path):
    def submit(*arguments, token="ann"):
        flags = ("--to", f"127.0.0.1:{host.port}", "--json")
        given = ["submit", *flags, *map(str, arguments)]
        result = CliRunner().invoke(main, given, env={"TRIO_ARENA_TOKEN": token})
        printed = json.loads(result.stdout)
        assert (result.exit_code, printed["version"], printed["accepted"]) == (1, None, False)
        return printed["log"]

    def try_all():
        assert "--contest: term (term.toml), other" in submit(bot)
        assert "token is wrong" in submit(bot, "--contest", "term", token="eve")
        assert "give your token" in submit(bot, token=None)
        assert "more than 1 files" in submit(bot, "--contest", "other")
        assert "there is no folder" in submit(tmp_path / "nowhere", "--contest", "term")
        assert "more than 1" in submit(bot, "--to", f"127.0.0.1:{host.port}/contests/other")

    bot = write(tmp_path / "bot", {**BOT, "notes": ""})
    other = write_contest(tmp_path, "upload-files = 1", name="other")
    async with open_host(write_contest(tmp_path), other) as host:
        await trio.to_thread.run_sync(try_all)
