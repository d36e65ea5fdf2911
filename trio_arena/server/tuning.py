"""Settings of the whole interpreter that suit a server. Only a command may apply them."""

import gc
import sys

# While a bot thinks, the event loop waits this long for the GIL after each system call.
_SWITCH_SECONDS = 0.0005
# A collection stops every game, and the servers leave it little to find. So new objects are scanned
# often, which keeps each scan short, and old ones only every 3,000th time: that is more scans than
# 10,000 players cause by connecting and playing their games to the end.
_COLLECTOR_THRESHOLDS = (2000, 3000, 1)


def tune_for_serving() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
