"""A Windows job object, which ends a program's children with it, however we ourselves end."""

import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

#: Has a new process wait, so that it is in the job before it can start a child.
CREATE_SUSPENDED = 0x4

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the third field, the flags, is set.
_LIMITS = struct.pack("qqINNINII6Q4N", 0, 0, _KILL_ON_CLOSE, *[0] * 16)


@contextmanager
def job_around(pid: int) -> Iterator[None]:
    """End the process `pid`, and all that it starts, when the block or our process ends."""
    if sys.platform != "win32":
        yield
    else:
        import ctypes
        from ctypes.wintypes import HANDLE

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
        job = HANDLE(kernel.CreateJobObjectW(None, None))
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, _LIMITS, len(_LIMITS))
        process = HANDLE(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        try:
            yield
        finally:
            kernel.CloseHandle(job)
