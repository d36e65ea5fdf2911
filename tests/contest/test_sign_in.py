"""Links, tokens and sessions, nicknames, and what only staff may do."""

import json

import pytest
import trio

from tests.contest.hosting import add_members, needs_sandbox, open_host, write_contest
from tests.programs.samples import write
from trio_arena.contest.client import submit
from trio_arena.contest.enrolment import change_teams, reset_members
from trio_arena.contest.erasure import erase_members
from trio_arena.web import members

pytestmark = needs_sandbox

VERSION = "/api/contests/term/versions/1"


@pytest.fixture(autouse=True)
def brief_delay(monkeypatch):
    monkeypatch.setattr(members, "WRONG_TOKEN_SECONDS", 0.02)


@pytest.fixture
async def host(tmp_path):
    path = write_contest(tmp_path, '[bots]\nhouse = "random"')
    async with open_host(path, names=("ann", "bob", "cy", "ta")) as opened:
        yield opened


async def sign_in(host, secret, action="sign-in"):
    cookie = (await host.ask(f"/actions/{action}", secret, b"")).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    return cookie.partition(";")[0]


async def name_by(host, cookie):
    return (await host.ask("/api/session", Cookie=f"other=1; {cookie}")).json["name"]


async def test_a_link_signs_in_once_and_is_no_token(host):
    for _ in range(2):  # as a mail scanner may, before the student does
        assert await host.get("/api/link", "link of ann") == {"name": "ann"}
    assert (await host.ask("/api/me", "link of ann")).status == 401
    assert (await host.ask("/actions/use-link", "ann", b"")).status == 401
    assert await name_by(host, await sign_in(host, "link of ann", "use-link")) == "ann"
    again = await host.ask("/actions/use-link", "link of ann", b"")
    assert (again.status, again.headers["set-cookie"]) == (401, None)
    assert await name_by(host, await sign_in(host, "ann")) == "ann"


async def test_signing_out_ends_a_link_that_was_opened_and_never_used(host):
    await host.ask("/actions/sign-out", None, b"", Cookie=await sign_in(host, "ann"))
    assert (await host.ask("/actions/use-link", "link of ann", b"")).status == 401


async def test_a_session_ends_with_a_reset_or_a_sign_out(host, tmp_path):
    laptop, phone, bobs = [await sign_in(host, token) for token in ("ann", "ann", "bob")]
    actions = "sign-in sign-out use-link new-token nickname contests/term/versions"
    for path in (*actions.split(), "contests/term/versions/1/play"):
        foreign = {"Cookie": laptop, "Origin": "http://other.example"}
        assert (await host.ask(f"/actions/{path}", None, b"pass", **foreign)).status == 403
    await host.ask("/actions/sign-out", None, b"", Cookie=phone)
    assert [await name_by(host, each) for each in (laptop, phone)] == ["ann", None]
    (new,) = (await reset_members(host.context.store, (await host.members.all())[:1])).values()
    assert [await name_by(host, each) for each in (laptop, bobs)] == [None, "bob"]
    assert [(await host.ask("/api/me", each)).status for each in ("ann", new.token)] == [401, 200]
    stored = b"".join(file.read_bytes() for file in (tmp_path / "data").glob("arena*"))
    assert not any(each.encode() in stored for each in (bobs.partition("=")[2], *new))


async def test_a_new_token_ends_all_but_the_session_that_drew_it(host):
    laptop, phone = [await sign_in(host, "ann") for _ in range(2)]
    token = (await host.ask("/actions/new-token", None, b"", Cookie=laptop)).json["token"]
    assert [await name_by(host, each) for each in (laptop, phone)] == ["ann", None]
    assert [(await host.ask("/api/me", each)).status for each in ("ann", token)] == [401, 200]
    assert (await host.ask("/api/link", "link of ann")).status == 401


