"""Times mgb and its peers side by side, checks every result, and writes a report."""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .harness.case import Cell
from .harness.comparison import compare, log_size
from .harness.contenders import CONTENDERS
from .harness.report import NOT_SIDE_BY_SIDE, all_times, report
from .harness.results import Phase, Results, describe_machine
from .harness.runner import FIRST_CALL_SIZE, FIRST_CALLS, Runner
from .suites import SIZES, SUITES, load_suite

Step = tuple[str, Callable[[], None]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    exponents, contenders = [log_size(size) for size in SIZES], list(CONTENDERS)
    add("--suite", choices=SUITES, default=SUITES[0])
    add("--workloads", nargs="+", metavar="NAME", help="the names of their functions")
    add("--sizes", nargs="+", type=int, choices=exponents, default=exponents)
    add("--contenders", nargs="+", choices=contenders, default=contenders)
    add("--phases", nargs="+", type=Phase, choices=list(Phase), default=list(Phase))
    add("--saved", type=Path, help="a results.json, for the times not measured now")
    add("--output", type=Path, default=Path("build/bench"), help="the report's folder")
    add("--cache", type=Path, default=Path(".cache/bench"), help="for the peers' code")
    add("--no-chart", action="store_true")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--check-only", action="store_true", help="compile and check; time nothing")
    only("--report-only", action="store_true", help="report the saved times")
    options = parser.parse_args()

    names = list(load_suite(options.suite))
    if unknown := set(options.workloads or []) - set(names):
        parser.error(f"no workload {min(unknown)}; choose from {' '.join(names)}")
    if options.saved and not options.saved.is_file():
        parser.error(f"no file {options.saved}")
    if options.report_only and not options.saved:
        parser.error("--report-only needs --saved")
    options.cells = [
        Cell(options.suite, name, 1 << exponent)
        for name in options.workloads or names
        for exponent in options.sizes
    ]
    return options


def plan(runner: Runner, options: argparse.Namespace) -> list[Step]:
    def for_each_cell(action: Callable[[Cell], None]) -> list[Step]:
        return [
            (f"{cell.name} at 2^{log_size(cell.size)}", partial(action, cell))
            for cell in options.cells
        ]

    if options.report_only:
        return []
    if options.check_only:
        return for_each_cell(runner.check)

    steps = []
    if {Phase.CALLS, Phase.WARM, Phase.BANDWIDTH} & set(options.phases):
        steps += for_each_cell(partial(runner.time_calls, phases=options.phases))
    cells = [cell for cell in options.cells if cell.size == FIRST_CALL_SIZE]
    if Phase.FIRST in options.phases and cells:
        steps += [
            (
                f"first calls of {column}",
                partial(runner.time_first_calls, column, cells),
            )
            for column, contender in FIRST_CALLS.items()
            if contender in options.contenders
        ]
    if Phase.TINY in options.phases and "mgb" in options.contenders:
        steps.append(("tiny calls", runner.time_tiny_calls))
    return steps


def write_report(results: Results, options: argparse.Namespace) -> None:
    cells, folder = options.cells, options.output
    text = report(results, cells, options.phases)
    print(f"\n{text}")
    (folder / "report.md").write_text(text)
    (folder / "times.md").write_text(all_times(results, cells))

    comparisons = compare(results, Phase.CALLS, cells)
    if comparisons and not options.no_chart:
        from .harness.chart import draw_chart  # Matplotlib is slow to load.

        caption = f"{results.machine}."
        if not results.is_side_by_side(cells, [Phase.CALLS]):
            caption += f"\n{NOT_SIDE_BY_SIDE}"
        draw_chart(comparisons, caption, folder / "chart.svg")
    print(f"The report, every time and the chart are in {folder}", file=sys.stderr)


def main() -> None:
    options = parse_options()
    if options.saved:
        results = Results.load(options.saved)
    else:
        results = Results(describe_machine())
    options.output.mkdir(parents=True, exist_ok=True)

    with Runner(options.contenders, options.cache.resolve(), results) as runner:
        steps, start = plan(runner, options), time.monotonic()
        for number, (title, step) in enumerate(steps, 1):
            elapsed = time.monotonic() - start
            print(f"[{number}/{len(steps)}, {elapsed:.0f} s] {title}", file=sys.stderr)
            step()
            if not options.check_only:
                results.save(options.output / "results.json")

    if not options.check_only:
        write_report(results, options)
    if runner.failures:
        sys.exit("\n".join(["These failed, and are left out:", *runner.failures]))


if __name__ == "__main__":
    main()
