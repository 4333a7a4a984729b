"""Telling the C library that a worker needs the same large buffers again for every batch."""

import ctypes
import platform

from stream.topics.interface import BATCH_BYTES

# The numbers of mallopt(3).
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Otherwise glibc returns them to the kernel, and faulting them in again costs more than filling them.

    It must come before any thread is started.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_ARENA_MAX, 1)
        mallopt(_MMAP_THRESHOLD, 2 * BATCH_BYTES)
        mallopt(_TRIM_THRESHOLD, 8 * BATCH_BYTES)
