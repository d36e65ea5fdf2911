"""What real programs do, and how a game ends."""

import pytest
import trio

from tests.p2p.scripted import CLOSE, SHIP_CELLS, against
from trio_arena.net.addresses import NetError
from trio_arena.p2p import sockets
from trio_arena.p2p.turns import CommunicationError

SINK_US = [(0.1, f"pudło;{name}") for name in SHIP_CELLS]


def in_turn(*lines):
    return [(number / 100, line) for number, line in enumerate(lines, 1)]


async def test_a_repeated_shot_is_answered_by_the_board_as_it_stands(autojump_clock):
    names = ["A2", "J10", "A2", "J10", "A3", "A2"]
    run = await against(in_turn(*(f"pudło;{name}" for name in names)))
    answers = [line.split(";")[0] for line in run.lines[1:7]]
    assert answers == ["trafiony", "pudło", "trafiony", "pudło", *["trafiony zatopiony"] * 2]


async def test_null_is_ignored_before_the_game_and_is_garbage_after(autojump_clock):
    run = await against(in_turn("null", "", " Start ; j10 \r", "null"), client=False)
    assert run.sent[:2] == [(0.03, "pudło;A1"), (0.04, "pudło;A1")]
    assert run.shown[:3] == ["< null", "< Start ; j10", "> pudło;A1"]


async def test_we_write_pudlo_once_the_peer_has(autojump_clock):
    run = await against(in_turn(b"pud\xb3o;J10\n", "pud?o;I10", "pudlo;H1", "pudło;G1"))
    assert run.lines[1:5] == ["pudło;B1", "pudło;C1", "pudlo;D1", "pudlo;E1"]


async def test_ascii_writes_pudlo_from_the_first_message(autojump_clock):
    run = await against(in_turn("start;J10"), client=False, ascii=True)
    assert run.lines[0] == "pudlo;A1"


@pytest.mark.parametrize("tail", ["", ";", ";G4"])
async def test_a_surrender_wins_whatever_follows_it(autojump_clock, tail):
    run = await against([(0.1, f"ostatni zatopiony{tail}"), (0.1, "bye"), (0.1, CLOSE)])
    assert (run.side.won, run.failure, run.lines) == (True, None, ["start;A1"])
    assert "surrendered after 1 hits" in run.warnings[0]


async def test_the_loser_stays_until_the_peer_closes(autojump_clock):
    run = await against([*SINK_US, (0.7, CLOSE)])
    assert (run.side.won, run.sent[-1], run.ended) == (False, (0.1, "ostatni zatopiony"), 0.7)


async def test_the_loser_leaves_a_silent_peer_after_a_second_and_a_half(autojump_clock):
    run = await against(SINK_US)
    assert (run.sent[-1], run.ended) == ((0.1, "ostatni zatopiony"), 1.6)


async def test_a_peer_that_talks_on_gets_the_other_forms_and_five_seconds(autojump_clock):
    run = await against([*SINK_US, *((second, SINK_US[-1][1]) for second in range(1, 9))])
    assert run.sent[-3:] == [
        (0.1, "ostatni zatopiony"),
        (1, "ostatni zatopiony;A1"),
        (2, "ostatni zatopiony;"),
    ]
    assert (run.side.won, run.ended) == (False, 5.1)


async def test_impossible_answers_get_one_warning_and_two_hundred_shots(autojump_clock):
    run = await against(in_turn(*["trafiony zatopiony;J10", "trafiony zatopiony;I10"] * 110))
    assert (len(run.sent), len(run.warnings)) == (200, 1)
    assert "200 shots" in run.failure


async def test_a_client_dials_for_five_seconds(autojump_clock, monkeypatch):
    async def refuse(host, port):
        raise NetError("connection refused")

    monkeypatch.setattr(sockets, "dial", refuse)
    with pytest.raises(CommunicationError, match="connection refused"):
        await sockets.keep_dialling("127.0.0.1", 1)
    assert trio.current_time() == pytest.approx(5)


async def test_a_client_finds_a_server_that_starts_late(autojump_clock, monkeypatch):
    async def open_late(host, port):
        if trio.current_time() < 4.5:
            raise NetError("connection refused")
        return "a stream"

    monkeypatch.setattr(sockets, "dial", open_late)
    assert await sockets.keep_dialling("127.0.0.1", 1) == "a stream"
