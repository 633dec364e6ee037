"""Arrays that touch a page which faults, so that a stray read shows."""

import ctypes
import mmap

import numpy as np

_libc = ctypes.CDLL(None)
_PAGE = mmap.PAGESIZE


def fenced(array, at_end):
    """A dense copy whose last byte, or else its first, is next to such a page."""
    size = -(-array.nbytes // _PAGE) * _PAGE
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * _PAGE), np.uint8)
    for offset in 0, _PAGE + size:
        address = ctypes.c_void_p(memory.ctypes.data + offset)
        assert _libc.mprotect(address, _PAGE, 0) == 0
    start = _PAGE + (size - array.nbytes if at_end else 0)
    copy = np.ndarray(array.shape, array.dtype, memory, start)
    copy[...] = array
    return copy
