"""A report's figures, as SVG that reads on a light page, on a dark one and on paper."""

import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import cycle
from typing import Any, Concatenate, ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sadc_platform.engine.detectors.lessons import Epoch
from sadc_platform.engine.metrics.confusion import FIGURES, TITLES
from sadc_platform.engine.metrics.thresholds import curve_to_draw
from sadc_platform.engine.reports.sheet import Result

_Arguments = ParamSpec("_Arguments")

_INK = "#3c4a44"
_DARK_INK = "<style>:root{color:#3c4a44}@media screen and (prefers-color-scheme:dark){:root{color:#b8c6bf}}</style>"
_COLOURS = ("#059669", "#d97706", "#3b82f6", "#c026d3", "#e11d48", "#0891b2", "#65a30d", "#8b5cf6")
_DASHES = ("-", "--", ":", "-.")
_HATCHES = ("", "//", "..", "xx", "\\\\", "oo", "--", "++")
_LONGEST_NAME = 28
_STYLE: Any = {
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color", "grid.color"), _INK
    ),
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.15,
    "hatch.color": "white",
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "savefig.transparent": True,
    # Names stay text: in any script that the reader's fonts have, and never as a formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
}

# matplotlib keeps its style and its fonts in globals.
_one_at_a_time = threading.Lock()


def _svg(draw: Callable[Concatenate[Figure, _Arguments], None]) -> Callable[_Arguments, bytes]:
    @wraps(draw)
    def as_svg(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> bytes:
        with _one_at_a_time, mpl.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
            figure, text = Figure((5, 3.5), layout="constrained"), io.StringIO()
            draw(figure, *arguments, **options)
            figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        return text.getvalue().replace(_INK, "currentColor").replace("</defs>", f"{_DARK_INK}</defs>", 1).encode()

    return as_svg


def _short(name: str) -> str:
    name = "".join(filter(str.isprintable, name))
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> None:
    # Given outright, because matplotlib would otherwise leave out a name that starts with an underscore.
    figure.legend(
        handles,
        list(map(_short, names)),
        loc="outside upper center",
        ncols=min(len(names), 3 - (max(map(len, names)) > 16)),
    )


@_svg
def learning_curve(figure: Figure, epochs: Sequence[Epoch], measure: str, *, planned: int, kept: int | None) -> None:
    axes, numbers = figure.subplots(), [epoch.number for epoch in epochs]
    lines = [
        axes.plot(numbers, [getattr(epoch, field) for epoch in epochs], dashes, color=colour, marker=".", markersize=4)[
            0
        ]
        for field, colour, dashes in zip((measure, f"validation_{measure}"), _COLOURS, _DASHES, strict=False)
    ]
    marks = [axes.axvline(kept, color=_INK, linestyle=":", linewidth=1)] if kept else []
    axes.set(xlabel="Epoch", ylabel="Loss" if measure == "loss" else "Balanced accuracy", xlim=(0.5, planned + 0.5))
    axes.set(ylim=(0, None) if measure == "loss" else (None, 1.005))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend(figure, [*lines, *marks], ["Training", "Validation", "Epoch kept"][: 2 + len(marks)])


@_svg
def precision_recall(figure: Figure, results: Sequence[Result]) -> None:
    """Draw each one's curve, with a dot where its threshold puts it."""
    axes, lines = figure.subplots(), []
    for result, colour, dashes in zip(results, cycle(_COLOURS), cycle(_DASHES), strict=False):
        precision, recall = curve_to_draw(result.is_event, result.scores)
        lines += axes.plot([*recall, 0], [*precision, precision[-1]], dashes, color=colour, drawstyle="steps-post")
        figures = result.confusion.figures
        axes.plot(figures["recall"], figures["precision"], "o", color=colour, markersize=8, clip_on=False)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
    _legend(figure, lines, [result.title for result in results])


@_svg
def confusion_matrix(figure: Figure, result: Result) -> None:
    axes, confusion = figure.subplots(), result.confusion
    counts = np.array([[confusion.tp, confusion.fn], [confusion.fp, confusion.tn]])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Greens", vmin=0, vmax=1.2, edgecolors="white")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.7 else "black"
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", size=20, color=colour)
    axes.set(xlabel="Predicted", ylabel="Observed", title=_short(result.title), ylim=(2, 0))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0.5, 1.5], ["Event", "No event"])
    axes.grid(visible=False)


@_svg
def figure_bars(figure: Figure, results: Sequence[Result]) -> None:
    axes, width, bars = figure.subplots(), 0.8 / len(results), []
    for number, (result, colour, hatch) in enumerate(zip(results, cycle(_COLOURS), cycle(_HATCHES), strict=False)):
        places = np.arange(len(FIGURES)) - 0.4 + (number + 0.5) * width
        bars.append(axes.bar(places, list(result.confusion.figures.values()), width, color=colour, hatch=hatch))
        if result.intervals:
            lows, highs = zip(*result.intervals.values(), strict=True)
            axes.vlines(places, lows, highs, color=_INK, linewidth=1)
    axes.set_xticks(range(len(FIGURES)), list(TITLES.values()))
    axes.set_ylim(0, 1.02)
    axes.xaxis.grid(visible=False)
    _legend(figure, bars, [result.title for result in results])


@_svg
def by_epoch(figure: Figure, models: Sequence[tuple[str, Mapping[int, Result]]], name: str) -> None:
    """Draw one figure, such as F1, at each epoch that was kept of each (title, results) pair."""
    axes, lines = figure.subplots(), []
    for (_, results), colour, dashes in zip(models, cycle(_COLOURS), cycle(_DASHES), strict=False):
        values = [result.confusion.figures[name] for result in results.values()]
        lines += axes.plot(list(results), values, dashes, color=colour, marker="o")
    axes.set(xlabel="Epoch", ylabel=TITLES[name], ylim=(0, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend(figure, lines, [title for title, _ in models])
