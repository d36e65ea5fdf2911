"""The system calls that the sandbox refuses, as a filter for the kernel."""

import errno
import struct

# Each one's number on x86-64 and on 64-bit Arm.
_REFUSED = {
    "sched_setaffinity": (203, 122),  # would undo the limit of one core
    "io_uring_setup": (425, 425),  # its threads choose their own cores
    "memfd_create": (319, 279),  # these hold memory that no process is seen to have
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    "tee": (276, 77),  # would read a question without starting the clock
    "add_key": (248, 217),  # the user's keyring is not private to a namespace
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),  # large parts of the kernel that no bot needs
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
#: Each machine's column above, and the kernel's name for it.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE = 0, 4
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000 | errno.ENOSYS
_X32_CALLS = 0x40000000


def system_call_filter(machine: str) -> bytes:
    """A classic BPF program. Calls of another architecture all fail, as their numbers differ."""
    column, architecture = MACHINES[machine]
    tests = [(_IF_AT_LEAST, _X32_CALLS), *((_IF_EQUAL, n[column]) for n in _REFUSED.values())]
    # An instruction is a code, how many others to skip if true and if false, and a value.
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 0, len(tests) + 2, architecture),
        (_LOAD, 0, 0, _NUMBER),
        *((code, len(tests) - index, 0, value) for index, (code, value) in enumerate(tests)),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _FAIL),
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)
