"""The speed-ups as a chart: a bar for each workload, in a panel for each size."""

from fractions import Fraction
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .comparison import Comparison, log_size, mean_ratio

AHEAD, BEHIND, INK, FAINT = "#2f6fb7", "#d1603d", "#1f2328", "#6e7781"
STYLE = {
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "xtick.color": FAINT,
    "ytick.left": False,
    "svg.hashsalt": "mgb",  # Equal results give equal files.
}


def draw_chart(comparisons: list[Comparison], caption: str, path: Path) -> None:
    titles = list(dict.fromkeys(x.cell.workload.title for x in comparisons))
    sizes = sorted({x.cell.size for x in comparisons})
    ratios = [1, *(x.ratio for x in comparisons)]
    least, most = min(ratios), max(ratios)
    # The axis is logarithmic, and its last two fifths are left for the labels.
    limits = least / 1.15, most * max(2, (most / least) ** 0.65)
    ticks = [4.0**k for k in range(-2, 4) if least <= 4.0**k <= 1.5 * most]

    with matplotlib.rc_context(STYLE):
        figure = Figure((10, 1.4 + 0.26 * len(titles)), layout="constrained")
        panels = figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0]
        for panel, size in zip(panels, sizes, strict=True):
            column = [x for x in comparisons if x.cell.size == size]
            for x in column:
                row = titles.index(x.cell.workload.title)
                colour = AHEAD if x.ratio >= 1 else BEHIND
                panel.barh(row, x.ratio - 1, left=1, height=0.68, color=colour)
                panel.annotate(
                    f"{x.ratio:.{1 if x.ratio >= 2 else 2}f}x {x.peer}",
                    (max(x.ratio, 1), row),
                    xytext=(3, 0),
                    textcoords="offset points",
                    va="center",
                    fontsize=7.5,
                )
            panel.axvline(1, color=INK, linewidth=0.8)
            panel.set_xscale("log")
            panel.set_xlim(limits)
            panel.set_xticks(ticks, [f"{Fraction(tick)}x" for tick in ticks])
            panel.minorticks_off()
            heading = f"$2^{{{log_size(size)}}}$ elements: {mean_ratio(column):.1f}x"
            panel.set_title(heading, loc="left", fontsize=10)
        panels[0].set_yticks(range(len(titles)), titles)
        panels[0].set_ylim(len(titles) - 0.4, -0.6)
        figure.suptitle(
            "mgb's speed-up over the fastest of NumPy, numexpr, Numba, JAX and "
            f"Inductor: geometric mean {mean_ratio(comparisons):.1f}x",
            fontsize=11,
            fontweight="bold",
        )
        figure.supxlabel(caption, fontsize=8, color=FAINT)
        figure.savefig(path, metadata={"Date": None})
