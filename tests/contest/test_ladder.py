"""A ladder with real games in the sandbox, its logs, and visitors who play its bots."""

import json
from contextlib import asynccontextmanager, suppress

import pytest
import trio
from trio_websocket import ConnectionClosed, open_websocket

from tests.contest.hosting import (
    marked_contest,
    needs_sandbox,
    open_host,
    pool_here,
    python_bot,
    write_contest,
)
from tests.processes import PATIENCE
from trio_arena.cli.league_running import run_on
from trio_arena.cli.machines import Machines
from trio_arena.contest import running
from trio_arena.contest.closing import close_contest
from trio_arena.failures import GameFault, HostFault
from trio_arena.ranking import ladder
from trio_arena.web import members

pytestmark = needs_sandbox


@pytest.fixture(autouse=True)
def short_ladder(monkeypatch):
    monkeypatch.setattr(ladder, "PAIR_GAMES", 4)
    monkeypatch.setattr(running, "_FIRST_RETRY_SECONDS", 0.05)


async def table_at_rest(host, versions):
    def is_done(league):
        report = league["report"]
        shown = {each["name"]: each["version"] for each in report["standings"]}
        return (
            versions.items() <= shown.items() and report["games_played"] == report["games_planned"]
        )

    league = await host.until(f"/api/leagues/{host.running.contest.id}", is_done)
    assert (league["kind"], league["status"]) == ("ladder", "running")
    return league["report"]


def order(report):
    return [each["name"] for each in report["standings"]]


@asynccontextmanager
async def greeting(host, headers=(), **hello):
    opening = open_websocket(
        "127.0.0.1",
        host.port,
        "/ws/custom",
        use_ssl=False,
        extra_headers=list(headers),
        connect_timeout=PATIENCE,
    )
    async with opening as socket:

        async def receive():
            return json.loads(await socket.get_message())

        with suppress(ConnectionClosed):  # a refusal need not wait for the hello
            await socket.send_message(json.dumps({"type": "hello", **hello}))
        yield socket, receive


async def first_answer(host, headers=(), **hello):
    async with greeting(host, headers, **hello) as (_, receive):
        return await receive()


async def test_versions_climb_and_each_member_reads_their_own_log(tmp_path):
    path = write_contest(tmp_path, "visitor-bots = 1")
    async with open_host(path, open_pool=pool_here, names=("ann", "bob", "cy", "ta")) as host:
        contest = host.running.contest.id
        strong = await host.hand_in("ann", python_bot(9))
        bobs = await host.hand_in("bob", python_bot(5))
        before = await table_at_rest(host, {"bob": bobs["version"]})
        assert order(before) == ["ann", "bob"]

        # It lasts two games, as its trial asks, and then spills a secret where an answer is due.
        spill = "n = globals().get('n', 0) + 1; n > 2 and print('my secret', flush=True)"
        weak = await host.hand_in("ann", python_bot(1, spill))
        report = await table_at_rest(host, {"ann": weak["version"]})
        assert order(report) == ["bob", "ann"]
        member = await host.get("/api/contests/term/member?name=ann")
        games = report["games_played"] - before["games_played"]
        assert member["opponents"] == [{"name": "bob", "wins": 0, "draws": 0, "losses": games}]
        # Bob keeps his losses to Ann's first version, which is rated on the scale of her second.
        assert (report["standings"][0]["losses"], report["standings"][0]["wins"]) == (4, games)
        second, first = member["rated"]
        assert (first["version"], first["games"], second["games"]) == (strong["version"], 4, games)
        assert first["rating"] > report["standings"][0]["rating"] > second["rating"]
        assert {each["version"] for each in member["ratings"]} == {
            weak["version"],
            strong["version"],
        }

        (game, *_) = (await host.get(f"/api/games?league={contest}&result=forfeit"))["games"]
        assert "secret" not in json.dumps(await host.get(f"/api/games/{game['id']}"))
        log = f"/api/games/{game['id']}/log"
        ((own,), (other,)) = [(await host.get(log, name))["logs"] for name in ("ann", "bob")]
        assert own["seat"] == game["players"].index("ann") == own["parts"][-1]["move"] - 1
        assert "my secret" in own["parts"][-1]["text"]
        assert "secret" not in json.dumps(other)
        assert [each["move"] for each in own["charged"]] == [own["seat"] + 1]
        assert (await host.get(log, "ta"))["logs"] == sorted([own, other], key=lambda e: e["seat"])
        assert [(await host.ask(log, token)).status for token in ("cy", None)] == [403, 401]

        back = await host.ask("/actions/contests/term/versions/1/play", "ann", b"")
        assert back.json["in_play"]
        again = await table_at_rest(host, {"ann": strong["version"]})
        assert (order(again), again["games_played"]) == (["ann", "bob"], report["games_played"])

        hello = {"name": "eve", "contest": contest, "opponent": "ann"}
        async with greeting(host, **hello) as (socket, receive):
            assert (await receive())["players"] == ["eve", "ann (bot)"]
            assert "all playing" in (await first_answer(host, **hello))["message"]
            assert (await receive())["type"] == "turn"
            await socket.send_message('{"number": 8}')
            assert (await receive())["scores"] == [8, 9]
        assert "nobody" in (await first_answer(host, **{**hello, "opponent": "cy"}))["message"]


