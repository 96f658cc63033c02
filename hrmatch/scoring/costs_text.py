"""A cost model written out: as TOML with the default file's comments, or as flat rows."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import msgspec
import tomlkit

from hrmatch.plain_text import printable
from hrmatch.scoring.costs import Costs, costs_file

Key = tuple[str, ...]  # a parameter's place: ("paths", "decay") or ("insertion", "subtrees", "databases")


def parameters_of(costs: Costs) -> dict[Key, Any]:
    def flat(table: dict[str, Any], place: Key) -> dict[Key, Any]:
        rows: dict[Key, Any] = {}
        for key, value in table.items():
            rows |= flat(value, (*place, key)) if isinstance(value, dict) else {(*place, key): value}
        return rows

    return {key: value for key, value in flat(msgspec.to_builtins(costs), ()).items() if key != ("name",)}


def with_values(costs: Costs, values: Mapping[Key, Any]) -> Costs:
    """A checked copy with some parameters set."""
    tables: dict[str, Any] = {}
    for (*place, name), value in values.items():
        reduce(lambda table, key: table.setdefault(key, {}), place, tables)[name] = value
    return costs.changed(**tables)


def as_rows(costs: Costs) -> dict[str, Any]:
    """Each parameter by its dotted name."""
    return {".".join(key): value for key, value in parameters_of(costs).items()}


def as_toml(costs: Costs, notes: Sequence[str] = ()) -> str:
    """`notes` take the place of the default file's first paragraph."""

    def fill(table: Any, values: dict[str, Any]) -> None:
        for key, value in values.items():
            if isinstance(value, dict):
                fill(table[key], value)
            elif table.get(key) != (value := list(value) if isinstance(value, tuple) else value):
                table[key] = value

    document = tomlkit.parse(costs_file("default").read_text(encoding="utf-8"))
    fill(document, {name: table for name, table in msgspec.to_builtins(costs).items() if name != "name"})
    first, _, rest = tomlkit.dumps(document).partition("\n\n")
    lines = [line for note in notes for line in textwrap.wrap(printable(note), 118)]
    return "\n".join([*([f"# {line}" for line in lines] or [first]), "", rest])
