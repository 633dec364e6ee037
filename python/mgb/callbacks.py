"""Python functions as tensor externals, and the exceptions that they raise."""

import ctypes
import functools
import threading
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from . import _core

# `MgbEntry`: a context, a call and a status.
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)

# A tensor function runs on its caller's thread, and the first failure ends the call.
_pending = threading.local()


class ExternalError(RuntimeError):
    """An external tensor function returned a status other than 0."""


def as_entry(function: Callable[..., object], is_on_device: bool = False) -> Any:
    """A C function that calls `function` on views of its inputs and outputs.

    On a device, each is a DLPack array and the axes on which that is reversed.
    """
    run = functools.partial(_core.run_callback, function, is_on_device, _pending)
    return ENTRY(run)


def address_of(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def raise_failure(message: bytes) -> NoReturn:
    error = vars(_pending).pop("error", None)
    text = message.decode(errors="replace")
    # A caller that did not come through Python leaves its exception behind.
    if error is None or not text.endswith(type(error).__name__):
        raise ExternalError(text)
    # The frames hold views of memory that does not outlive the call.
    traceback.clear_frames(error.__traceback__)
    error.add_note(text)
    raise error
