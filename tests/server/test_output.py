import io
import threading

from tests.processes import PATIENCE
from trio_arena.server.output import Spooler


class Paused(io.BytesIO):
    """Takes nothing until it is told to, and then a little at a time."""

    def __init__(self):
        super().__init__()
        self.reading = threading.Event()

    def write(self, data):
        self.reading.wait(PATIENCE)
        return super().write(data[:3])


def test_lines_past_the_bound_are_dropped_and_counted_and_the_rest_keep_their_order():
    spooler, target = Spooler(most_bytes=6), Paused()
    for number in range(10):
        spooler.write(target, b"%d\n" % number)
    assert not spooler.wait(0)
    target.reading.set()
    assert spooler.wait(PATIENCE)
    spooler.write(target, b"later\n")
    assert spooler.wait(PATIENCE)
    assert target.getvalue() == b"0\n1\n2\n(7 lines were dropped: nobody read them)\nlater\n"


def test_a_reader_that_has_gone_holds_up_no_other():
    spooler, gone, other = Spooler(), io.BytesIO(), io.BytesIO()
    gone.close()
    spooler.write(gone, b"lost\n")
    spooler.write(other, b"kept\n")
    assert spooler.wait(PATIENCE)
    assert other.getvalue() == b"kept\n"
