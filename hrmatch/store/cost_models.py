"""A workspace's named cost models, their versions, and which one is in use."""

import re
from functools import lru_cache
from typing import NamedTuple

import msgspec

from hrmatch.errors import InputError
from hrmatch.scoring.costs import Costs, load_costs, presets
from hrmatch.store.journal import Journal
from hrmatch.users import current_user, now

_REFERENCE = re.compile(r"(\w[\w.-]{0,63})(?:@(\d{1,9}))?")


class Saved(NamedTuple):
    time: str
    user: str
    costs: Costs


def find(journal: Journal, reference: str) -> Costs | None:
    """ "ours" is the latest version of that name, and "ours@2" its second."""
    parts = _REFERENCE.fullmatch(reference)
    if not parts:
        return None
    query = "SELECT name, number, tables FROM cost_models WHERE name = ? AND number = ifnull(?, number)"
    rows = journal.rows(f"{query} ORDER BY number DESC LIMIT 1", parts[1], parts[2] and int(parts[2]))
    return _decoded(*rows[0]) if rows else None


def saved(journal: Journal) -> list[Saved]:
    rows = journal.rows("SELECT time, user, name, number, tables FROM cost_models ORDER BY name, number")
    return [Saved(time, user, _decoded(*rest)) for time, user, *rest in rows]


def save(journal: Journal, name: str, costs: Costs) -> Costs:
    """The next version of `name`, unless its latest has the same values."""
    if "@" in name or not _REFERENCE.fullmatch(name) or name.lower().endswith(".toml") or name in presets():
        raise InputError(
            f"{name!r} cannot name a cost model. Use up to 64 letters, digits, dots and dashes, "
            f"and not a preset's name ({', '.join(presets())})."
        )
    with journal.transaction() as database:
        latest = find(journal, name)
        if latest and latest.version == costs.version:
            return latest
        number = int(latest.name.rpartition("@")[2]) + 1 if latest else 1
        row = (name, number, now(), current_user(), msgspec.json.encode(costs))
        database.execute("INSERT INTO cost_models VALUES (?, ?, ?, ?, ?)", row)
    return msgspec.structs.replace(costs, name=f"{name}@{number}")


def in_use(journal: Journal) -> str:
    rows = journal.rows("SELECT model FROM cost_uses ORDER BY place DESC LIMIT 1")
    return rows[0][0] if rows else "default"


def use(journal: Journal, reference: str) -> None:
    with journal.transaction() as database:
        if reference != in_use(journal):
            database.execute("INSERT INTO cost_uses VALUES (NULL, ?)", (reference,))


def go_back(journal: Journal) -> None:
    with journal.transaction() as database:
        if not database.execute("DELETE FROM cost_uses WHERE place = (SELECT max(place) FROM cost_uses)").rowcount:
            raise InputError("No other cost model has been in use here. `hrmatch costs list` shows the models.")


def _decoded(name: str, number: int, tables: bytes) -> Costs:
    """A parameter that is newer than the saved model takes its default."""
    return msgspec.structs.replace(_over_default(tables), name=f"{name}@{number}")


@lru_cache(maxsize=32)
def _over_default(tables: bytes) -> Costs:
    own = msgspec.json.decode(tables)
    return load_costs("default").changed(**{name: table for name, table in own.items() if name != "name"})
