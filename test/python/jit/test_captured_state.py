"""Whatever a function reads besides its arguments is current at each call."""

import collections
import dataclasses
import enum
import functools
import logging
import math
import os
import random
import sys
import textwrap
import types
import weakref

import numpy as np
import pytest
import scipy.stats

import mgb
from support.jitting import Counted, assert_same, check, numbers
from support.stateful_programs import GUARDED, UNGUARDABLE


@pytest.fixture
def scope(monkeypatch):
    modules = (
        collections,
        dataclasses,
        enum,
        functools,
        logging,
        math,
        mgb,
        os,
        random,
        types,
    )
    yield {module.__name__: module for module in modules} | {
        "__name__": "scope",
        "np": np,
        "monkeypatch": monkeypatch,
        "modules": sys.modules,
    }
    sys.modules.pop("some_config", None)


def as_bytes(result):
    return np.array(result).tobytes()


@pytest.mark.parametrize("name", GUARDED)
def test_guarded_state(name, scope):
    definition, change = textwrap.dedent(GUARDED[name]).split("--- ")
    exec(definition, scope)
    f, x = scope["f"], numbers(4)
    counted = Counted(f)
    before = check(f, x, compiled=counted)
    check(f, x, compiled=counted)
    assert counted.compiled.explain(x).retraces == ()
    assert counted.traces == 1

    exec(change, scope)
    after = check(f, x, compiled=counted)
    check(f, x, compiled=counted)
    assert as_bytes(after) != as_bytes(before)
    assert counted.traces <= 2


@pytest.mark.parametrize("name", UNGUARDABLE)
def test_unguardable_state_is_traced_each_time(name, scope):
    exec(textwrap.dedent(UNGUARDABLE[name]), scope)
    counted, x = Counted(scope["f"]), np.zeros(4)
    assert len({as_bytes(counted(x)) for _ in range(3)}) == 3
    assert counted.traces == 3
    assert counted.kernels <= 2
    assert "traced again on each call" in str(counted.compiled.explain(x))


def test_random_numbers_are_numpys_own():
    rng, twin = np.random.default_rng(1), np.random.default_rng(1)
    compiled, x = mgb.jit(lambda x, k: x * rng.random(4) + k), numbers(4)
    for k in (0.5, 1.5, 2.5):
        assert_same(compiled(x, k), x * twin.random(4) + k)
    assert compiled.explain(x, 0.5).retraces == (
        "`rng` is a Generator, whose state cannot be seen",
    )


class Optimiser:
    def __init__(self, rate):
        self.rate = rate

    @mgb.jit
    def step(self, x):
        return x - (1 - self.rate) * x


def test_methods_see_each_instance_and_new_floats_do_not_recompile():
    first, second, x = Optimiser(0.1), Optimiser(0.2), numbers(4)
    first.step(x)
    loaded = mgb.cache_info()[:3]
    for _ in range(3):
        for optimiser in (first, second):
            optimiser.rate *= 0.9
            assert_same(optimiser.step(x), x - (1 - optimiser.rate) * x)
    assert mgb.cache_info()[:3] == loaded
    assert len(first.step.explain(x).kernels) == 1


def test_a_store_that_changes_nothing_is_not_lost():
    state = types.SimpleNamespace(rate=None)

    @mgb.jit
    def f(x, rate):
        state.rate = rate
        return x * rate

    for rate in (0.5, 0.5, 0.5, 0.25):
        f(numbers(4), rate)
        assert type(state.rate) is float
        assert state.rate == rate
    state.rate = None
    f(numbers(4), 0.25)
    assert state.rate == 0.25


def test_too_much_state_is_traced_each_time():
    large, long = np.zeros(1 << 22), list(range(10**5))
    compiled, x = mgb.jit(lambda x: x + large[-1] + long[-1]), np.zeros(2)
    compiled(x)
    large[-1], long[-1] = 1, 2
    assert compiled(x).tolist() == [3, 3]
    assert len(compiled.explain(x).retraces) == 2


def test_an_array_that_is_only_an_operand_is_read_where_it_lies():
    class Layer:
        def __init__(self, size):
            self.gain, self.bias = np.ones(size), np.zeros(size)

        def __call__(self, x):
            return self.gain * np.abs(x) / self.gain.size + self.bias

    layers = [Layer(1 << 22), Layer(1)]

    def f(x):
        return layers[1](layers[0](x))

    counted, x = Counted(f), np.ones(1)
    for layer in layers * 2:
        layer.gain *= 2
        layer.bias[-1] += 1
        check(f, x, compiled=counted)
    assert counted.traces == 1
    assert counted.compiled.explain(x).notes == ()


def test_a_debuggers_trace_function_is_left_alone():
    weights, x = np.ones(4), numbers(4)
    compiled = mgb.jit(lambda x: [y * weights for y in (x, 2)])

    def debugger(*event):
        return None

    previous = sys.gettrace()
    sys.settrace(debugger)
    try:
        compiled(x)
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(previous)
    weights += 1
    assert_same(compiled(x), [x * weights, 2 * weights])


def test_large_libraries_and_hostile_objects_are_doubts():
    class Touchy(list):
        def __len__(self):
            raise RuntimeError("no length")

    touchy, x = Touchy([2]), numbers(4)
    for f in (lambda x: x * scipy.stats.norm.ppf(0.9), lambda x: x * touchy[0]):
        check(f, x)
        assert mgb.jit(f).explain(x).retraces


def test_plans_keep_only_so_many_dead_instances_alive():
    references = []
    for _ in range(20):
        optimiser = Optimiser(0.5)
        optimiser.history = np.empty(64 << 20, np.uint8)
        optimiser.step(numbers(4))
        references.append(weakref.ref(optimiser))
    assert sum(reference() is not None for reference in references) <= 5


def test_memory_behind_an_address_is_read_at_each_call():
    hidden, x = np.zeros(4), numbers(4)
    like = types.SimpleNamespace(__array_interface__=hidden.__array_interface__)
    compiled = mgb.jit(lambda x: x + np.array(like))
    for _ in range(2):
        hidden += 1
        assert_same(compiled(x), x + hidden)


def test_pure_skips_the_guards():
    state = types.SimpleNamespace(k=2)
    compiled, x = mgb.jit(pure=True)(lambda x: x * state.k), numbers(4)
    compiled(x)
    state.k = 3
    assert_same(compiled(x), x * 2)
