"""A cost model written out: as TOML with the default file's comments, or as flat rows."""

from typing import Any

import msgspec
import tomlkit

from hrmatch.scoring.costs import Costs, costs_file


def as_rows(costs: Costs) -> dict[str, Any]:
    """Each parameter by its dotted name."""

    def flat(table: dict[str, Any], prefix: str) -> dict[str, Any]:
        rows: dict[str, Any] = {}
        for key, value in table.items():
            rows |= flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        return rows

    return {name: value for name, value in flat(msgspec.to_builtins(costs), "").items() if name != "name"}


def as_toml(costs: Costs) -> str:
    def fill(table: Any, values: dict[str, Any]) -> None:
        for key, value in values.items():
            if isinstance(value, dict):
                fill(table[key], value)
            elif table.get(key) != (value := list(value) if isinstance(value, tuple) else value):
                table[key] = value

    document = tomlkit.parse(costs_file("default").read_text(encoding="utf-8"))
    fill(document, {name: table for name, table in msgspec.to_builtins(costs).items() if name != "name"})
    return tomlkit.dumps(document)
