"""Saying which folder's disk is full, since the error of a failed write names none."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from trio_arena.failures import HostFault
from trio_arena.net.tasks import leaves


@contextmanager
def naming_full_disk(folders: Sequence[Path]) -> Iterator[None]:
    """If the block runs out of space, raise a `HostFault` that names the folder with the least.

    That is one of the `folders` that it writes to, or the one for temporary files.
    """
    try:
        yield
    except Exception as error:
        cause = leaves(error)[0]
        # A worker's error reaches us only as text.
        is_full = os.strerror(errno.ENOSPC) in str(cause)
        if not (is_full and isinstance(cause, OSError | HostFault)):
            raise
        used = filter(Path.exists, [*folders, Path(tempfile.gettempdir())])
        fullest = min(used, key=lambda each: shutil.disk_usage(each).free)
        raise HostFault(f"no space is left on the disk of {fullest}; free some") from None
