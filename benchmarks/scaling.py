"""Measures how the time and memory of a compile grow with the size of a function."""

import argparse
import os
import random
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

TRANSLATE = Path(__file__).parents[1] / "build/bin/mgb-translate"
TYPES = "!t = tensor<?x64xf32>\n!r = tensor<?x1xf32>\n!m = memref<?x64xf32>\n"

Lines = Iterator[str]


def binary(result: str, lhs: str, rhs: str, t: str = "!t") -> str:
    """A random mode, since kernels that are equal would compile only once."""
    mode = random.choice(["add", "sub", "mul"])
    return f"{result} = mgb.Elemwise {mode} {lhs}, {rhs} : ({t}, {t}) -> {t}"


def function(arguments: Iterable[str], body: Iterable[str], *results: str) -> Lines:
    types = ", ".join(["!t"] * len(results))
    yield f"func.func @f({', '.join(arguments)}) -> ({types}) {{"
    yield from body
    yield f"return {', '.join(results)} : {types}\n}}" if results else "return\n}"


def chain(ops: int) -> Lines:
    body = (binary(f"%y{i + 1}", f"%y{i}", "%x") for i in range(ops))
    return function(["%x: !t", "%y0: !t"], body, f"%y{ops}")


def diamonds(ops: int) -> Lines:
    def body() -> Lines:
        for i in range(ops // 3):
            yield binary(f"%a{i}", f"%y{i}", "%x")
            yield binary(f"%b{i}", f"%y{i}", "%y0")
            yield binary(f"%y{i + 1}", f"%a{i}", f"%b{i}")

    return function(["%x: !t", "%y0: !t"], body(), f"%y{ops // 3}")


def fan_in(ops: int) -> Lines:
    body = (binary(f"%y{i + 1}", f"%y{i}", f"%x{i}") for i in range(ops))
    return function(["%y0: !t", *(f"%x{i}: !t" for i in range(ops))], body, f"%y{ops}")


def scaled_copies(count: int) -> Lines:
    for i in range(count):
        yield f"%c{i} = mgb.sconst {random.uniform(1, 2):f} : f32"
        yield f"%y{i} = mgb.Elemwise mul %x, %c{i} : (!t, f32) -> !t"


def fan_out(ops: int) -> Lines:
    results = [f"%y{i}" for i in range(ops // 2)]
    return function(["%x: !t"], scaled_copies(ops // 2), *results)


def concat(ops: int) -> Lines:
    pieces = ", ".join(f"%y{i}" for i in range(ops // 2))
    types = ", ".join(["!t"] * (ops // 2))
    joined = f"%z = mgb.Concat {pieces} axis 0 : ({types}) -> !t"
    return function(["%x: !t"], [*scaled_copies(ops // 2), joined], "%z")


def sweeps(count: int) -> Lines:
    for i in range(count):
        yield f"%r{i} = mgb.Reduce max %y{i} axes [1] : !t -> !r"
        yield f"%y{i + 1} = mgb.Elemwise fuse_mul_add3 %y{i}, %x, %r{i}"
        yield ": (!t, !t, !r) -> !t"


def reductions(ops: int) -> Lines:
    return function(["%x: !t", "%y0: !t"], sweeps(ops // 2), f"%y{ops // 2}")


def loop(ops: int) -> Lines:
    body = [
        "%z = scf.for %i = %n to %m step %n iter_args(%y0 = %x) -> !t {",
        *sweeps(ops // 2),
        f"scf.yield %y{ops // 2} : !t\n}}",
    ]
    return function(["%x: !t", "%n: index", "%m: index"], body, "%z")


def fan_after_loop(ops: int) -> Lines:
    body = [
        "%x = scf.for %i = %n to %m step %n iter_args(%in = %w) -> !t {",
        binary("%out", "%in", "%in"),
        "scf.yield %out : !t\n}",
        *scaled_copies(ops // 2),
    ]
    results = [f"%y{i}" for i in range(ops // 2)]
    return function(["%w: !t", "%n: index", "%m: index"], body, *results)


def buffers(ops: int) -> Lines:
    def body() -> Lines:
        for i in range(ops // 2):
            yield binary(f"%y{i}", "%x", f"%b{i}", "!m")
            yield f"mgb.assign %y{i}, %b{i} : !m, !m"

    return function(["%x: !m", *(f"%b{i}: !m" for i in range(ops // 2))], body())


GRAPHS: dict[str, Callable[[int], Lines]] = {
    graph.__name__: graph
    for graph in (
        *(chain, diamonds, fan_in, fan_out, concat),
        *(reductions, loop, fan_after_loop, buffers),
    )
}


def write(graph: str, ops: int, path: Path) -> None:
    random.seed(0)
    path.write_text(TYPES + "\n".join(GRAPHS[graph](ops)))


def measure(source: Path, flags: list[str], limit: int) -> str:
    """CPU time, which other work on the machine hardly changes, and peak memory."""
    child = subprocess.Popen([TRANSLATE, source, "-o", os.devnull, *flags])
    resource.prlimit(child.pid, resource.RLIMIT_CPU, (limit, limit))
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    seconds = usage.ru_utime + usage.ru_stime
    if child.returncode != 0:
        return f"stopped after {seconds:.0f} s"
    return f"{seconds:.2f} s, {usage.ru_maxrss >> 10} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=list(GRAPHS))
    parser.add_argument("--ops", nargs="+", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--limit", type=int, default=300, help="seconds for a compile")
    parser.epilog = "Other options go to mgb-translate, in place of --mgb-to-object."
    options, flags = parser.parse_known_args()

    print("| Graph |", " | ".join(f"{ops:,} ops" for ops in options.ops), "|")
    print("|---|" + "--:|" * len(options.ops))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "graph.mlir")
        for graph in options.graphs:
            cells = []
            for ops in options.ops:
                write(graph, ops, source)
                cells.append(
                    measure(source, flags or ["--mgb-to-object"], options.limit)
                )
            print(f"| {graph} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
