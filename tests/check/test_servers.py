import pytest

from tests.check.subjects import check_all, check_one, numbers, our_own, subject, unpassed
from trio_arena.check.subject import Subject
from trio_arena.check.suites import SUITES

TOLERATED = {
    "rooms": ["binary-frames null-args no-outcome-before-win repeat-misses no-touching"],
    "tictactoe": [
        "no-newlines board-on-result prompts-again draw-is-defeat",
        "plain other-signs draw-hangs-up",
    ],
    "warfare": ["other-wording no-reply-to-wasted-shot greets slow-login ignores-the-dead"],
    "tournament": ["one-file-between black-first trailing-spaces other-points"],
}
FAULTS = {
    "rooms": {
        "always-lists-1": [4],
        "joins-a-full-room": [8],
        "short-fleet": [10],
        "up-is-down": [12],
        "allows-overlap": [13],
        "no-turn-order": [15, 19],
        "never-sunk": [17],
        "repeat-hits": [20],
        "early-win": [21],
        "exit-wins": [22],
        "one-game-only": [23],
        "string-coordinates": [24],
        "no-edges": [26],
        "no-top-edge": [26],
    },
    "tictactoe": {
        "no-waiting": [1],
        "answers-a-stranger": [2],
        "swapped-axes": [5],
        "stops-at-an-empty-line": [6],
        "no-last-column": [7],
        "no-diagonals": [8],
        "no-diagonals-for-o": [8],
        "full-board-is-a-draw": [8],
        "wrong-error": [10, 11],
        "takes-zero": [12],
        "overwrites": [13],
        "no-opponent-left": [14],
        "no-second-game": [15],
    },
    "warfare": {
        "allows-twins": [3],
        "two-points": [4],
        "victim-keeps-score": [5],
        "always-alive": [6],
        "tells-only-the-living": [7],
        "free-wasted-shot": [8],
        "dead-can-shoot": [9],
        "ends-early": [10],
        "no-quit": [11],
    },
    "tournament": {
        "never-counts": [3],
        "drops-game-data": [4],
        "tells-everyone": [5],
        "keeps-the-result": [6],
        "sender-always-wins": [8],
        "draw-is-a-loss": [9],
        "descending": [10],
        "no-end-file": [11],
        "ends-early": [11],
        "allows-spaces": [12],
    },
}
#: How many faults of each server meet every case. The rest meet their own and the two beside it.
IN_FULL = 1


def around(protocol, failing):
    last = len(SUITES[protocol].cases)
    return [n for n in range(failing[0] - 1, failing[-1] + 2) if 1 <= n <= last]


@pytest.mark.parametrize("protocol", FAULTS)
async def test_correct_servers_pass_and_each_fault_fails_only_its_cases(protocol, data_folder):
    faults = FAULTS[protocol]
    tolerated = {switches: subject(protocol, switches) for switches in TOLERATED[protocol]}
    faulty = {fault: subject(protocol, fault, patience=3) for fault in faults}
    cases = {fault: around(protocol, faults[fault]) for fault in list(faults)[IN_FULL:]}
    async with our_own(protocol) as ours:
        reports = await check_all(protocol, {"ours": ours} | tolerated | faulty, cases)
    for name in ("ours", *tolerated):
        assert (unpassed(reports[name]), reports[name].score) == ([], 100), name
    assert {fault: numbers(reports[fault], "fail") for fault in faults} == faults
    assert not data_folder.exists()


async def test_a_misspelt_opponent_and_an_endless_draw_are_warnings():
    server = subject("tictactoe", "oponnent endless-draw", patience=2)
    report = await check_one("tictactoe", server, [3, 4, 5, 17])
    assert (numbers(report, "warn"), numbers(report, "pass")) == ([3, 4, 17], [5])


async def test_a_victory_in_a_draw_and_a_move_out_of_turn_are_warnings():
    report = await check_one(
        "tictactoe", subject("tictactoe", "draw-is-victory any-turn"), [17, 19]
    )
    assert numbers(report, "warn") == [17, 19]


async def test_a_blocked_case_is_skipped_when_another_fails_and_fails_when_none_does():
    server = subject("rooms", "short-fleet")
    both, alone = [await check_one("rooms", server, cases) for cases in ([10, 16], [16, 17])]
    assert [case.verdict for case in both.cases] == ["fail", "skip"]
    assert [case.verdict for case in alone.cases] == ["fail", "skip"]
    assert "length 2 for ship 10" in both.cases[1].detail
    assert both.cases[1].cause == "rooms-10"


@pytest.mark.parametrize("protocol", FAULTS)
async def test_a_running_server_skips_only_what_needs_a_fresh_one(protocol, processes):
    server = processes.start(f"trio_arena.{protocol}", "--port", 0, "--no-store")
    report = await check_one(protocol, Subject(running_at=("127.0.0.1", server.port)))
    assert [case.verdict for case in report.cases] == [
        "skip" if case.fresh else "pass" for case in SUITES[protocol].cases
    ], unpassed(report)
    assert server.popen.poll() is None


async def test_a_drop_that_is_never_told_and_death_by_a_malformed_request_are_warnings():
    server = subject("rooms", "hides-a-drop dies-of-malformed", patience=2)
    report = await check_one("rooms", server, [22, 27, 28])
    assert (numbers(report, "warn"), report.score) == ([27, 28], 100)
    assert report.cases[2].finding.crash == "it exited with code 2"


@pytest.mark.parametrize("wording", ["", "other-wording"])
async def test_a_warfare_servers_own_player_is_named(wording):
    report = await check_one(
        "warfare", subject("warfare", f"own-player {wording}", patience=2), [11]
    )
    assert numbers(report, "fail") == [11]
    assert "also lists `TheHost`, whom" in report.cases[0].detail
