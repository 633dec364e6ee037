"""Has the contenders take turns at each cell."""

import math
import statistics
import sys
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ..suites import SIZES
from .case import Case, Cell, write_case
from .contenders import CONTENDERS, Call, bind_mgb_with_out, cache_variables
from .results import TINY_CALLS, Measurement, Phase, Results
from .tiny_calls import time_tiny_calls
from .worker import WARM_ALLOCATOR, Worker, load, sample, unload

FIRST_CALL_SIZE = 1 << 16
# Those whose first call is timed, by column. The second finds the first one's cache.
FIRST_CALLS = {"mgb": "mgb", "mgb-cached": "mgb", "jax": "jax", "torch": "torch"}
# A peer this many times slower than another is not worth many samples.
FAR_BEHIND = 2


def _time_copies() -> dict[str, tuple[float, int]]:
    from .bandwidth import time_copies  # Only this worker should load Numba.

    return time_copies()


class Runner(ExitStack):
    def __init__(self, contenders: list[str], cache: Path, results: Results) -> None:
        super().__init__()
        self.failures: list[str] = []
        self._contenders = [name for name in CONTENDERS if name in contenders]
        self._cache, self._results = cache, results
        self._run = datetime.now().isoformat()
        self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="mgb-")))
        self._workers: dict[tuple[str, bool], Worker] = {}

    def check(self, cell: Cell) -> None:
        """Compiles and checks without timing, which fills the peers' caches."""
        with self._prepare(cell) as case:
            for name in self._contenders:
                with self._attempt(Phase.CALLS, cell, name):
                    self._worker(name).run(load, CONTENDERS[name], case)
                    self._worker(name).run(unload)

    def time_calls(self, cell: Cell, phases: list[Phase]) -> None:
        """Runs those of CALLS, WARM and BANDWIDTH that are asked for and apply."""
        applies = {
            Phase.CALLS: True,
            Phase.WARM: cell.size == SIZES[-1],
            Phase.BANDWIDTH: cell.size == SIZES[-1]
            and cell.workload.memory_bound
            and "mgb" in self._contenders,
        }
        phases = [phase for phase in phases if applies.get(phase)]
        if not phases:
            return
        with self._prepare(cell) as case:
            for phase in phases:
                if phase == Phase.BANDWIDTH:
                    self._race(phase, case, {"mgb": bind_mgb_with_out})
                    self._time_copies(cell)
                else:
                    self._race(
                        phase, case, {x: CONTENDERS[x] for x in self._contenders}
                    )

    def time_first_calls(self, column: str, cells: list[Cell]) -> None:
        """In a new process, whose cache has at most what this run put there."""
        name = FIRST_CALLS[column]
        with closing(Worker(cache_variables(self._scratch / f"cold-{name}"))) as worker:
            for cell in cells:
                with (
                    self._prepare(cell) as case,
                    self._attempt(Phase.FIRST, cell, column),
                ):
                    seconds = worker.run(load, CONTENDERS[name], case)
                    self._record(Phase.FIRST, cell, column, seconds)

    def time_tiny_calls(self) -> None:
        for call, seconds in self._worker("mgb").run(time_tiny_calls).items():
            self._record(Phase.TINY, TINY_CALLS, call, seconds)

    def _race(
        self, phase: Phase, case: Case, binders: dict[str, Callable[[Case], Call]]
    ) -> None:
        # The largest arrays get one turn, so that one contender holds them at a time.
        turns, seconds = (1, 0.1) if case.cell.size == SIZES[-1] else (3, 0.012)
        samples: dict[str, list[float]] = {}
        for turn in range(turns):
            for name in list(samples if turn else binders):
                rivals = [statistics.median(samples[x]) for x in samples if x != "mgb"]
                best = math.inf if name == "mgb" else min(rivals, default=math.inf)
                earlier = samples.pop(name, [])  # A failure leaves it out.
                with self._attempt(phase, case.cell, name):
                    worker = self._worker(name, phase == Phase.WARM)
                    if turn == 0:
                        worker.run(load, binders[name], case)
                    taken = worker.run(sample, seconds, FAR_BEHIND * best)
                    samples[name] = earlier + taken
                    if turn == turns - 1:
                        worker.run(unload)
        for name, taken in samples.items():
            median = statistics.median(taken)
            self._record(phase, case.cell, name, median, case.bytes_moved)

    def _time_copies(self, cell: Cell) -> None:
        for name, (seconds, moved) in self._worker("copy").run(_time_copies).items():
            self._record(Phase.BANDWIDTH, cell, name, seconds, moved)

    def _record(
        self, phase: Phase, cell: Cell, name: str, seconds: float, moved: int = 0
    ) -> None:
        self._results.add(Measurement(phase, cell, name, self._run, seconds, moved))

    def _worker(self, name: str, is_warm: bool = False) -> Worker:
        if (name, is_warm) not in self._workers:
            # Only the peers' code outlives the run. Each has a folder of its own, as
            # Numba's cache would take a serial loop for the parallel one.
            folder = (self._scratch if name == "mgb" else self._cache) / name
            allocator = WARM_ALLOCATOR if is_warm else {}
            worker = Worker(cache_variables(folder) | allocator)
            self._workers[name, is_warm] = self.enter_context(closing(worker))
        return self._workers[name, is_warm]

    @contextmanager
    def _prepare(self, cell: Cell) -> Iterator[Case]:
        # Without a warm allocator, page faults take most of the reference's time.
        worker = self._worker("reference", is_warm=True)
        with TemporaryDirectory(dir=self._scratch) as folder:
            yield worker.run(write_case, cell, Path(folder))

    @contextmanager
    def _attempt(self, phase: Phase, cell: Cell, name: str) -> Iterator[None]:
        """Notes a wrong result, an error or a crash, and lets the run go on."""
        try:
            yield
        except RuntimeError as error:
            if isinstance(error, BrokenProcessPool):
                self._workers.pop((name, phase == Phase.WARM), None)
            self._results.discard(phase, cell, name)
            self.failures.append(f"{name} on {cell.name} at {cell.size}: {error}")
            print(f"error: {self.failures[-1]}", file=sys.stderr)
