"""A result as a chart. The first column is the x axis or the label, and the others are series."""

import io
import math
import textwrap
import threading
import warnings
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from tallystick.core.errors import ToolError
from tallystick.tables.text import line_text

SUFFIXES = (".png", ".svg")
MAX_ROWS = {"bar": 60, "pie": 12, "line": 100_000, "scatter": 100_000, "histogram": 1_000_000}
MAX_SERIES = 10

_STYLE: Any = {
    # Between two dollar signs, matplotlib would read a label as a formula.
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "svg.fonttype": "none",
    # With a fixed salt, the same chart is the same file.
    "svg.hashsalt": "tallystick",
}
# Matplotlib's settings and Python's warning filters belong to the whole process.
_DRAWING = threading.Lock()
_LABEL_CHARS = 36
_UPRIGHT_LABEL_CHARS = 80
_MAX_TICKS = 12


@dataclass(frozen=True, slots=True)
class _Data:
    x_name: str
    x: list[Any]
    series: list[tuple[str, list[float]]]

    @property
    def labels(self) -> list[str]:
        return [_wrapped(line_text(value)) for value in self.x]


def chart_bytes(
    columns: list[str], rows: list[tuple[Any, ...]], kind: str, title: str, suffix: str
) -> tuple[bytes, list[str]]:
    """The chart file's bytes, and notes about it."""
    data = _data(columns, rows, kind)
    names = ", ".join(name for name, _ in data.series)
    usual = f"Distribution of {names}" if kind == "histogram" else f"{names} by {data.x_name}"
    file = io.BytesIO()
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        figure = Figure(figsize=(9, 5.5), dpi=130, layout="constrained")
        axes = figure.add_subplot()
        _KINDS[kind](axes, data)
        if len(data.series) > 1:
            drawn: list[Any] = list(axes.containers or axes.lines or axes.collections)
            handles = [each[0] for each in drawn] if kind == "histogram" else drawn
            labels = [_wrapped(name) for name, _ in data.series]
            figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
        figure.suptitle(textwrap.fill(title or usual, 80, max_lines=3), fontweight="bold")
        figure.savefig(file, format=suffix[1:], metadata={"Date": None} if suffix == ".svg" else {})
    lacks_glyphs = suffix == ".png" and any("Glyph" in str(each.message) for each in raised)
    note = "the font lacks some of the labels' characters, which show as boxes. An .svg has them"
    return file.getvalue(), [note] * lacks_glyphs


def _data(columns: list[str], rows: list[tuple[Any, ...]], kind: str) -> _Data:
    first = 0 if kind == "histogram" and (len(columns) == 1 or _are_numbers(rows, 0)) else 1
    if not rows:
        raise ToolError("the query gave no rows, so there is nothing to draw.")
    if not 0 < len(columns) - first <= (1 if kind == "pie" else MAX_SERIES):
        count = "one column" if kind == "pie" else f"1 to {MAX_SERIES} columns"
        raise ToolError(f"a {kind} chart needs a column of labels, and then {count} of numbers.")
    for at in range(first, len(columns)):
        if not _are_numbers(rows, at):
            raise ToolError(
                f'column "{columns[at]}" holds no numbers. Only the first may hold labels.'
            )
    series = [
        (columns[at], [math.nan if row[at] is None else float(row[at]) for row in rows])
        for at in range(first, len(columns))
    ]
    return _Data(columns[0], [row[0] for row in rows], series)


def _are_numbers(rows: list[tuple[Any, ...]], at: int) -> bool:
    kinds = {type(row[at]) for row in rows} - {type(None)}
    return bool(kinds) and kinds <= {int, float, Decimal}


def _bar(axes: Axes, data: _Data) -> None:
    labels, count = data.labels, len(data.series)
    # Long names are easier to read beside horizontal bars.
    lies_down = _are_crowded(labels)
    draw, along, across = (
        (axes.barh, axes.yaxis, axes.xaxis) if lies_down else (axes.bar, axes.xaxis, axes.yaxis)
    )
    for at, (_, values) in enumerate(data.series):
        places = [index + (at - (count - 1) / 2) * 0.8 / count for index in range(len(labels))]
        bars = draw(places, values, 0.8 / count)
        if lies_down or len(labels) * count <= _MAX_TICKS:
            axes.bar_label(
                bars, [_value_label(value, values) for value in values], padding=3, fontsize=8
            )
    along.set_ticks(range(len(labels)), labels)
    along.set_label_text(_wrapped(data.x_name))
    _value_axis(across, data)
    (axes.set_xmargin if lies_down else axes.set_ymargin)(0.12)
    if lies_down:
        axes.set_ylim(len(labels) - 0.4, -0.6)
        lines = max(count * 0.7, *(label.count("\n") + 1 for label in labels))
        axes.figure.set_figheight(min(40, max(4, 1.6 + len(labels) * (0.12 + 0.17 * lines))))  # type: ignore[union-attr]


