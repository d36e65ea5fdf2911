"""Settings of the whole interpreter that suit a server. Only a command may apply them."""

import gc
import sys

# While a bot thinks, the event loop waits this long for the GIL after each system call.
_SWITCH_SECONDS = 0.0005
# The share by which the heap may grow between one search for cyclic garbage and the next.
_HEAP_GROWTH = 0.25


def tune_for_serving() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    collect_by_growth()


def collect_by_growth() -> None:
    """Collect garbage when the heap has grown by a share, and not by Python's fixed count.

    Each waiting task holds young objects, so with thousands of connections a fixed count has them
    scanned again and again, in pauses that every player feels.
    """
    if _set_thresholds not in gc.callbacks:
        gc.freeze()
        gc.callbacks.append(_set_thresholds)
        _set_thresholds("stop", {})


def _set_thresholds(phase: str, _info: dict[str, int]) -> None:
    if phase == "stop":
        gc.set_threshold(max(10_000, int(sys.getallocatedblocks() * _HEAP_GROWTH)), 0, 0)
