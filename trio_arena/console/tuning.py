"""Settings of the whole interpreter that suit a server. Only a command may apply them."""

import gc
import logging
import sys

# While a bot thinks, the event loop waits this long for the GIL after each system call.
_SWITCH_SECONDS = 0.0005
# With many games in play, Python's default collects again and again the objects of moves that are
# merely in flight. Full collections stay about as frequent, so that memory stays flat.
_GC_THRESHOLDS = (5000, 4, 4)


def tune_for_serving() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    # Our log lines show none of these, and the logging HOWTO names them as what to switch off.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
