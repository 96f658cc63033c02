"""What is reported of a user's files: failures, and what became of their columns."""

from msgspec import Struct


class Failure(Struct, frozen=True):
    source: str
    reason: str


class Column(Struct, frozen=True):
    """A table's column or a record's key. `field` is None if it is ignored; `filled` counts its values."""

    source: str
    name: str
    field: str | None
    note: str
    filled: int
    example: str