async def test_a_game_that_fails_for_one_pair_spares_the_ladder_and_stops_the_finals(
    tmp_path, caplog
):
    path = write_contest(tmp_path, game="FailingOnATie")
    async with open_host(path, open_pool=pool_here, names=("ann", "bob", "cy")) as host:
        for name, number in (("ann", 5), ("bob", 5), ("cy", 9)):
            last = await host.hand_in(name, python_bot(number))
        report = await table_at_rest(host, {"cy": last["version"]})
        assert order(report)[0] == "cy"
        assert all(each["losses"] and not each["draws"] for each in report["standings"][1:])
        (told,) = [line for line in caplog.messages if "a tie" in line]
        assert "between ann and bob: KeyError: 'a tie' (highest.py, line" in told
        assert "a tie" not in json.dumps(
            await host.get(f"/api/games?league={host.running.contest.id}")
        )

        with pytest.raises(GameFault, match=r"KeyError: 'a tie' .*between ann and bob"):
            await close_contest(host.running.contest, run_on(Machines()))


async def test_a_new_version_plays_the_marked_baselines_first_and_only_its_owner_hears(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(ladder, "PAIR_GAMES", 0)  # so that the ladder itself chooses no game
    path, page = marked_contest(tmp_path, "games-per-baseline = 11"), "/api/contests/term/member"
    async with open_host(path, open_pool=pool_here, names=("ann", "bob", "ta")) as host:
        first = await host.hand_in("ann", python_bot(9))
        assert (await table_at_rest(host, {"ann": first["version"]}))["games_played"] == 24
        second = await host.hand_in("ann", python_bot(15))
        report = await table_at_rest(host, {"ann": second["version"]})
        assert report["standings"][-1] | {"name": "easy", "rating": 1500} == report["standings"][-1]

        async def verdicts(query, token="ann"):
            lines = (await host.get(f"{page}?name=ann{query}", token)).get("baselines", ())
            return [(each["name"], each["games"], each["score"], each["verdict"]) for each in lines]

        assert await verdicts("") == [
            ("easy", 12, 1, "beaten"),
            ("hard", 12, 0.5, "too close to tell"),
        ]
        assert (await verdicts(f"&version={first['version']}"))[1] == ("hard", 12, 0, "not beaten")
        assert (await verdicts("", "bob"), await verdicts("", "ta")) == ([], await verdicts(""))

        staff = "/api/contests/term/staff"
        ann, bob, _ = (await host.get(staff, "ta"))["entries"]
        assert (ann["mark"], ann["final"], ann["games"], bob["versions"]) == (30, False, 24, 0)
        assert [(await host.ask(staff, token)).status for token in ("ann", None)] == [403, 401]


async def test_names_are_kept_for_members_and_bot_seats_are_capped(tmp_path):
    async with open_host(write_contest(tmp_path, '[bots]\nhouse = "random"'), bot_seats=1) as host:
        for name in ("ann", "ANN", "\N{CYRILLIC SMALL LETTER A}nn", "b0b"):
            assert "member's" in (await first_answer(host, name=name))["message"]
        as_ann = [(b"authorization", b"Bearer ann")]
        assert "member's" in (await first_answer(host, as_ann, name="bob"))["message"]
        hello = {"contest": host.running.contest.id, "opponent": "house"}
        async with greeting(host, as_ann, **hello) as (_, receive):
            assert (await receive())["players"] == ["ann", "house (bot)"]
            assert "bot seats" in (await first_answer(host, **hello))["message"]


async def test_only_wrong_tokens_wait_in_line_on_a_websocket(tmp_path, monkeypatch):
    async def greet(token):
        headers = [("Authorization", f"Bearer {token}")]
        answers.append(await first_answer(host, headers, name="eve", opponent="random"))

    monkeypatch.setattr(members, "WRONG_TOKEN_SECONDS", 0.1)
    answers = []
    async with open_host(write_contest(tmp_path)) as host:
        began = trio.current_time()
        async with trio.open_nursery() as nursery:
            for number in range(4):
                nursery.start_soon(greet, f"wrong {number}")
        assert trio.current_time() - began >= 4 * members.WRONG_TOKEN_SECONDS
        monkeypatch.setattr(members, "_MOST_WRONG_WAITING", 0)
        await greet("ann")
        await greet("wrong")
    assert [each["type"] for each in answers] == ["start"] * 5 + ["error"]
    assert "full" in answers[-1]["message"]


@pytest.mark.parametrize("game", ["HighestOfThree", "HighestScore"])
async def test_it_outlasts_a_failing_pool_and_prunes_games_but_not_results(tmp_path, caplog, game):
    failures = [HostFault("the workers are gone")] * 3

    def failing_at_first(*arguments):
        if failures:
            raise failures.pop()
        return pool_here(*arguments)

    more = 'kept-games = 2\n[bots]\none = "random"\ntwo = "random"'
    path = write_contest(tmp_path, f'title = "Term"\n{more}', game)
    async with open_host(path, open_pool=failing_at_first) as host:
        contest = host.running.contest.id
        await host.until("/api/contests/term", lambda each: "Games wait" in str(each["blocked"]))
        await host.until(f"/api/leagues/{contest}", lambda each: each["report"]["games_played"])
        rested = await host.until("/api/contests/term", lambda each: each["ladder"] == "resting")
        assert rested["blocked"] is None
        report = await table_at_rest(host, {})
        assert len((await host.get(f"/api/games?league={contest}"))["games"]) == 2
    assert report["games_played"] > 2
    assert caplog.text.count("the workers are gone") == 1

    async with open_host(path) as host:
        assert (await host.get(f"/api/leagues/{contest}"))["report"] == report
        await host.upload("ann", python_bot(1).encode())
        await host.until("/api/contests/term", lambda each: "Hand-ins wait" in str(each["blocked"]))
