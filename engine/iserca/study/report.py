"""Writes an experiment's results as a table, a figure and the paper's table of deviations."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from iserca.disk.atomic import replacing
from iserca.study.experiment import LEARNED, NEIGHBORS, RATIOS, SPACES, PurityRuns

FILES = ("purity.csv", "purity.png", "purity.svg", "deviations.md")
# Okabe and Ito's colors, with lines and markers that differ too, for color-blind readers.
_STYLES = [
    ("#999999", ":"),
    ("#555555", "--"),
    ("#56B4E9", "-."),
    ("#E69F00", "s-"),
    ("#009E73", "^-"),
    ("#0072B2", "o-"),
    ("#D55E00", "D-"),
]


def write_report(
    results: PurityRuns, title: str, folder: Path, inputs: Iterable[Path] = ()
) -> None:
    """Write FILES into an existing folder, never over one of `inputs`."""
    table, *pictures, deviations = (folder / name for name in FILES)
    protected = list(inputs)
    with (
        replacing(table, protected) as draft,
        draft.open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(["run", "positive_ratio", "space", *(f"p{n}" for n in NEIGHBORS)])
        for run, ratio, space in np.ndindex(results.purity.shape[:3]):
            purity = (f"{one:.4f}" for one in results.purity[run, ratio, space])
            writer.writerow([run, RATIOS[ratio], SPACES[space], *purity])
    figure = _figure(results, title)
    for picture in pictures:
        with replacing(picture, protected) as draft:
            figure.savefig(draft, dpi=110)
    with replacing(deviations, protected) as draft:
        draft.write_text(deviation_table(results) + "\n", encoding="utf-8")


def mean_table(results: PurityRuns) -> str:
    """In Markdown."""
    return _table("Mean p(7)", {space: results.mean(space, 7) for space in SPACES})


def deviation_table(results: PurityRuns) -> str:
    """The paper's Table 1, in Markdown."""
    return _table("Deviation of p(7)", {space: results.deviation(space, 7) for space in LEARNED})


def _table(corner: str, rows: dict[str, Iterable[float]]) -> str:
    lines = [[corner, *(f"{ratio:.2f}" for ratio in RATIOS)], ["---"] * (len(RATIOS) + 1)]
    lines += [[space, *(f"{one:.3f}" for one in values)] for space, values in rows.items()]
    return "\n".join(
        "| " + " | ".join([f"{name:22}", *(f"{cell:5}" for cell in cells)]) + " |"
        for name, *cells in lines
    )


def _figure(results: PurityRuns, title: str) -> Figure:
    figure = Figure(figsize=(9.5, 3.8), layout="constrained")
    for axes, n in zip(figure.subplots(1, 2, sharey=True), NEIGHBORS, strict=True):
        for space, (color, style) in zip(SPACES, _STYLES, strict=True):
            axes.plot(RATIOS, results.mean(space, n), style, color=color, label=space, markersize=4)
        axes.set(xlabel="Share of rows in must-links", xticks=RATIOS, title=f"Mean p({n})")
        axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle(f"{title}: neighbor purity over {len(results.purity)} runs", parse_math=False)
    return figure
