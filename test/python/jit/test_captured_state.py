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

# Each defines `f(x)`. The statement after `---` changes what it gives.
GUARDED = {
    "global": """
        K = 2.5
        def f(x): return x * K
        --- K = 3.5""",
    "global's type": """
        K = 2
        def f(x): return x.astype(int) * K
        --- K = 2.0""",
    "sign of zero": """
        K = 0.0
        def f(x): return x * K
        --- K = -0.0""",
    "shadowed builtin": """
        def f(x): return abs(x)
        --- abs = np.negative""",
    "closure": """
        def make(k):
            def change():
                nonlocal k
                k += 1
            return (lambda x: x * k), change
        f, change = make(2)
        --- change()""",
    "helper's global": """
        K = 2
        def helper(x): return [x * K for _ in range(1)][0]
        def f(x): return helper(x)
        --- K = 3""",
    "helper": """
        def helper(x): return x + 1
        def f(x): return helper(x)
        --- def helper(x): return x + 2""",
    "helper's code": """
        def helper(x): return x + 1
        def f(x): return helper(x)
        --- helper.__code__ = (lambda x: x + 2).__code__""",
    "compiled helper": """
        K = 2
        helper = mgb.jit(lambda x: x * K)
        def f(x): return helper(x) + 1
        --- K = 3""",
    "decorated helper": """
        K = 2
        @np.errstate(all="ignore")
        def helper(x): return x * K
        def f(x): return helper(x)
        --- K = 3""",
    "default": """
        def f(x, k=2.0): return x * k
        --- f.__defaults__ = (3.0,)""",
    "mutable default": """
        def f(x, *, k=[2]): return x * k[0]
        --- f.__kwdefaults__["k"][0] = 3""",
    "function attribute": """
        def f(x): return x * f.k
        f.k = 2
        --- f.k = 3""",
    "partial": """
        scale = functools.partial(lambda x, k: x * k, k=2)
        def f(x): return scale(x)
        --- scale.keywords["k"] = 3""",
    "module attribute": """
        config = types.ModuleType("config")
        config.k, config.clock = 2, random.random
        def f(x): return x * config.k * np.pi * math.sqrt(2)
        --- config.k = 3""",
    "module that is passed around": """
        config = types.ModuleType("config")
        config.k = 2
        def f(x): return x * (lambda c: c.k)(config if x.ndim else np)
        --- config.k = 3""",
    "import in the function": """
        config = modules["some_config"] = types.ModuleType("some_config")
        config.k = 2
        def f(x):
            from some_config import k
            return x * k
        --- config.k = 3""",
    "namespace": """
        config = types.SimpleNamespace(inner=types.SimpleNamespace(k=2))
        config.unused = random.Random()
        def f(x): return x * config.inner.k
        --- config.inner.k = 3""",
    "self": """
        class Layer:
            def __init__(self): self.lr = random.random()
            def __call__(self, x): return x * self.lr
        f = Layer()
        --- f.lr += 1""",
    "class attribute": """
        class Base: k = 2
        class Layer(Base):
            def apply(self, x): return x * self.k
        f = Layer().apply
        --- Base.k = 3""",
    "attribute that shadows the class's": """
        class Layer: k = 2
        layer = Layer()
        def f(x): return x * layer.k
        --- layer.k = 3""",
    "class of an instance": """
        class A: k = 2
        class B: k = 3
        layer = A()
        def f(x): return x * layer.k
        --- layer.__class__ = B""",
    "property": """
        K = 2
        class Layer:
            @property
            def k(self): return self._k * K
        layer = Layer()
        layer._k = 1
        def f(x): return x * layer.k
        --- layer._k = 3""",
    "slot": """
        @dataclasses.dataclass(slots=True)
        class Config: k: int
        config = Config(2)
        def f(x): return x * config.k
        --- config.k = 3""",
    "frozen dataclass": """
        @dataclasses.dataclass(frozen=True)
        class Config: k: list
        config = Config([2])
        def f(x): return x * config.k[0]
        --- config.k[0] = 3""",
    "constructor": """
        K = 2
        class Scale:
            def __init__(self): self.k = K
        def f(x): return x * Scale().k
        --- K = 3""",
    "computed attribute": """
        config = types.SimpleNamespace(k1=2)
        def f(x): return x * getattr(config, "k" + str(x.ndim))
        --- config.k1 = 3""",
    "attribute that appears": """
        config = types.SimpleNamespace()
        def f(x): return x * getattr(config, "k", 2)
        --- config.k = 3""",
    "__getattr__": """
        class Config:
            def __getattr__(self, name): return VALUES[name]
        VALUES, config = {"k": 2}, Config()
        def f(x): return x * config.k
        --- VALUES["k"] = 3""",
    "enum": """
        Mode = enum.Enum("Mode", "UP DOWN")
        mode = Mode.UP
        def f(x): return x if mode is Mode.UP else -x
        --- mode = Mode.DOWN""",
    "dict item": """
        config = {"a": ({"k": 2},)}
        def f(x): return x * config["a"][0].get("k")
        --- config["a"][0]["k"] = 3""",
    "order of a dict": """
        config = collections.OrderedDict(a=2, b=3)
        def f(x): return x * next(iter(config.values()))
        --- config.move_to_end("a")""",
    "list": """
        steps = [np.sqrt]
        def f(x): return functools.reduce(lambda y, step: step(y), steps, x)
        --- steps.append(np.negative)""",
    "set": """
        flags = {"a"}
        def f(x): return -x if "negate" in flags else x + 1
        --- flags.add("negate")""",
    "bound builtin method": """
        config = {"k": 2}
        get = config.get
        def f(x): return x * get("k")
        --- config["k"] = 3""",
    "environment": """
        def f(x): return x * int(os.environ.get("SOME_SCALE", "2"))
        --- monkeypatch.setenv("SOME_SCALE", "3")""",
    "array": """
        W = np.ones(4, np.float32)
        def f(x): return x * W
        --- W = W + 1""",
    "array's elements": """
        W = np.ones(4, np.float32)
        def f(x): return x * W
        --- W[3] = 5""",
    "array's shape": """
        W = np.ones(4, np.float32)
        def f(x): return x * W
        --- W.resize((4, 1), refcheck=False)""",
    "array that NumPy computes on": """
        W = np.ones(8, np.float32)[::-2]
        def f(x): return x * (W + 1)
        --- W[3] = 5""",
    "array that is used both ways": """
        W = np.ones(4, np.float32)
        def f(x): return [y * W for y in (x, 2)]
        --- W[3] = 5""",
    "array under two names": """
        V = W = np.ones(4, np.float32)
        def f(x): return x * W + V.sum()
        --- W[3] = 5""",
    "array that a helper passes on": """
        W = np.ones(4, np.float32)
        def f(x): return x * (w := W) + w[3]
        --- W[3] = 5""",
    "array that a comprehension reads": """
        def make(W): return lambda x: x * W + sum([W * 2 for _ in "a"][0])
        V = np.ones(4, np.float32)
        f = make(V)
        --- V[3] = 5""",
    "array that is scaled": """
        W = np.ones(4, np.float32)
        def f(x, k=2.0): return W * k * x
        --- W[3] = 5""",
    "class that a library makes": """
        Config = dataclasses.make_dataclass("Config", [], namespace={"k": 2})
        config = Config()
        def f(x): return x * config.k
        --- Config.k = 3""",
    "byte-swapped array": """
        W = np.ones(4, ">f4")
        def f(x): return x * W
        --- W[3] = 5""",
    "array that decides a branch": """
        layers = [types.SimpleNamespace(W=np.ones(4))]
        def f(x): return -x if layers[0].W[0] > 1 else x + 1
        --- layers[0].W += 1""",
    "parsed arguments": """
        import argparse, pathlib
        args = argparse.Namespace(k=2, path=pathlib.Path("a"))
        def f(x): return x * args.k
        --- args.k = 3""",
    "equality of namespaces": """
        a, b = types.SimpleNamespace(k=1), types.SimpleNamespace(k=1)
        def f(x): return x * (a == b)
        --- b.k = 2""",
    "format string": """
        class Config: k = 2
        def f(x): return x * int("{0.k}".format(Config))
        --- Config.k = 3""",
    "__repr__": """
        class Config:
            def __repr__(self): return K
        K, config = "a", Config()
        def f(x): return x * len(f"{config}")
        --- K += K""",
    "attributes that NumPy looks for": """
        class Like:
            dtype = np.dtype("f8")
            def sum(self, **options): return K
        K, like = 2, Like()
        def f(x): return x.astype(like) * np.sum(like)
        --- K = 3""",
    "compiled function's attribute": """
        helper = mgb.jit(np.negative)
        helper.k = 2
        def f(x): return helper(x) * getattr(helper, "k")
        --- helper.k = 3""",
    "logger's level": """
        log = logging.Logger("own", 2)
        def f(x): return x * log.level
        --- log.setLevel(3)""",
    "beside logging": """
        K, log = 2, logging.getLogger("quiet")
        def f(x):
            log.debug("tracing")
            if x.ndim > 5: raise ValueError(f"not a {type(x)}")
            return x * K
        --- K = 3""",
}

UNGUARDABLE = {
    "np.random": "def f(x): return x + np.random.rand(4)",
    "generator": "rng = np.random.default_rng(0)\ndef f(x): return x + rng.random()",
    "new generator": "def f(x): return x + np.random.default_rng().random()",
    "namespace's random": "def f(x): return x + x.__array_namespace__().random.rand()",
    "random": "def f(x): return x + random.random()",
    "clock": "import time\ndef f(x): return x + time.perf_counter_ns() % 10**6",
    "iterator": "counter = iter(range(9))\ndef f(x): return x + next(counter)",
    "counter": "n = 0\ndef f(x):\n global n\n n += 1\n return x + n",
    "queue": "queue = [1, 2, 3, 4]\ndef f(x): return x + queue.pop()",
    "array that is stepped": """
        W = np.zeros(4)
        def f(x):
            y = x + W
            W[:] += 1
            return y""",
    "array whose base is stepped": """
        B = np.zeros(8)
        W = B[:4]
        def f(x): return (x + W, np.add(B, 1, B))[0]""",
    "eval": "def f(x): return x + eval('random.random()')",
    "frompyfunc": """
        draw = np.frompyfunc(lambda _: random.random(), 1, 1)
        def f(x): return x + draw(0)""",
}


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
