import pytest
import trio

from tests.tournament.relay import INSTANT, game_file, open_relay
from trio_arena.tournament import EndFile, GameFile, TournamentFile, parse_file


async def join_bare(relay, name, ending="\n"):
    stream = relay.connect()
    await stream.send_all(f'{{"name": "{name}"}}{ending}'.encode())
    await trio.sleep(INSTANT)
    return stream


async def test_old_clients_that_are_slow_get_every_file_in_a_read_of_its_own(autojump_clock):
    reads = {name: [] for name in "abcd"}

    async def old_client(stream, name):
        while data := await stream.receive_some(1024):
            reads[name].append(data)
            await trio.sleep(0.15)
            file = parse_file(data)
            if isinstance(file, TournamentFile) and file.white == name:
                await stream.send_all(game_file(name, file.black, done=1, score=1).rstrip())

    async with open_relay(players=4) as relay, trio.open_nursery() as nursery:
        for name in reads:
            nursery.start_soon(old_client, await join_bare(relay, name, ""), name)
    for name, received in reads.items():
        assert {len(data) for data in received} == {1024}
        files = list(map(parse_file, received))
        news = [file for file in files if isinstance(file, TournamentFile)]
        assert [file.games_played for file in news] == [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6]
        assert len(files) == 13 + sum(file.black == name for file in news)
        assert sum(files[-1].scores.values()) == 18


async def test_old_client_keeps_its_place_while_its_framing_is_unknown(autojump_clock):
    async with open_relay(players=2) as relay:
        old = await join_bare(relay, "old", "")
        new = await relay.join("new")
        assert (await new.file()).white == "old"
        relay.tournament.draw("old")
        received = b"".join([data async for data in old])
        assert parse_file(received[2048:]) == EndFile({"old": 1, "new": 1})


@pytest.mark.parametrize(("delay", "padded"), [(0.09, False), (0.11, True)])
async def test_newline_within_100_ms_of_the_hello_means_no_padding(autojump_clock, delay, padded):
    async with open_relay(players=2) as relay:
        stream = await join_bare(relay, "a", "")
        await trio.sleep(delay)
        await stream.send_all(b"\n")
        await relay.join("b")
        assert (len(await stream.receive_some()) == 1024) == padded


async def test_dots_are_not_used_unless_the_hello_ends_in_a_newline(autojump_clock):
    async with open_relay(players=2) as relay:
        stream = relay.connect()
        await stream.send_all(b'{"name": "a", "framing": "dotted"}')
        await relay.join("b")
        assert (await stream.receive_some()).endswith(b"\n" * 900)


async def test_bare_and_dotted_clients_play_each_other_with_pauses_only_for_the_bare(
    autojump_clock,
):
    async with open_relay(players=2) as relay:
        bare, dotted = await join_bare(relay, "a"), await relay.join("b")
        await bare.receive_some()
        await dotted.news()
        await trio.sleep(1)
        began, sent = trio.current_time(), game_file("a", "b", data=".\n\n.x")
        await bare.send_all(sent[:40])
        await trio.sleep(0.9)
        await bare.send_all(sent[40:])
        assert await dotted.raw() == sent + b"\n"
        assert trio.current_time() - began == pytest.approx(0.95)

        answers = [game_file("b", "a", "BW", data=f".{number}\n") for number in range(3)]
        await dotted.send(*answers)
        for number, answer in enumerate(answers):
            assert await bare.receive_some() == answer
            assert trio.current_time() - began == pytest.approx(0.95 + 0.05 * number)


async def test_bare_rubbish_is_refused_after_a_quiet_second_or_at_the_next_file(autojump_clock):
    async with open_relay(players=2) as relay:
        bare, dotted = await join_bare(relay, "a"), await relay.join("b")
        await bare.receive_some()
        began = trio.current_time()
        await bare.send_all(b"GAMEFILE\nFPLAYER: a\n")
        assert parse_file(await bare.receive_some()).code == "INVALID_FILE"
        assert trio.current_time() - began == pytest.approx(1)
        await bare.send_all(b"what?\n" + game_file("a", "b", done=1) * 2)
        assert parse_file(await bare.receive_some()).code == "INVALID_FILE"
        assert sum(isinstance(file, GameFile) for file in await dotted.rest()) == 1


async def test_server_does_not_stop_before_a_bare_client_far_behind_has_its_end_file(
    autojump_clock,
):
    async with open_relay(players=2, max_files=300) as relay:
        dotted, bare = await relay.join("a"), await join_bare(relay, "b")
        await dotted.send(*[game_file("a", "b")] * 300)
        await relay.stopped.wait()
    received = b"".join([data async for data in bare])
    assert received.count(b"GAMEFILE") == 300
    assert received.endswith(b"ENDFILE\nPLAYERSCORE: a 1\nPLAYERSCORE: b 1\n")
