"""Programs that read something besides their arguments."""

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
