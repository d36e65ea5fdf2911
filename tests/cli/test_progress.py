from trio_arena.cli.playing import progress_lines


def test_a_log_is_told_of_progress_once_a_minute(capsys):
    now = 0
    advance = progress_lines(5000, 1000, lambda: now)
    for seconds in (30, 30, 30, 29, 1):
        now += seconds
        advance(["a game"] * 10)
    said = capsys.readouterr().err.splitlines()
    assert said == ["1,020 of 5,000 games are played.", "1,050 of 5,000 games are played."]
