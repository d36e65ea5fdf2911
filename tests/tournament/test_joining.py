import logging

import pytest
import trio

from tests.tournament.relay import game_file, open_relay, play_all
from trio_arena.net.limits import Limits
from trio_arena.tournament import ErrorFile, TournamentFile, parse_file, tournament


async def answer_to(relay, hello):
    stream = relay.connect()
    await stream.send_all(hello)
    return b"".join([data async for data in stream])


async def test_nothing_acknowledges_a_hello_and_entrants_may_wait_for_hours(autojump_clock):
    async with open_relay() as relay:
        player = await relay.join("p1")
        await trio.sleep(10 * 3600)
        assert await player.news() == []
        assert list(relay.tournament.players) == ["p1"]


async def test_it_starts_by_itself_when_enough_have_joined(autojump_clock):
    async with open_relay(players=2) as relay:
        first, _ = await relay.join("p1"), await relay.join("p2")
        assert await first.raw() == (
            b"TOURNAMENTFILE\nGAMESPLAYED: 0\nPLAYERSCORE: p1 0\nPLAYERSCORE: p2 0\n"
            b"NEXTPLAYERS: p1:W p2:B\n"
        )
        (refusal,) = await (await relay.join("p3")).rest()
        assert refusal.code == "ALREADY_STARTED"


async def test_whoever_drops_before_the_start_is_removed(autojump_clock):
    async with open_relay() as relay:
        await relay.join("p1")
        await (await relay.join("p2")).drop()
        with pytest.raises(ValueError, match="at least 2 players, and has 1"):
            relay.tournament.start()
        assert await (await relay.join("p2")).news() == []


async def test_too_few_for_the_swiss_rounds_cannot_start_until_more_join(autojump_clock):
    async with open_relay(format="swiss", rounds=2) as relay:
        with pytest.raises(ValueError, match="2 Swiss rounds are too many: 2 players can play 1"):
            await relay.start("a", "b")
        await relay.start("c")
        with pytest.raises(ValueError, match="already started"):
            relay.tournament.start()


async def test_duplicate_name_is_replaced_by_the_last_word_of_the_error(autojump_clock):
    async with open_relay() as relay:
        await relay.join("p1")
        assert await (await relay.join("p1")).raw() == (
            b"ERROR_LOG\nDUPLICATE_NAME\np1 is already taken, your new name is p1-2\n"
        )
        for name in ("p1", "x" * 32, "x" * 32):
            await relay.join(name)
        assert list(relay.tournament.players) == ["p1", "p1-2", "p1-3", "x" * 32, "x" * 30 + "-2"]


@pytest.mark.parametrize(
    "hello",
    [
        b'{"name": "a b"}\n',
        b'{"name": "a:b"}',
        b'{"nick": "a"}\n',
        b'{"name": "a", "secret": 7}\n',
        b'{"name": "a", "framing": "morse"}\n',
        b'{"name": "a"',
        b"p1\n",
        b"[1]\n",
        b"\xff\xfe",
        b'{"name": "' + b"x" * 5000,
    ],
    ids=lambda hello: repr(hello[:30]),
)
async def test_malformed_hello_ends_the_connection(autojump_clock, hello):
    async with open_relay() as relay:
        answer = await answer_to(relay, hello)
        assert parse_file(answer).code == "INVALID_NAME"
        assert len(answer.strip().splitlines()) == 3
        assert not relay.tournament.players


async def test_dotted_client_is_refused_in_its_own_framing(autojump_clock):
    async with open_relay() as relay:
        answer = await answer_to(relay, b'{"name": "a b", "framing": "dotted"}\n')
        assert answer.endswith(b"colon\n.\n")


async def test_silent_connection_is_closed_after_a_minute(autojump_clock):
    async with open_relay() as relay:
        assert await answer_to(relay, b"") == b""
        assert trio.current_time() == 60


async def test_full_server_and_full_field_both_say_so(autojump_clock, monkeypatch):
    monkeypatch.setattr(tournament, "MOST_PLAYERS", 1)
    for limits in (Limits(connections=1), Limits()):
        async with open_relay(settings={"limits": limits}) as relay:
            await relay.join("p1")
            assert parse_file(await answer_to(relay, b'{"name": "p2"}\n')).code == "SERVER_FULL"


async def test_game_file_before_the_start_is_not_your_game(autojump_clock):
    async with open_relay() as relay:
        player = await relay.join("p1")
        await player.send(game_file("p1", "p2"))
        assert await player.news() == [ErrorFile("NOT_YOUR_GAME", "you are not in a game now")]


async def test_one_tournament_follows_another(autojump_clock):
    async with open_relay(players=2, once=False) as relay:
        for names in ("ab", "bc"):
            received = await play_all([await relay.join(name) for name in names])
            assert received["b"][0] == TournamentFile(
                games_played=0, scores=dict.fromkeys(names, 0), white=names[0], black=names[1]
            )
        lobby, second, first = relay.server.tournaments
        assert (lobby.title, lobby.started) == ("Relay tournament: 0 of 2 joined", False)
        assert [each.report().standings[0].name for each in (first, second)] == ["b", "c"]


async def test_secret_stays_out_of_the_log(autojump_clock, caplog):
    caplog.set_level(logging.DEBUG, "trio_arena")
    async with open_relay() as relay:
        await relay.join("p1", secret="open sesame")
    assert '"name": "p1"' in caplog.text
    assert "sesame" not in caplog.text
