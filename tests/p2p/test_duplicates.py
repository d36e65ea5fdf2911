"""Each duplicate rule. Our peer opens with start;A1, and J10, I10 and H1 are water."""

import pytest

from tests.p2p.scripted import CLOSE, SHIP_CELLS, against


async def test_a_copy_that_arrives_while_we_think_is_no_turn(autojump_clock):
    run = await against([(0.1, "pudło;J10"), (0.2, "PUDLO; j10"), (0.3, "pudło;J10")], thinking=0.5)
    assert run.incoming == ["J10"]
    assert run.sent[1:3] == [(0.6, "pudlo;B1"), (1.6, "pudlo;B1")]


async def test_a_copy_in_the_same_packet_is_no_turn(autojump_clock):
    run = await against([(0.1, "pudło;J10"), (0.1, "pudło;J10")])
    assert run.incoming == ["J10"]


async def test_a_different_line_that_arrives_while_we_think_is_the_next_turn(autojump_clock):
    run = await against([(0.1, "pudło;J10"), (0.2, "trafiony;C1")], thinking=0.5)
    assert run.sent[1:3] == [(0.6, "pudło;B1"), (1.1, "trafiony zatopiony;C1")]
    assert run.results == ["miss", "hit"]


async def test_a_second_start_is_neither_played_nor_answered(autojump_clock):
    script = [(0, "start;J10"), (0.1, "start;J10"), (0.2, "start;C1"), (0.5, "pudło;I10")]
    run = await against(script, client=False)
    assert run.sent[:2] == [(0, "pudło;A1"), (0.5, "pudło;B1")]
    assert run.incoming == ["J10", "I10"]


async def test_a_client_ignores_start(autojump_clock):
    run = await against([(0.1, "start;C1")])
    assert ([time for time, _ in run.sent], run.incoming) == ([0, 1, 2, 3], [])


@pytest.mark.parametrize(("arrives", "turns"), [(0.949, 2), (0.951, 1)])
async def test_a_copy_is_a_turn_only_before_the_peers_timer_can_have_fired(
    autojump_clock, arrives, turns
):
    run = await against([(0.5, "pudło;J10"), (arrives, "pudło;J10")])
    assert run.incoming == ["J10"] * turns


async def test_that_window_counts_from_the_first_sending_and_not_from_a_resend(autojump_clock):
    run = await against([(1.1, "pudło;J10"), (1.5, "pudło;J10")])
    assert run.incoming == ["J10"]


async def test_that_window_does_not_follow_our_own_timeout(autojump_clock):
    run = await against([(0.5, "pudło;J10"), (1.2, "pudło;J10")], timeout=10)
    assert run.incoming == ["J10"]


async def test_a_late_copy_is_not_answered_and_does_not_move_the_deadline(autojump_clock):
    run = await against([(0.5, "pudło;J10"), (1.2, "pudło;J10")])
    assert run.sent[1:] == [(time, "pudło;B1") for time in (0.5, 1.5, 2.5, 3.5)]


async def test_a_dropped_real_repeat_is_answered_by_our_resend(autojump_clock):
    run = await against([(0.5, "pudło;A2"), (1.2, "pudło;A2"), (1.6, "pudło;J10")])
    assert run.sent[1:4] == [(0.5, "trafiony;B1"), (1.5, "trafiony;B1"), (1.9, "pudło;C1")]
    assert run.results == ["miss", "miss"]


async def test_a_slow_peer_that_sends_one_line_five_times_is_given_up_on(autojump_clock):
    run = await against([(time, "pudło;J10") for time in (0.6, 1.2, 2.2, 3.2, 4.2)])
    assert (run.incoming, run.ended) == (["J10"], 4.6)


async def test_without_a_timeout_a_late_copy_is_a_turn_after_three_seconds(autojump_clock):
    run = await against([(5, "pudło;J10"), (10, "pudło;J10")], timeout=0)
    assert run.sent[1:] == [(5, "pudło;B1"), (13, "pudło;C1")]


async def test_a_held_copy_is_forgotten_when_another_line_follows(autojump_clock):
    run = await against([(5, "pudło;J10"), (10, "pudło;J10"), (12.9, "trafiony;I10")], timeout=0)
    assert run.sent[1:] == [(5, "pudło;B1"), (12.9, "pudło;C1")]
    assert run.results == ["miss", "hit"]


async def test_a_further_copy_starts_the_hold_again(autojump_clock):
    run = await against([(time, "pudło;J10") for time in (5, 10, 12)], timeout=0)
    assert run.sent[1:] == [(5, "pudło;B1"), (15, "pudło;C1")]


async def test_after_two_resends_we_gather_three_replies_and_answer_the_last(
    autojump_clock,
):
    run = await against([(2.5, "trafiony;A2"), (2.6, "pudło;J10"), (2.7, "pudło;A3")])
    assert run.results == ["hit"]
    assert run.incoming == ["A2", "J10", "A3"]
    assert run.sent[3] == (2.7, "trafiony zatopiony;B1")


async def test_gathering_lasts_for_three_tenths_of_a_second_from_the_first_reply(autojump_clock):
    run = await against([(2.5, "pudło;J10"), (2.7, "pudło;C1"), (2.81, "pudło;I10")])
    assert run.sent[3:5] == [(2.8, "trafiony zatopiony;B1"), (2.81, "pudło;C1")]


async def test_copies_and_garbage_are_not_counted_while_gathering(autojump_clock):
    late = ["pudło;H1", "pudło;J10", "pudło;J10", "pudło;H1", "what?", "start;A2", "pudło;C1"]
    run = await against([(0.1, "pudło;H1"), *((1.2 + n / 100, x) for n, x in enumerate(late))])
    assert run.incoming == ["H1", "J10", "C1"]
    assert run.sent[3] == (1.26, "trafiony zatopiony;C1")


async def test_the_deadline_does_not_run_while_gathering(autojump_clock):
    run = await against([(3.9, "pudło;J10")])
    assert run.sent[3:5] == [(3, "start;A1"), (4.2, "pudło;B1")]


async def test_the_end_of_the_stream_ends_the_gathering(autojump_clock):
    run = await against([(1.5, "pudło;J10"), (1.6, CLOSE)])
    assert (run.sent[2], run.ended) == ((1.6, "pudło;B1"), 1.6)


async def test_a_surrender_ends_the_gathering_at_once(autojump_clock):
    run = await against([(2.5, "trafiony;J10"), (2.6, "ostatni zatopiony")])
    assert (run.side.won, run.ended) == (True, 2.6)


async def test_a_shot_that_sinks_our_last_ship_ends_the_gathering_at_once(autojump_clock):
    *early, last = (f"pudło;{name}" for name in SHIP_CELLS)
    run = await against([*((0.1, line) for line in early), (2.5, last)])
    assert run.sent[-1] == (2.5, "ostatni zatopiony")
