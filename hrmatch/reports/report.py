"""What a report holds. The terminal, HTML and XLSX all draw from it."""

from collections.abc import Sequence
from typing import NamedTuple


class Amount(float):
    """Money or effort, shown with no needless decimals."""

    def __str__(self) -> str:
        return f"{self:,.2f}".removesuffix(".00")


class Share(float):
    def __str__(self) -> str:
        return f"{self:.0%}"


Cell = str | int | float | None


def shown(value: Cell) -> str:
    return "" if value is None else f"{value:.3f}" if type(value) is float else str(value)


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    whole: bool = False  # the terminal prints every row, not only the first few

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows[:100])


class Bars(NamedTuple):
    title: str
    labels: Sequence[str]
    series: dict[str, Sequence[float]]


class Lines(NamedTuple):
    """A series of one point is drawn as a marker."""

    title: str
    x: str
    y: str
    series: dict[str, Sequence[tuple[float, float]]]


class Report(NamedTuple):
    title: str
    notes: Sequence[str]
    tables: Sequence[Table]
    charts: Sequence[Bars | Lines] = ()
    warnings: Sequence[str] = ()
