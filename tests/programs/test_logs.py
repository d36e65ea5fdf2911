import logging

from hypothesis import given
from hypothesis import strategies as st

from tests.programs.samples import EMPTY, first_move, open_folder, python_bot
from trio_arena.programs.logs import KEPT_BYTES_A_GAME, GameLog, LogPart


async def test_a_games_log_is_split_by_the_games_moves(tmp_path):
    source = python_bot(first="n = 0", turn="n += 1; print(n, file=sys.stderr)")
    async with open_folder(tmp_path, {"bot.py": source}) as bot:
        for game in range(50):  # enough to be taken for a quick bot
            moves = []
            bot.log.begin(game, moves)
            await first_move(bot)
            moves += ["mine", "theirs"]
            await bot.decide(EMPTY)
            await bot.end("win")
            assert bot.log.take() == (
                LogPart(1, f"{game * 2 + 1}\n"),
                LogPart(3, f"{game * 2 + 2}\n"),
            )


@given(st.lists(st.integers(1, 40_000), min_size=1, max_size=8))
def test_a_long_log_keeps_its_start_and_its_end(sizes):
    log, whole = GameLog("ann"), ""
    for size, letter in zip(sizes, "ABCDEFGH", strict=False):
        log.start_move()
        log.add(letter.encode() * size)
        whole += letter * size
    if (excess := len(whole) - KEPT_BYTES_A_GAME) > 0:
        head = KEPT_BYTES_A_GAME // 4
        whole = f"{whole[:head]}\n[{excess:,} bytes left out]\n{whole[head + excess :]}"
    assert "".join(part.text for part in log.take()) == whole


def test_verbose_labels_whole_lines(caplog):
    caplog.set_level(logging.DEBUG, "trio_arena")
    log = GameLog("bot")
    log.begin(7, ["a", "b"], "ann")
    log.add(b"ready\n")
    log.start_move()
    for data in (b"dep", b"th \xc5", b"\xbc\r\n\x1b[2J\nlast"):
        log.add(data)
    log.finish_line()
    assert caplog.messages == [
        "[ann game 7 start] ready",
        "[ann game 7 move 3] depth ż",
        "[ann game 7 move 3] \\x1b[2J",
        "[ann game 7 move 3] last",
    ]
