"""Settings of the whole interpreter that suit a server. Only a command may apply them."""

import gc
import sys

# While a bot thinks, the event loop waits this long for the GIL after each system call.
_SWITCH_SECONDS = 0.0005
_LEAST_THRESHOLD = 10_000


def tune_for_serving() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    if not any(isinstance(callback, _Pacer) for callback in gc.callbacks):
        gc.freeze()
        gc.set_threshold(_LEAST_THRESHOLD, 1, 1)
        gc.callbacks.append(_Pacer())


def next_threshold(threshold: int, *, freed: int, kept: int) -> int:
    """How many new objects to allow before collecting again, given the last collection's blocks.

    Each waiting task holds young objects. With thousands of connections, Python's fixed count has
    them scanned again and again, in pauses that every player feels. So collections that find
    little grow rare: one for each fourfold growth of the heap.
    """
    futile = freed < threshold // 10
    return max(_LEAST_THRESHOLD, min(4 * threshold, 2 * kept) if futile else kept // 20)


class _Pacer:
    """Counts blocks, since the collector's own count leaves out what finalizers free."""

    _blocks = 0

    def __call__(self, phase: str, _info: dict[str, int]) -> None:
        before, self._blocks = self._blocks, sys.getallocatedblocks()
        if phase == "stop":
            young = gc.get_threshold()[0]
            gc.set_threshold(next_threshold(young, freed=before - self._blocks, kept=self._blocks))
