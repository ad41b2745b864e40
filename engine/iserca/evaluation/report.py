"""A check of the labels as one page of HTML, for a browser, a printer or the window."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape

from iserca.evaluation.quality import Accuracy, Estimate

_ON_A_PAGE = 8  # errors, and confusions
_LETTERS = 70  # of a row's text
_ORIGINS = {False: "Predicted", True: "Given"}
_STYLE = """
body { font: 10.5pt/1.35 system-ui, sans-serif; max-width: 50em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 15pt; } h2 { font-size: 13pt; } h3 { font-size: 11pt; margin: 1.1em 0 0.2em; }
table { border-collapse: collapse; width: 100%; } th { border-bottom: 1px solid #888; }
td { border-bottom: 1px solid #ddd; } td, th { padding: 2px 10px 2px 0; vertical-align: top; }
@page { margin: 16mm; } @media print { body { margin: 0; max-width: none; font-size: 9pt; } }
"""
_METHOD = (
    "Predicted and given rows were drawn at random, and shown mixed and without their labels. "
    "A label is right if the person chose its group. The intervals are Wilson's; for all rows, "
    "the two kinds are weighted by their numbers. An unsure answer widens an interval. "
    "The figures hold for the labels as they were before the check."
)


@dataclass(frozen=True)
class CheckRecord:
    """A finished check: of the labels, or of the neighbor purity."""

    time: float
    author: str
    result: Accuracy | Estimate

    @property
    def date(self) -> str:
        return f"{datetime.fromtimestamp(self.time):%Y-%m-%d %H:%M}"

    @property
    def headline(self) -> str:
        if isinstance(result := self.result, Estimate):
            return f"Neighbor purity: {result}"
        if not result.n_given or not result.n_predicted:
            return f"{'Given' if result.n_given else 'Predicted'} labels right: {result.overall}"
        return f"Labels right: {result.overall}"


def findings_html(
    record: CheckRecord, describe: Callable[[int], str], most: int | None = None
) -> str:
    """The figures, and the `most` first confusions and errors. `describe` says what a row is."""
    result = record.result
    parts = [f"<h2>{record.headline}</h2>"]
    header = ["Asked", "Right", "Wrong", "Unsure", "Share right"]
    if isinstance(result, Estimate):
        return parts[0] + _table(["", *header], [["Pairs of neighbors", *_counts(result)]])
    sizes = [(given, n) for given, n in ((False, result.n_predicted), (True, result.n_given)) if n]
    lines = [[_ORIGINS[given], f"{n:,}", *_counts(result.of(given))] for given, n in sizes]
    parts.append(_table(["Labels", "Rows", *header], lines))
    if confusions := [[*pair, n] for pair, n in result.confusions if n > 1]:
        parts.append(
            _section("Repeated confusions", ["Label", "Should be", "Times"], confusions, most)
        )
    if errors := result.errors:
        lines = [
            [row, _cut(describe(row)), label, answer, _ORIGINS[is_given].lower()]
            for row, is_given, label, answer in errors
        ]
        parts.append(_section("Errors", ["Row", "", "Label", "Should be", "Origin"], lines, most))
    return "".join(parts)


def report_html(
    record: CheckRecord, name: str, facts: Sequence[str], describe: Callable[[int], str]
) -> str:
    """The whole page about the data called `name`. It loads nothing from elsewhere."""
    title = escape(f"Quality of the labels of {name}")
    about = escape(" ".join([f"Checked by {record.author} on {record.date}.", *facts]))
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1><p>{about}</p>"
        f"{findings_html(record, describe, _ON_A_PAGE)}<h3>Method</h3><p>{_METHOD}</p></html>"
    )


def _cut(text: str) -> str:
    return text if len(text) <= _LETTERS else f"{text[: _LETTERS - 1]}…"


def _counts(share: Estimate) -> list[object]:
    return [share.right + share.wrong + share.unsure, share.right, share.wrong, share.unsure, share]


def _section(title: str, header: list[str], lines: Sequence[list[object]], most: int | None) -> str:
    if most and len(lines) > most:
        title += f" ({most} of {len(lines):,})"
    return f"<h3>{title}</h3>{_table(header, lines[:most])}"


def _table(header: list[str], lines: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f'<{tag} align="left">{escape(str(c))}</{tag}>' for c in cells)

    body = "".join(line("td", cells) for cells in lines)
    return f'<table width="100%" cellpadding="3">{line("th", header)}{body}</table>'
