"""The cost model: every number that a score depends on, read from a TOML file."""

import difflib
import hashlib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from hrmatch.errors import InputError
from hrmatch.profiles import FACETS
from hrmatch.resources import shipped
from hrmatch.taxonomy.paths import PathSettings

Weight = Annotated[float, Meta(ge=0, le=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Factor = Annotated[float, Meta(gt=0, le=1)]
Positive = Annotated[float, Meta(ge=0.001, le=1000)]
Signed = Annotated[float, Meta(ge=-1000, le=1000)]


class Insertion(Struct, frozen=True):
    skills: Positive
    occupations: Positive
    education: Positive
    languages: Positive
    licences: Positive
    subtrees: dict[str, Positive]
    concepts: dict[str, Positive]


class Deletion(Struct, frozen=True):
    skills: Signed
    occupations: Signed
    education: Signed
    languages: Signed
    licences: Signed
    subtrees: dict[str, Signed]
    concepts: dict[str, Signed]


class Prices(Struct, frozen=True):
    weighting: Literal["multiplicative", "additive"]
    preferred: Factor
    reward_cap: Weight


class Fit(Struct, frozen=True):
    level_step: Factor
    unknown_level: Factor
    months_floor: Factor
    unknown_months: Factor
    fresh_months: Weight
    half_life_months: Positive
    stale_floor: Factor
    doubt: Share


class Employer(Struct, frozen=True):
    beta: Weight
    concepts: Weight
    seniority: Weight
    vagueness: Weight
    evidence: Weight
    role: Weight
    lexical: Weight
    category: Weight


class Applicant(Struct, frozen=True):
    beta: Weight
    wishes: Weight
    pay: Weight
    distance: Weight
    hours: Weight
    contract: Weight


class Sections(Struct, frozen=True):
    title: Share
    summary: Share
    experience: Share
    skills: Share
    education: Share
    other: Share


class Calibration(Struct, frozen=True):
    evidence: tuple[Signed, Signed]
    role: tuple[Signed, Signed]
    lexical: tuple[Signed, Signed]
    unknown_term: Share
    unknown_seniority: Share
    overqualified: Share
    full_advert: Positive
    far_km: Positive


class Qualifying(Struct, frozen=True):
    coverage: Share
    role_floor: Share
    confident: Share


class Costs(Struct, frozen=True):
    """`kb/costs/default.toml` explains each field."""

    name: str
    insertion: Insertion
    deletion: Deletion
    prices: Prices
    paths: PathSettings
    fit: Fit
    employer: Employer
    applicant: Applicant
    sections: Sections
    calibration: Calibration
    qualifying: Qualifying

    @property
    def version(self) -> str:
        content = msgspec.json.encode(msgspec.structs.replace(self, name=""), order="sorted")
        return hashlib.sha256(content).hexdigest()[:12]

    def changed(self, **tables: dict[str, Any]) -> "Costs":
        """A checked copy with some values replaced: `costs.changed(employer={"role": 0})`."""
        return _build(self.name, _merged(msgspec.to_builtins(self), tables), [])


def presets() -> list[str]:
    return sorted(path.stem for path in shipped("kb", "costs").glob("*.toml"))


def costs_file(name: str | Path) -> Path:
    """The file of a preset, or the file at a path."""
    if isinstance(name, str) and name in presets():
        return shipped("kb", "costs", f"{name}.toml")
    if not os.path.isfile(name):  # noqa: PTH113  Path.is_file raises on a name that is too long
        raise InputError(f"No cost model {str(name)!r}. Name a TOML file, or a preset: {', '.join(presets())}.")
    return Path(name)


def load_costs(name: str | Path, mistakes: list[str] | None = None) -> Costs:
    """A preset or a file. Its mistakes are reported together, after any already in `mistakes`."""
    return _build(str(name), read_tables(costs_file(name)), mistakes or [])


def read_tables(path: Path, seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A file's tables laid over those of the model that it extends, by default `default`."""
    if path.resolve() in seen:
        raise InputError(f"{path} extends itself. Remove one `extends` line.")
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError, OSError) as error:
        raise InputError(f"{path} is not valid UTF-8 TOML: {error}. Compare it with `hrmatch costs show`.") from error
    if path == costs_file("default"):
        return tables
    base = str(tables.pop("extends", "default"))
    try:
        parent = costs_file(base if base in presets() else path.parent / base)
    except InputError as error:
        raise InputError(f"{path}, `extends`: {error}") from error
    return _merged(read_tables(parent, (*seen, path.resolve())), tables)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    both = {k: _merged(base[k], v) for k, v in changes.items() if isinstance(v, dict) and isinstance(base.get(k), dict)}
    return base | changes | both


def _build(name: str, tables: dict[str, Any], mistakes: list[str]) -> Costs:
    tables = tables | {"name": name}
    own = _mistakes(tables, Costs, "")
    if not own:
        costs = msgspec.convert(tables, Costs)
        own = _contradictions(costs)
    report(name, [*own, *mistakes])
    return costs


def report(name: str, mistakes: list[str]) -> None:
    if mistakes:
        raise InputError("\n  - ".join([f"The cost model {name} has mistakes:", *mistakes]))


def _mistakes(table: dict[str, Any], shape: type[Struct], prefix: str) -> list[str]:
    types = {field.name: field.type for field in msgspec.structs.fields(shape)}
    found = []
    for key, value in table.items():
        kind = types.get(key)
        if kind is None:
            close = difflib.get_close_matches(key.lower(), types, 1)
            advice = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(types)}."
            found.append(f"{prefix}{key} is unknown. {advice}")
        elif isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Struct):
            found += _mistakes(value, kind, f"{prefix}{key}.")
        else:
            parts = [(f'."{k}"', {k: v}, v) for k, v in value.items()] if isinstance(value, dict) else []
            for place, part, shown in parts or [("", value, value)]:
                try:
                    msgspec.convert(part, kind)
                except msgspec.ValidationError as error:
                    choices = getattr(kind, "__args__", ()) if "enum" in str(error) else ()
                    problem = f"choose {' or '.join(choices)}" if choices else str(error).partition(" - at")[0]
                    found.append(f"{prefix}{key}{place} = {shown!r}: {problem}.")
    return found


def cost_lines(table: Insertion | Deletion) -> dict[tuple[str, ...], float]:
    """The facets' costs, then the subtrees' and the concepts'."""
    lines: dict[tuple[str, ...], float] = {(facet,): getattr(table, facet) for facet in FACETS}
    for kind in ("subtrees", "concepts"):
        lines.update(((kind, name), cost) for name, cost in getattr(table, kind).items())
    return lines


def _contradictions(costs: Costs) -> list[str]:
    found = [
        f"calibration.{name} must rise from a poor match to an excellent one."
        for name in ("evidence", "role", "lexical")
        if getattr(costs.calibration, name)[0] >= getattr(costs.calibration, name)[1]
    ]
    cheapest = min(cost_lines(costs.insertion).values())
    if min(cost_lines(costs.deletion).values()) < 0 and costs.prices.reward_cap >= cheapest:
        found.append(
            f"prices.reward_cap must be below the cheapest insertion cost ({cheapest}), "
            "or padding a CV could beat meeting a requirement."
        )
    return found
