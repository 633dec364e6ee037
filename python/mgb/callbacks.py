"""Python functions as tensor externals, and the exceptions that they raise."""

import ctypes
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


def as_entry(
    function: Callable[..., object], view: Callable[[int], list[Any]] = _core.view_call
) -> Any:
    """A C function that calls `function` on views of its inputs and outputs."""

    def entry(context: int, call: int, status: int) -> int:
        try:
            if function(*view(call)) is not None:
                raise TypeError(
                    "a tensor function must fill its outputs, and return None"
                )
        except BaseException as error:
            # The frames hold views of memory that does not outlive the call.
            traceback.clear_frames(error.__traceback__)
            message = type(error).__name__.encode()[: _core.MESSAGE_BYTES // 2]
            _pending.failure = message, error
            ctypes.memmove(status, message + b"\0", len(message) + 1)
            return 1
        return 0

    return ENTRY(entry)


def address_of(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def raise_failure(message: bytes) -> NoReturn:
    cause, error = vars(_pending).pop("failure", (None, None))
    text = message.decode(errors="replace")
    # A caller that did not come through Python leaves its exception behind.
    if error is None or not message.endswith(cause):
        raise ExternalError(text)
    error.add_note(text)
    raise error
