"""Charts as SVG, drawn by matplotlib."""

import io
import textwrap
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hrmatch.errors import InputError
from hrmatch.reports.report import Bars, Lines

_SUFFIXES = (".png", ".svg", ".pdf")
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hrmatch",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}


def drawn(chart: Bars | Lines, format: str) -> bytes:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        height = 1.3 + len(chart.labels) * (0.16 + 0.09 * len(chart.series)) if isinstance(chart, Bars) else 4
        figure = Figure((8, height), layout="constrained")
        axes = figure.subplots()
        if isinstance(chart, Bars):
            _bars(axes, chart)
        else:
            _lines(axes, chart)
        axes.set_title("".join(filter(str.isprintable, chart.title)), wrap=True)
        if len(chart.series) > 1:
            figure.legend(loc="outside lower center", ncols=len(chart.series))
        image = io.BytesIO()
        figure.savefig(image, format=format, metadata={"Date": None} if format == "svg" else None)
    return image.getvalue()


def save_chart(chart: Bars | Lines, path: Path) -> None:
    """The name's ending chooses the kind of image."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} names no kind of image. End it in {', '.join(_SUFFIXES)}.")
    try:
        path.write_bytes(drawn(chart, path.suffix[1:].lower()))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def _bars(axes: Axes, chart: Bars) -> None:
    places, width = np.arange(len(chart.labels)), 0.8 / len(chart.series)
    for number, (name, values) in enumerate(chart.series.items()):
        signed = len(chart.series) == 1 and min(values, default=0) < 0
        colours = ["C3" if value < 0 else "C0" for value in values] if signed else None
        bars = axes.barh(places + number * width, values, width, label=name, color=colours)
        axes.bar_label(bars, fmt="%.6g", padding=2, size=8)
        axes.margins(x=0.12 if signed else None)
    labels = [
        textwrap.fill("".join(filter(str.isprintable, own)), 45, max_lines=1, placeholder="…") for own in chart.labels
    ]
    axes.set_yticks(places + 0.4 - width / 2, labels)
    axes.invert_yaxis()


def _lines(axes: Axes, chart: Lines) -> None:
    for number, (name, points) in enumerate(chart.series.items()):
        axes.plot(
            *zip(*points, strict=True),
            "D" if len(points) == 1 else "o-" if number == 0 else ":",
            label=name,
            clip_on=False,
        )
    axes.set(xlabel=chart.x, ylabel=chart.y)
    axes.set_xlim(left=0)
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    axes.grid(alpha=0.3)
