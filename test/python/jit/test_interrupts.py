"""Ctrl-C reaches the caller, and leaves the process usable."""

import ctypes
import inspect
import itertools
import os
import signal
import sys
import threading
import time
import types

import numpy as np
import pytest

import mgb
from mgb.tracing import is_tracing
from support.jitting import assert_same, numbers

GAIN = numbers(5, seed=1)


@pytest.fixture(autouse=True)
def _signal_is_heeded():
    """A shell has its background jobs ignore it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def program(x):
    y = np.zeros(5, x.dtype)
    y[1:] = np.sort(x * GAIN)[1:]
    return y


def interrupt_at(count, function, *args):
    """Whether it got so far. Python looks for signals at these same events."""
    events = itertools.count()

    def profile(frame, event, argument):
        # Closing a generator is a call too, whose exception Python would drop.
        is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
        is_checked = event == "c_return" or (event == "call" and not is_generator)
        if is_checked and next(events) == count:
            raise KeyboardInterrupt

    try:
        sys.setprofile(profile)
        function(*args)
        sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    assert next(events) <= count, "the interrupt was lost"
    return False


def test_anywhere_in_a_first_call():
    x, tracer = numbers(5), sys.gettrace()
    mgb.jit(program)(x)
    for count in itertools.count(step=13):
        compiled = mgb.jit(program)
        was_interrupted = interrupt_at(count, compiled, x)
        assert not is_tracing()
        assert sys.gettrace() is tracer
        assert_same(compiled(x), program(x))
        assert type(np) is types.ModuleType
        if not was_interrupted:
            break
    assert count > 100


def test_just_before_a_library_call():
    """The signal comes while native code runs, and so waits for the next Python."""
    send = ctypes.cast(ctypes.CDLL(None)["raise"], ctypes.c_void_p).value
    mgb.register_extern("send_signal", send)
    send_signal = mgb.Extern("send_signal", "(i32) -> i32")
    compiled = mgb.jit(lambda x, number: np.sort(x + send_signal(number)))
    x = numbers(5, dtype=np.int32)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            compiled(x, np.array(signal.SIGINT, np.int32))
        assert_same(compiled(x, np.array(0, np.int32)), np.sort(x))


def test_while_compiling(monkeypatch):
    def chain(x):
        for i in range(60):
            x = x[::-1] * (x.max() - i) % 11
        return x

    compiled, x = mgb.jit(chain), numbers(9, dtype=np.int64)
    make_source = mgb.options.Options.source

    def source(*args):
        """The timer's thread gets its turn when the compiler lets go of the GIL."""
        made = make_source(*args)
        threading.Timer(0.005, os.kill, (os.getpid(), signal.SIGINT)).start()
        return made

    def call_and_wait():
        compiled(x)
        time.sleep(60)

    with monkeypatch.context() as patch:
        patch.setattr(mgb.options.Options, "source", source)
        with pytest.raises(KeyboardInterrupt):
            call_and_wait()
    assert_same(compiled(x), chain(x))