async def test_no_browser_stores_what_is_for_a_member(host):
    await host.upload("ann", b"pass")
    paths = ["/api/me", "/api/session", "/api/contests/term/member?name=ann", VERSION]
    for path in (*paths, f"{VERSION}/source", f"{VERSION}/source?file=bot.py"):
        assert "no-store" in (await host.ask(path, "ann")).headers.get_all("cache-control"), path


@pytest.mark.parametrize("path", ["/api/me", "/api/link"])
async def test_wrong_secrets_wait_in_line(host, path):
    began = trio.current_time()
    async with trio.open_nursery() as nursery:
        for number in range(8):
            nursery.start_soon(host.ask, path, f"wrong {number}")
    assert trio.current_time() - began >= 8 * members.WRONG_TOKEN_SECONDS


async def test_a_newcomer_inherits_nothing_from_a_removed_namesake(host):
    await host.upload("ann", b"pass")
    await erase_members(host.context.store, (await host.members.all())[:1])
    await add_members(host.context.store, ["ann"])
    assert (await host.ask(VERSION, "ann")).status == 404


async def test_a_team_shares_its_versions_and_has_a_nickname_of_its_own(host):
    await change_teams(host.context.store, (await host.members.all())[:2], "Berg and Cole")
    team = (await host.upload("ann", b"pass")).json["entry"]
    assert [(await host.ask(VERSION, name)).status for name in ("bob", "cy")] == [200, 404]
    page = "/api/contests/term/member?name="
    own = await host.get(f"{page}bob", "bob")
    assert (own["name"], own["members"], len(own["versions"])) == (team, ["ann", "bob"], 1)
    assert "Berg" not in json.dumps(own)
    assert "bob" not in json.dumps(await host.get(page + team, "cy"))
    assert (await host.ask(f"{page}bob", "cy")).status == 404

    async def rename(query):
        return (await host.ask(f"/actions/nickname?{query}", "bob", b"")).status

    assert [await rename(each) for each in ("name=Pair&contest=term", "name=B0b")] == [200, 200]
    assert (await host.get(f"{page}B0b", "bob"))["name"] == "Pair"
    refused = ["name=ANN", "name=pair", "name=h0use", "name=", "name=x+(bot)", "name=(removed+9)"]
    assert [await rename(each) for each in refused] == [409] * 3 + [400] * 3
    assert (host.context.admit_name("bobby"), host.context.members.owner_of(team)) == (
        "bobby",
        None,
    )
    assert host.context.members.owner_of("PAIR") is not None


async def test_only_staff_act_for_another_and_no_deadline_stops_them(host):
    await host.running.hand_ins.close()
    statuses = [
        (await host.upload(sender, b"pass", f"bot.py&for={name}")).status
        for sender, name in (
            ("bob", "ann"),
            ("ann", "ann"),
            ("ta", ""),
            ("ta", "eve"),
            ("ta", "ann"),
        )
    ]
    assert statuses == [403, 403, 403, 404, 201]
    assert (await host.get(VERSION, "ann"))["by_staff"]
    for path in (f"{VERSION}?for=ann", f"{VERSION}/source?for=ann"):
        assert [(await host.ask(path, name)).status for name in ("ta", "bob")] == [200, 403]


async def test_submit_does_not_pass_over_a_contest_that_an_extension_keeps_open(tmp_path):
    def hand_in(name):
        return submit(bot, f"127.0.0.1:{host.port}", name, None, lambda step: None)["log"]

    bot = write(tmp_path, {"empty.py": ""}) / "empty.py"
    late = write_contest(tmp_path, "closes = 2020-01-31", name="late")
    async with open_host(late, write_contest(tmp_path)) as host:
        submissions, (ann, _) = host.running.contest.submissions, await host.members.all()
        await submissions.extend(await submissions.entry_of(ann), 10**11)
        assert "say which contest" in await trio.to_thread.run_sync(hand_in, "ann")
        assert "it is empty" in await trio.to_thread.run_sync(hand_in, "bob")
        assert "only for a browser" in await trio.to_thread.run_sync(hand_in, "x#link=5bd5")
