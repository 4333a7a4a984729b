"""Telling glibc how a daemon uses memory. With another C library these do nothing."""

import ctypes
import platform

# The numbers of mallopt(3).
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def use_one_arena() -> None:
    """Otherwise each thread keeps what it has freed. It must come before any thread is started."""
    if _GLIBC:
        _GLIBC.mallopt(_ARENA_MAX, 1)


def reuse_freed_buffers(size: int) -> None:
    """For buffers that every batch needs: faulting them in again costs more than filling them."""
    if _GLIBC:
        _GLIBC.mallopt(_MMAP_THRESHOLD, 2 * size)
        _GLIBC.mallopt(_TRIM_THRESHOLD, 8 * size)


def return_freed_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
