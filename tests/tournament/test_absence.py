import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st
from trio.testing import MockClock

from tests.tournament.relay import game_file, open_relay, play_all
from trio_arena.tournament import EndFile, TournamentFile, parse_file


def about(seconds):
    return pytest.approx(seconds, abs=0.1)


async def test_silent_white_loses_on_time(autojump_clock):
    async with open_relay() as relay:
        a, _ = await relay.start("a", "b")
        assert await a.final_scores() == {"a": 0, "b": 3}
        assert trio.current_time() == about(300)


async def test_clock_runs_against_whoever_last_received_and_rubbish_buys_no_time(autojump_clock):
    async with open_relay() as relay:
        a, b = await relay.start("a", "b")
        await trio.sleep(200)
        await a.send(game_file("a", "b"))
        await trio.sleep(200)
        await b.send(b"rubbish")
        assert await a.final_scores() == {"b": 0, "a": 3}
        assert trio.current_time() == about(500)


async def test_clock_can_be_turned_off(autojump_clock):
    async with open_relay(settings={"turn_seconds": 0}) as relay:
        a, _ = await relay.start("a", "b")
        await trio.sleep(10 * 3600)
        assert await a.news() == []


async def test_player_who_comes_back_gets_the_tournament_file_and_the_last_game_file(
    autojump_clock,
):
    async with open_relay() as relay:
        a, b, c = await relay.start("a", "b", "c")
        await b.drop()
        await c.drop()
        await a.send(game_file("a", "b"), last := game_file("a", "b", data="BOARD: y\n"))
        await trio.sleep(29)
        b, c = await relay.join("b"), await relay.join("c")
        now = TournamentFile(games_played=0, scores=dict.fromkeys("abc", 0), white="a", black="b")
        assert await b.news() == [now, parse_file(last)]
        assert await c.news() == [now]
        await trio.sleep(100)
        await b.send(game_file("b", "a", "BW", done=1, score=1))
        assert (await play_all([a, b, c]))["a"][-1].scores == {"a": 0, "b": 3, "c": 6}


@pytest.mark.parametrize("leaver", range(3))
async def test_after_the_grace_time_each_game_is_forfeited_at_once(autojump_clock, leaver):
    async with open_relay(format="double", players=3) as relay:
        players = [await relay.join(name) for name in "abc"]
        await players.pop(leaver).drop()
        low, high = sorted(each.name for each in players)
        received = await play_all(players)
        assert received[low][-1].scores == {"abc"[leaver]: 0, low: 6, high: 12}
        assert trio.current_time() == about(30)


async def test_player_may_come_back_after_forfeiting_and_win_later_games(autojump_clock):
    async with open_relay() as relay:
        a, b, c = await relay.start("a", "b", "c")
        await b.drop()
        await trio.sleep(100)
        b = await relay.join("b")
        assert (await play_all([a, b, c]))["b"][-1].scores == {"b": 0, "a": 3, "c": 6}


@pytest.mark.parametrize("turn_seconds", [300, 5])
async def test_neither_scores_when_both_are_away(autojump_clock, turn_seconds):
    async with open_relay(points=(3, 2, 1), settings={"turn_seconds": turn_seconds}) as relay:
        a, b = await relay.start("a", "b")
        await a.drop()
        await b.drop()
        await relay.stopped.wait()
        assert relay.tournament.scores() == {"a": 0, "b": 0}


async def test_coming_back_needs_the_secret_and_with_it_replaces_a_dead_connection(autojump_clock):
    async with open_relay(players=2) as relay:
        old, b = await relay.join("a", secret="s"), await relay.join("b")
        for name, more in [("a", {}), ("a", {"secret": "x"}), ("b", {}), ("b", {"secret": "s"})]:
            (refusal,) = await (await relay.join(name, **more)).rest()
            assert refusal.code == "ALREADY_STARTED"
        new = await relay.join("a", secret="s")
        assert "another connection" in (await old.rest())[-1].message
        await trio.sleep(100)
        await new.drop()
        assert (await (await relay.join("a")).file()).code == "ALREADY_STARTED"
        received = await play_all([await relay.join("a", secret="s"), b])
        assert received["a"][-1].scores == {"a": 0, "b": 3}


DEEDS = st.sampled_from(["drop", "join", "move", "win", "twice", "rubbish", "wait"])


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from("abcde"), DEEDS), max_size=40),
    st.sampled_from(["round-robin", "double", "swiss"]),
    st.booleans(),
)
def test_tournament_reaches_its_end_file_whatever_the_players_do(deeds, format, parallel):
    async def play():
        async with open_relay(format=format, parallel=parallel) as relay:
            *others, witness = await relay.start(*"abcde", "witness")
            present = {player.name: player for player in others}
            for name, deed in deeds:
                if not relay.tournament.finished:
                    await do(relay, present, name, deed)
            return (await witness.rest())[-1], relay.tournament.report(), relay.server.context.hall

    async def do(relay, present, name, deed):
        opponent = relay.tournament.opponent(relay.tournament.players[name])
        win = game_file(name, opponent, done=1, score=1)
        files = {"move": [game_file(name, opponent)], "win": [win], "twice": [win, win]}
        if deed == "wait":
            await trio.sleep(40)
        elif name not in present:
            present[name] = await relay.join(name)
        elif deed == "drop":
            await present.pop(name).drop()
        else:
            await present[name].send(*files.get(deed, [b"?"]))

    end, report, hall = trio.run(play, clock=MockClock(autojump_threshold=0))
    assert end == EndFile({line.name: 3 * line.wins for line in report.standings})
    assert report.games_played == report.games_planned
    assert not hall.rooms
