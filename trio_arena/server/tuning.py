"""Settings of the whole interpreter that suit a server. Only a command may apply them."""

import gc
import sys

# While a bot thinks, the event loop waits this long for the GIL after each system call.
_SWITCH_SECONDS = 0.0005
# A collection stops every game, and the servers leave it little to find. So new objects are scanned
# when there are 20,000 more of them, and old ones only every 150th time: that is more growth than
# 10,000 players cause by connecting and playing their games to the end.
_COLLECTOR_THRESHOLDS = (20_000, 150, 1)


def tune_for_serving() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
