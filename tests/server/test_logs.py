import io
import re

from trio_arena.server.logs import log_directly


def test_a_message_is_one_harmless_line_after_the_time(capsys):
    log_directly("ann\n\x1b[2Jwon")
    assert re.fullmatch(r"\d\d:\d\d:\d\d ann[ -~\ufffd]+won\n", capsys.readouterr().err)


def test_a_log_that_nobody_reads_raises_nothing(monkeypatch):
    class Broken(io.StringIO):
        def write(self, text):
            super().write(text)
            raise BrokenPipeError

    log = Broken()
    monkeypatch.setattr("sys.stderr", log)
    log_directly("ann won")
    assert log.getvalue().endswith("ann won\n")
    log.close()
    log_directly("bob won")
    monkeypatch.setattr("sys.stderr", None)
    log_directly("bob won")
