"""The resend rule and the end of the stream, to the instant."""

import pytest

from tests.p2p.scripted import CLOSE, against


async def test_silence_gets_four_copies_and_then_failure_at_four_seconds(autojump_clock):
    run = await against([])
    assert run.sent == [(second, "start;A1") for second in (0, 1, 2, 3)]
    assert run.ended == 4
    assert "-timeout 0" in run.failure


@pytest.mark.parametrize("copies", [1, 2, 3, 4])
async def test_an_answer_just_before_a_deadline_stops_the_copies(autojump_clock, copies):
    run = await against([(copies - 0.001, "pudło;J10")])
    assert run.lines[: copies + 1] == ["start;A1"] * copies + ["pudło;B1"]


async def test_garbage_is_answered_with_a_resend_at_once(autojump_clock):
    run = await against(
        [(0.1, "what?"), (0.2, "pudło;K1"), (0.3, "pudło"), (0.4, b"\xff\x1b[2J\n")]
    )
    assert run.sent == [(time, "start;A1") for time in (0, 0.1, 0.2, 0.3)]
    assert run.ended == 0.4
    assert "no message" in run.failure
    assert all(text.isprintable() for text in [run.failure, *run.shown])


async def test_garbage_and_silence_share_a_count_and_each_resend_starts_a_deadline(autojump_clock):
    run = await against([(0.5, "what?"), (1.7, "what?")])
    assert [time for time, _ in run.sent] == [0, 0.5, 1.5, 1.7]
    assert run.ended == 2.7


async def test_trickling_bytes_and_empty_lines_do_not_move_the_deadline(autojump_clock):
    run = await against([(0.4, ""), (0.8, " \r"), *((n * 0.3, b"p") for n in range(3, 20))])
    assert [time for time, _ in run.sent] == [0, 1, 2, 3]
    assert run.ended == 4


async def test_a_line_that_trickles_in_on_time_is_played(autojump_clock):
    data = "pudło;J10\r\n".encode()
    run = await against([(n * 0.05, data[n : n + 1]) for n in range(len(data))])
    assert run.sent[1] == (0.55, "pudło;B1")


async def test_an_accepted_turn_resets_the_count(autojump_clock):
    run = await against([(3.5, "pudło;J10")])
    assert run.sent[4:] == [(time, "pudło;B1") for time in (3.8, 4.8, 5.8, 6.8)]
    assert run.ended == 7.8


async def test_the_deadline_does_not_run_while_we_think(autojump_clock):
    run = await against([(0.1, "pudło;J10")], thinking=10)
    assert run.sent[:3] == [(0, "start;A1"), (10.1, "pudło;B1"), (11.1, "pudło;B1")]


async def test_a_server_without_start_sends_nothing_and_counts_the_same(autojump_clock):
    run = await against([], client=False)
    assert (run.sent, run.ended) == ([], 4)
    lines = ["what?", "pudło;A1", "ostatni zatopiony", "start"]
    run = await against(list(zip((0.1, 0.2, 0.3, 0.4), lines, strict=True)), client=False)
    assert (run.sent, run.ended, run.incoming) == ([], 0.4, [])


async def test_a_late_start_is_answered_without_gathering(autojump_clock):
    run = await against([(3.5, "start;C1")], client=False)
    assert run.sent[0] == (3.5, "trafiony zatopiony;A1")


async def test_timeout_and_retries_can_be_changed(autojump_clock):
    run = await against([], timeout=2.5, retries=1)
    assert ([time for time, _ in run.sent], run.ended) == ([0, 2.5], 5)
    run = await against([], retries=0)
    assert (run.lines, run.ended) == (["start;A1"], 1)


async def test_timeout_zero_waits_for_ever_but_still_answers_garbage(autojump_clock):
    run = await against([(5000, "what?")], timeout=0, until=10**6)
    assert (run.sent, run.ended) == ([(0, "start;A1"), (5000, "start;A1")], None)


async def test_end_of_stream_fails_at_once_after_the_whole_lines_are_played(autojump_clock):
    run = await against(
        [(0.1, "pudło;J10"), (0.1, "trafiony;I10"), (0.1, b"pud?o;A1"), (0.1, CLOSE)]
    )
    assert run.lines == ["start;A1", "pudło;B1", "pudło;C1"]
    assert run.incoming == ["J10", "I10"]
    assert (run.ended, run.failure) == (0.1, "the other side closed the connection")


async def test_nobody_is_left_thinking_about_a_peer_that_has_gone(autojump_clock):
    run = await against([(0.1, "pudło;J10"), (2, "pudło;J10"), (5, CLOSE)], thinking=60)
    assert (run.lines, run.ended) == (["start;A1"], 6)
    assert "closed" in run.failure


async def test_an_endless_line_ends_the_game(autojump_clock):
    run = await against([(0.1, b"x" * 5000)])
    assert (run.ended, run.failure) == (0.1, "the message is too long")
