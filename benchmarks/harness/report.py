"""The results as Markdown."""

import statistics
from collections.abc import Callable, Iterable

from .case import Cell
from .comparison import Comparison, compare, log_size, mean_ratio
from .contenders import PEER_TITLES
from .results import TINY_CALLS, Phase, Results
from .tiny_calls import UFUNC

NOT_SIDE_BY_SIDE = "Not a side-by-side run: some times were saved by an earlier one."


def report(results: Results, cells: list[Cell], phases: list[Phase]) -> str:
    blocks = [f"Measured on {results.machine}."]
    if not results.is_side_by_side(cells, phases):
        blocks.append(f"**{NOT_SIDE_BY_SIDE}**")
    for phase, (heading, write) in _SECTIONS.items():
        if phase in phases and (section := write(results, cells)):
            blocks += [f"### {heading}", *section]
    return "\n\n".join(blocks) + "\n"


def all_times(results: Results, cells: list[Cell]) -> str:
    titles = {"mgb": "mgb", **PEER_TITLES}
    rows = [
        [cell.workload.title, _size(cell.size), phase]
        + [_figure(1e6 * found[x].seconds) if x in found else "" for x in titles]
        for cell in cells
        for phase in (Phase.CALLS, Phase.WARM)
        if (found := results.of(phase, cell))
    ]
    table = _table(["Workload", "Elements", "Phase", *titles.values()], rows)
    return f"Median microseconds for a call.\n\n{table}\n"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    lines.insert(1, "|---|" + "--:|" * (len(header) - 1))
    return "\n".join(lines)


def _figure(value: float) -> str:
    """To three significant digits."""
    return f"{float(f'{value:.3g}'):,.7g}"


def _size(size: int) -> str:
    return f"2^{log_size(size)}"


def _summary(comparisons: list[Comparison]) -> str:
    worst = min(comparisons, key=lambda x: x.ratio)
    return (
        f"The geometric mean of {len(comparisons)} cells is "
        f"**{mean_ratio(comparisons):.2f}x**. The worst is **{worst.ratio:.2f}x**: "
        f"{worst.cell.workload.title} at {_size(worst.cell.size)}."
    )


def _calls(results: Results, cells: list[Cell]) -> list[str]:
    comparisons = compare(results, Phase.CALLS, cells)
    if not comparisons:
        return []
    sizes = sorted({x.cell.size for x in comparisons})
    rows: dict[str, list[str]] = {}
    for x in comparisons:
        row = rows.setdefault(x.cell.workload.title, [""] * len(sizes))
        text = f"**{x.ratio:.2f}x** {x.peer} ({_figure(1e6 * x.seconds)})"
        row[sizes.index(x.cell.size)] = text
    rows["Geometric mean"] = [
        f"**{mean_ratio(x for x in comparisons if x.cell.size == size):.2f}x**"
        for size in sizes
    ]
    return [
        "Each cell has mgb's speed-up over the fastest peer, that peer, and mgb's "
        "microseconds for a call.",
        _table(["Workload", *map(_size, sizes)], ([k, *v] for k, v in rows.items())),
        _summary(comparisons),
    ]


def _warm(results: Results, cells: list[Cell]) -> list[str]:
    comparisons = compare(results, Phase.WARM, cells)
    if not comparisons:
        return []
    header = ["Workload", "mgb, ms", "Fastest peer", "Its ms", "Speed-up"]
    rows = (
        [
            x.cell.workload.title,
            _figure(1e3 * x.seconds),
            x.peer,
            _figure(1e3 * x.peer_seconds),
            f"{x.ratio:.2f}x",
        ]
        for x in comparisons
    )
    return [_table(header, rows), _summary(comparisons)]


def _bandwidth(results: Results, cells: list[Cell]) -> list[str]:
    rows, shares = [], []
    for cell in cells:
        found = results.of(Phase.BANDWIDTH, cell)
        rates = {name: x.bytes_moved / x.seconds / 1e9 for name, x in found.items()}
        if ours := rates.pop("mgb", None):
            best = max(rates, key=rates.__getitem__)
            shares.append(ours / rates[best])
            figures = map(_figure, (1e3 * found["mgb"].seconds, ours, rates[best]))
            rows.append([cell.workload.title, *figures, best, f"{shares[-1]:.0%}"])
    if not rows:
        return []
    header = ["Workload", "mgb, ms", "mgb, GB/s", "Copy, GB/s", "Best copy", "Share"]
    median, least = statistics.median(shares), min(shares)
    return [
        _table(header, rows),
        f"The median share is **{median:.0%}**, and the least **{least:.0%}**.",
    ]


def _first(results: Results, cells: list[Cell]) -> list[str]:
    titles = {
        "mgb": "mgb",
        "mgb-cached": "mgb from disk",
        "jax": "XLA",
        "torch": "Inductor",
    }
    rows = {
        cell.workload.title: {name: x.seconds for name, x in found.items()}
        for cell in cells
        if (found := results.of(Phase.FIRST, cell))
    }
    if not rows:
        return []
    medians = {
        name: statistics.median(column)
        for name in titles
        if (column := [row[name] for row in rows.values() if name in row])
    }
    table = _table(
        ["Milliseconds", *(titles[name] for name in medians)],
        (
            [title, *(_figure(1e3 * row[x]) if x in row else "" for x in medians)]
            for title, row in (rows | {"Median": medians}).items()
        ),
    )
    if not medians.keys() >= {"mgb", "mgb-cached", "jax"}:
        return [table]
    cold, cached = (medians[x] / medians["jax"] for x in ("mgb", "mgb-cached"))
    return [
        table,
        f"mgb takes **{cold:.2f}** of XLA's time, and **{cached:.2f}** from disk.",
    ]


def _tiny(results: Results, _: list[Cell]) -> list[str]:
    found = results.of(Phase.TINY, TINY_CALLS)
    rows = [
        [
            f"`{call}`",
            f"{1e6 * x.seconds:.2f}",
            f"{1e6 * (x.seconds - found[UFUNC].seconds):+.2f}",
        ]
        for call, x in found.items()
    ]
    return [_table(["Call on 8 elements", "µs", "Over NumPy's"], rows)] if rows else []


_SECTIONS: dict[Phase, tuple[str, Callable[[Results, list[Cell]], list[str]]]] = {
    Phase.CALLS: ("Against the fastest peer", _calls),
    Phase.WARM: ("With warm allocators", _warm),
    Phase.BANDWIDTH: ("Share of copy bandwidth", _bandwidth),
    Phase.FIRST: ("First call", _first),
    Phase.TINY: ("Cost of a call", _tiny),
}