def _line(axes: Axes, data: _Data) -> None:
    x = _x_axis(axes, data)
    order = sorted((at for at, value in enumerate(x) if value is not None), key=x.__getitem__)
    for _, values in data.series:
        axes.plot(
            [x[at] for at in order], [values[at] for at in order], marker="o" * (len(x) <= 40)
        )
    _value_axis(axes.yaxis, data)


def _scatter(axes: Axes, data: _Data) -> None:
    x = _x_axis(axes, data)
    known = [at for at, value in enumerate(x) if value is not None]
    for _, values in data.series:
        size = 24 if len(x) < 500 else 6
        axes.scatter([x[at] for at in known], [values[at] for at in known], size, alpha=0.7)
    _value_axis(axes.yaxis, data)


def _histogram(axes: Axes, data: _Data) -> None:
    samples = [[value for value in values if not math.isnan(value)] for _, values in data.series]
    bins = min(50, max(5, round(math.sqrt(len(samples[0])))))
    axes.hist(samples, bins, edgecolor="white", linewidth=0.5)
    _value_axis(axes.xaxis, data)
    axes.set_ylabel("rows")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _pie(axes: Axes, data: _Data) -> None:
    values = data.series[0][1]
    if not all(value >= 0 for value in values) or not sum(values):
        raise ToolError("a pie can't show negative or empty values. Use a bar chart.")
    shares = [value / sum(values) for value in values]
    axes.set_prop_cycle(color=[matplotlib.colormaps["Paired"](at) for at in range(len(values))])
    axes.pie(values, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})
    labels = [
        f"{label}: {_value_label(value, values)} ({share:.1%})"
        for label, value, share in zip(data.labels, values, shares, strict=True)
    ]
    axes.figure.legend(
        axes.patches, labels, loc="outside right center", title=data.x_name, frameon=False
    )


def _x_axis(axes: Axes, data: _Data) -> list[Any]:
    """Sets up the x axis, and returns each row's x.

    Numbers and dates keep their distances, and labels are evenly spaced.
    """
    axes.set_xlabel(data.x_name)
    kinds = {type(value) for value in data.x} - {type(None)}
    if kinds and all(issubclass(kind, date) for kind in kinds):
        locator = AutoDateLocator()  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        return data.x
    if kinds and kinds <= {int, float, Decimal}:
        axes.xaxis.set_major_locator(MaxNLocator(integer=kinds == {int}))
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
        return [None if value is None else float(value) for value in data.x]
    step = math.ceil(len(data.x) / _MAX_TICKS)
    labels = data.labels[::step]
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if _are_crowded(labels) else {}
    axes.set_xticks(range(0, len(data.x), step), labels, **slant)
    return list(range(len(data.x)))


def _are_crowded(labels: list[str]) -> bool:
    """Whether the labels would overlap, side by side along the x axis."""
    return len(labels) * (max(map(len, labels)) + 2) > _UPRIGHT_LABEL_CHARS


def _value_axis(axis: Any, data: _Data) -> None:
    axis.set_label_text(_wrapped(data.series[0][0]) if len(data.series) == 1 else "value")
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 12):,.15g}"))
    axis.grid(True, color="#e4e4e4")


def _value_label(value: float, others: list[float]) -> str:
    if math.isnan(value):
        return ""
    if all(each.is_integer() or math.isnan(each) for each in others):
        return f"{value:,.0f}"
    return f"{value:,.2f}" if abs(value) >= 1 or not value else f"{value:.3g}"


def _wrapped(label: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in label[:400])
    return textwrap.fill(printable, _LABEL_CHARS, max_lines=3, placeholder="…")


_KINDS = {"bar": _bar, "line": _line, "scatter": _scatter, "histogram": _histogram, "pie": _pie}
