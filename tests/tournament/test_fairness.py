"""Nobody loses, and nobody scores, through the relay's own pace or through another's absence."""

import unicodedata

import pytest
import trio

from tests.tournament.relay import INSTANT, game_file, open_relay, play_all
from trio_arena.engine.game import Result
from trio_arena.hall import events
from trio_arena.net.limits import KIB, Limits
from trio_arena.tournament import EndFile, GameFile, TournamentFile, parse_file
from trio_arena.tournament.plan import Plan
from trio_arena.tournament.storage import Saved

JOSE = "José"
DECOMPOSED = unicodedata.normalize("NFD", JOSE)


async def join_bare(relay, name):
    stream = relay.connect()
    await stream.send_all(f'{{"name": "{name}"}}\n'.encode())
    await trio.sleep(INSTANT)
    return stream


async def answer_at_once(stream, name):
    """A bare client that wins every game with its first file. Returns the last file it got."""
    async for data in stream:
        file = parse_file(data)
        if isinstance(file, TournamentFile) and file.white == name:
            await stream.send_all(bytes(file.opening("MOVE", done=True, score=1)))
        elif isinstance(file, GameFile) and not file.done:
            await stream.send_all(bytes(file.reply("MOVE", done=True, score=1)))
    return file


def watch_results(relay):
    results = []

    def note(room, event):
        if isinstance(event, events.Ended):
            results.append(event.result)

    relay.server.context.hall.watchers.append(note)
    return results


@pytest.mark.parametrize(
    ("players", "turn_seconds", "backlog"),
    [(14, 1, 4096 * KIB), (8, 0.1, 4096 * KIB), (12, 1, 3 * KIB)],
)
async def test_bare_client_is_not_charged_for_the_announcements_ahead_of_its_game(
    autojump_clock, players, turn_seconds, backlog
):
    settings = {"turn_seconds": turn_seconds, "limits": Limits(file_backlog_bytes=backlog)}
    async with open_relay(settings=settings) as relay, trio.open_nursery() as nursery:
        results = watch_results(relay)
        bare = await join_bare(relay, "bare")
        others = [await relay.join(f"p{number}") for number in range(players - 1)]
        relay.tournament.start()
        nursery.start_soon(play_all, others)
        end = await answer_at_once(bare, "bare")
    assert {result.reason for result in results} == {"played"}
    assert end.scores["bare"] == 3 * (players - 1)


async def test_flooding_sender_is_slowed_and_its_steady_opponent_gets_every_file(autojump_clock):
    async def flood():
        for number in range(600):
            await flooder.send(game_file("a", "b", data=f"{number}\n" + "x" * 10 * KIB))

    settings = {"turn_seconds": 1}
    async with open_relay(players=2, settings=settings) as relay, trio.open_nursery() as nursery:
        flooder, steady = await relay.join("a"), await join_bare(relay, "b")
        nursery.start_soon(flood)
        await steady.receive_some()
        for number in range(600):
            assert parse_file(await steady.receive_some()).data.startswith(f"{number}\n")
        await steady.send_all(game_file("b", "a", "BW", done=1, score=1))
        assert await flooder.final_scores() == {"a": 0, "b": 3}


async def test_rubbish_neither_holds_up_the_opponents_move_nor_buys_time(autojump_clock):
    async with open_relay(players=2, settings={"turn_seconds": 2}) as relay:
        a, b = await relay.join("a"), await join_bare(relay, "b")
        await b.send_all(b"GAMEFILE\nrubbish\n" * 500)
        await trio.sleep(1.9)
        await a.send(game_file("a", "b"))
        assert await a.final_scores() == {"b": 0, "a": 3}
        assert trio.current_time() < 4.5


def restore(relay_tournament):
    results = {("a", "b"): Result(0)}
    relay_tournament.restore(Saved("t", Plan(), dict.fromkeys("abc"), [], set(), results))


async def test_restarted_tournament_waits_while_nobody_is_back(autojump_clock):
    async with open_relay() as relay:
        restore(relay.tournament)
        await trio.sleep(24 * 3600)
        await (await relay.join("a")).drop()
        await trio.sleep(24 * 3600)
        assert relay.tournament.report().games_played == 1
        b = await relay.join("b")
        await trio.sleep(29)  # the grace counts from the first return
        c = await relay.join("c")
        received = await play_all([b, c])
    assert received["b"][-1].scores == {"b": 0, "a": 3, "c": 6}
    assert not relay.tournament.given_up


@pytest.mark.parametrize("restarted", [False, True])
async def test_tournament_that_everyone_has_left_ends_as_given_up(autojump_clock, restarted):
    async with open_relay() as relay:
        if restarted:
            restore(relay.tournament)
            await trio.sleep(100)
            relay.tournament.start()
        else:
            for player in await relay.start(*"abc"):
                await player.drop()
        await relay.stopped.wait()
    assert relay.tournament.given_up
    assert relay.tournament.title == "Relay tournament of 3 players (given up)"


@pytest.mark.parametrize("leaver", "abcd")  # "e" has the first bye, while still here
async def test_swiss_bye_never_scores_for_a_player_who_has_left(autojump_clock, leaver):
    async with open_relay(format="swiss") as relay:
        players = {name: await relay.join(name) for name in "abcde"}
        relay.tournament.start()
        await players.pop(leaver).drop()
        await play_all(players.values())
        (line,) = [each for each in relay.tournament.report().standings if each.name == leaver]
    assert (line.points, line.byes) == (0, 0)


async def test_composed_and_decomposed_names_are_one_player(autojump_clock):
    async with open_relay() as relay:
        first, twin = await relay.join(DECOMPOSED), await relay.join(JOSE)
        assert (await twin.file()).message.endswith(f" {JOSE}-2")
        relay.tournament.start()
        await first.drop()
        back = await relay.join(JOSE)
        renaming, announcement = await back.news()
        assert renaming.message.split()[-1] == announcement.white == DECOMPOSED
        await back.send(game_file(JOSE, f"{DECOMPOSED}-2", done=1, score=1))
        assert (await back.rest())[-1] == EndFile({f"{JOSE}-2": 0, DECOMPOSED: 3})
