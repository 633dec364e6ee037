"""Checks random graphs on every path for a given time, and shrinks each that fails.

The paths get equal time. One child process at a time runs the graphs, so that a crash
or a hang is a failure like any other.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass, replace

import numpy as np
import pytest

from support.cases import Case
from support.children import DEADLINE_SECONDS
from support.compilers import COMPILERS
from support.devices import require_opencl
from support.printer import to_ir
from support.shrinker import shrink
from support.trials import Fence

# A child never unloads the libraries that it builds.
TRIALS_PER_CHILD = 1000


@dataclass
class Failure:
    summary: str
    details: str = ""

    @property
    def kind(self):
        """What stays the same as a graph shrinks."""
        return re.sub(r"<.*>|\d+", "", self.summary)


def serve(connection, pocl_cache):
    os.environ.update(MGB_CACHE_DIR="", POCL_CACHE_DIR=pocl_cache)
    np.seterr(all="ignore")
    while True:
        trial, path, variant = connection.recv()
        try:
            trial.run(COMPILERS[path][variant])
            connection.send(None)
        except Exception as error:
            summary = traceback.format_exception_only(error)[0].splitlines()[0]
            connection.send(Failure(summary, str(error)))


class Runner:
    """Runs trials in a child, which it replaces as needed."""

    def __init__(self):
        self.child = None

    def run(self, trial, path, variant):
        """The trial's `Failure`, if it has one."""
        if not self.child:
            self.start()
        self.connection.send((trial, path, variant))
        # In short waits, so that time spent suspended does not count.
        if not any(self.connection.poll(1) for _ in range(DEADLINE_SECONDS)):
            self.stop()
            return Failure(f"no answer within {DEADLINE_SECONDS} s")
        try:
            failure = self.connection.recv()
        except EOFError:
            self.child.join()
            code = self.child.exitcode
            self.stop()
            return Failure(signal.strsignal(-code) if code < 0 else f"exit code {code}")
        self.trials_left -= 1
        if not self.trials_left:
            self.stop()
        return failure

    def start(self):
        context = multiprocessing.get_context("spawn")
        self.folder = tempfile.TemporaryDirectory()
        self.connection, theirs = context.Pipe()
        self.child = context.Process(target=serve, args=(theirs, self.folder.name))
        self.child.start()
        theirs.close()
        self.trials_left = TRIALS_PER_CHILD

    def stop(self):
        if self.child:
            self.child.kill()
            self.child.join()
            self.folder.cleanup()
            self.child = None


def choose(seed, path):
    """The trial and the variant that a seed stands for."""
    choices = random.Random(seed)
    case = Case(seed, exact=choices.random() < 0.5)
    trial = case.trial(choices.choice(case.growths))
    trial = replace(trial, fence=choices.choice([None, *Fence]))
    variant = choices.choice(list(COMPILERS[path]))
    return trial.dense() if path == "linalg" else trial, variant


def describe(trial):
    lines = [to_ir(trial.graph)]
    lines.append(f"specialised: {trial.is_specialised}, fence: {trial.fence}")
    for i, buffer in enumerate(trial.buffers):
        lines.append(f"buffer {i}: {buffer.layout}, shared: {buffer.is_shared}")
        if buffer.contents is not None:
            lines.append(f"  {np.array2string(buffer.contents, threshold=40)}")
    return "\n".join(lines)


def passes(runner, seed, path):
    """Runs one seed, and prints a small form of it if it fails."""
    trial, variant = choose(seed, path)
    failure = runner.run(trial, path, variant)
    if not failure:
        return True
    print(f"\nFAILED: {path} ({variant}), seed {seed}: {failure.summary}", flush=True)

    def fails_alike(candidate):
        nonlocal failure
        found = runner.run(candidate, path, variant)
        is_alike = found and found.kind == failure.kind
        failure = found if is_alike else failure
        return is_alike

    small = shrink(trial, fails_alike)
    print(describe(small), failure.details, sep="\n", flush=True)
    return False


@dataclass
class Tally:
    seeds: int = 0
    failures: int = 0
    seconds: float = 0


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--paths", nargs="+", choices=COMPILERS, default=COMPILERS)
    parser.add_argument("--first-seed", type=int, default=random.randrange(2**40))
    parser.add_argument("--count", type=int, help="stop after so many graphs")
    return parser.parse_args()


def usable(paths):
    """Without PoCL, each of its graphs would count as a failure."""
    try:
        if "pocl" in paths:
            require_opencl()
    except pytest.skip.Exception as reason:
        print(f"Leaving out pocl. {reason}", flush=True)
        return [path for path in paths if path != "pocl"] or sys.exit(1)
    return paths


def main():
    options = parse_options()
    np.seterr(all="ignore")
    print(f"Seeds from {options.first_seed}", flush=True)
    tallies = {path: Tally() for path in usable(options.paths)}
    deadline = time.monotonic() + 60 * options.minutes
    runner = Runner()
    try:
        # No seed is used twice, so the paths see as many graphs as they can.
        for seed in itertools.islice(
            itertools.count(options.first_seed), options.count
        ):
            start = time.monotonic()
            if start >= deadline:
                break
            path = min(tallies, key=lambda path: tallies[path].seconds)
            tallies[path].failures += not passes(runner, seed, path)
            tallies[path].seeds += 1
            tallies[path].seconds += time.monotonic() - start
    finally:
        runner.stop()
        print(f"\n{'path':<12}{'seeds':>8}{'failures':>10}")
        for path, tally in tallies.items():
            print(f"{path:<12}{tally.seeds:>8}{tally.failures:>10}")
        usages = map(
            resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        print(f"CPU time: {sum(x.ru_utime + x.ru_stime for x in usages) / 60:.1f} min")
    return any(tally.failures for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
