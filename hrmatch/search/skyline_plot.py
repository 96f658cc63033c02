"""A skyline on two criteria as an image."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hrmatch.errors import InputError
from hrmatch.search.skyline import SIDES, Placed

_SUFFIXES = (".png", ".svg", ".pdf")
_LONGEST_NAME = 24


def draw_front(placed: Sequence[Placed], by: Sequence[str], title: str, path: Path) -> None:
    """Each layer is a staircase. The first layer's points are named, those that tie by one id and a count."""
    if len(by) != 2:
        raise InputError(f"A plot shows two criteria, not {len(by)}. Name two, as in --by skills,languages.")
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} names no kind of image. End it in {', '.join(_SUFFIXES)}.")
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    layers: dict[int, dict[tuple[float, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for one in placed:
        layers[one.layer][one.values].append(one.id)
    for layer, points in sorted(layers.items()):
        across, up = zip(*sorted(points), strict=True)
        axes.step(across, up, "o-", where="post", label=f"layer {layer}", alpha=1 if layer == 1 else 0.5)
    for (x, y), ids in layers.get(1, {}).items():
        name = _plain(ids[0]) + (f" (+{len(ids) - 1})" if len(ids) > 1 else "")
        axes.annotate(name, (x, y), xytext=(5, 5), textcoords="offset points", fontsize=8, parse_math=False)
    for axis, name in zip((axes.xaxis, axes.yaxis), by, strict=True):
        axis.set_label_text(f"{name} {'penalty' if name in SIDES else 'mismatch'} (less is better)")
        axis.set_major_locator(MaxNLocator(6))
    axes.set_title(title, parse_math=False)
    axes.margins(0.12)
    if len(layers) > 1:
        axes.legend()
    figure.savefig(path, dpi=150)


def _plain(id: str) -> str:
    return "".join(letter for letter in id[:_LONGEST_NAME] if letter.isprintable())
