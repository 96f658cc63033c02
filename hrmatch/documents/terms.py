"""A record's place, pay, hours and other terms, and a course's price and seats."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from hrmatch.documents import values
from hrmatch.documents.fields import by_field, meanings, meanings_within, word_meaning
from hrmatch.documents.sources import naming
from hrmatch.errors import InputError
from hrmatch.profiles.records import Kind
from hrmatch.profiles.terms import PERIODS_A_YEAR, CourseTerms, Pay, Place, Terms

_CURRENCY_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
_AMOUNT = re.compile(rf"({values.NUMBER.pattern})(\s?[kK]\b)?")
_UPPER_BOUND = re.compile(r"\b(?:up to|max|maximum|bis|jusqu|hasta)\b|<", re.IGNORECASE)
_LOWER_BOUND = re.compile(r"\b(?:from|min|minimum|at least|ab|à partir|dès|desde)\b|>|[\dk]\s?\+\s*$", re.IGNORECASE)
_RANGE_LINK = re.compile(r"[-–—]|\b(?:to|and|bis|und|à|et|a|y|hasta)\b", re.IGNORECASE)
_FULL_TIME_HOURS = 35
_WORKING_DAYS: dict[str, float] = {name: PERIODS_A_YEAR["day"] / count for name, count in PERIODS_A_YEAR.items()}


class Given:
    """A record's single-valued fields, each with the key under which it came."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.keys: dict[str, str] = {}
        self.warnings: list[str] = []

    def get(self, field: str, convert: Callable[[Any], Any]) -> Any:
        """The converted value, or None if there is none. An error names the key."""
        if values.is_placeholder(self.values.get(field)):
            return None
        with naming(self.keys[field]):
            return convert(self.values[field])

    def unpack(self, field: str, group: str) -> dict[str, Any]:
        """The parts of a field that was given as an object."""
        parts: dict[str, Any] = {}
        if isinstance(self.values.get(field), Mapping):
            for part, key, value in by_field(group, self.values[field]):
                if part is None:
                    self.warnings.append(f"{self.keys[field]}: the key {key!r} is unknown and was ignored")
                elif not values.is_placeholder(value):
                    parts.setdefault(part, value)
        return parts

    def choices(self, field: str, group: str) -> list[str]:
        """The meanings of a field's words. A value without a known word stays unknown, with a warning."""
        found: list[str] = []
        for label in self.get(field, values.as_labels) or ():
            known = meanings_within(group, label) or (_weekly_hours(label) if group == "hours" else [])
            if not known:
                allowed = ", ".join(meanings(group))
                self.warnings.append(f"{self.keys[field]}: {values.quoted(label)} was ignored; use {allowed}")
            found += known
        return found


def _weekly_hours(label: str) -> list[str]:
    match = re.fullmatch(r"(\d\d?)(?:[.,]\d+)?\s*(?:h|hrs|hours)?\s*(?:(?:/|per|a)\s*(?:week|wk))?", label.lower())
    return [] if match is None else ["full-time" if int(match[1]) >= _FULL_TIME_HOURS else "part-time"]


def _known(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def terms_from(given: Given, kind: Kind) -> Terms:
    employment = " ".join(given.get("employment_type", values.as_labels) or ())
    place = given.unpack("place", "place")
    if "radius_km" in place:
        given.values.setdefault("radius_km", place["radius_km"])
        given.keys.setdefault("radius_km", "radius_km")
    placeless = word_meaning("remote", str(given.values.get("place", ""))) == "remote"
    fields = {
        "place": None if placeless else _place(given, place),
        "radius_km": given.get("radius_km", _kilometres),
        "remote": placeless or given.get("remote", _remote),
        "pay": _pay(given, kind),
        "seniority": next(iter(given.choices("seniority", "seniority")), None),
        "min_seniority": next(iter(given.choices("min_seniority", "seniority")), None),
        "right_to_work": given.get("right_to_work", _countries),
        "expires": given.get("expires", last_day_of),
        "openings": given.get("openings", values.as_count),
    }
    for field in ("hours", "contract"):
        fields[field] = sorted({*given.choices(field, field), *meanings_within(field, employment)})
    return values.checked(_known(fields), Terms)


def last_day_of(value: Any) -> Any:
    return None if word_meaning("never", str(value)) else values.as_date(value)


def _countries(value: Any) -> tuple[str, ...]:
    if str(value).lower() in ("yes", "true", "false"):
        raise InputError(f"{values.quoted(value)} names no country; list the countries")
    return values.as_labels(value)


def _kilometres(value: Any) -> float:
    in_miles = re.search(r"(?<![a-z])mi(les?)?\b", str(value).lower())
    return values.as_number(value, large=True) * (1.609344 if in_miles else 1)


def _remote(value: Any) -> bool:
    meaning = word_meaning("remote", str(value))
    return values.as_flag(value) if meaning is None else meaning == "remote"


def _place(given: Given, parts: dict[str, Any]) -> Place | None:
    if not isinstance(given.values.get("place"), Mapping):
        parts = {"name": given.get("place", values.as_label)}
    with naming(given.keys.get("place", "place")):
        fields = _known({axis: given.get(axis, values.as_number) for axis in ("lat", "lon")})
        fields |= {axis: values.as_number(parts[axis]) for axis in ("lat", "lon") if axis in parts}
        if len(fields) == 1:
            raise InputError("only one coordinate is given; give both lat and lon")
        if parts.get("name"):
            fields["name"] = values.as_label(parts["name"])
        return values.checked(fields, Place) if fields else None


def _pay(given: Given, kind: Kind) -> Pay | None:
    present = [field for field in ("pay", "pay_min", "pay_max") if field in given.values]
    if not present:
        return None
    parts = given.unpack("pay", "pay")
    for part, field in (
        ("min", "pay_min"),
        ("max", "pay_max"),
        ("currency", "currency"),
        ("period", "period"),
    ):
        if not values.is_placeholder(given.values.get(field)):
            parts.setdefault(part, given.values[field])
    if not isinstance(stated := given.values.get("pay"), Mapping) and not values.is_placeholder(stated):
        parts["amount"] = stated
    written = [str(parts[part]) for part in ("amount", "min", "max") if part in parts]
    context = " ".join(written + [given.keys[field] for field in present])
    with naming(given.keys[present[0]]):
        period = _period(parts.get("period"), context)
        bounds = _bounds(parts.get("amount"), kind, period != "hour", given.warnings)
        bounds |= {end: values.as_number(parts[end], large=period != "hour") for end in ("min", "max") if end in parts}
        if len(bounds) == 2 and bounds["min"] > bounds["max"]:
            raise InputError(f"the minimum {bounds['min']:g} is above the maximum {bounds['max']:g}; swap them")
        fields = {**bounds, "currency": _currency(str(parts.get("currency", "")), context), "period": period}
        return values.checked(fields, Pay) if any(bounds.values()) else None


def _period(stated: Any, context: str) -> str:
    if stated is None:
        return next(iter(meanings_within("period", re.sub(r"/\s?h\b", " hour ", context))), "year")
    found = meanings_within("period", str(stated))
    if len(found) != 1 or re.search(r"\b(?:bi|semi)\b", str(stated).lower()):
        raise InputError(f"the period {values.quoted(stated)} is unknown; use {', '.join(meanings('period'))}")
    return found[0]


def _currency(stated: str, context: str) -> str:
    if stated:
        return word_meaning("currency", stated) or values.as_label(stated).upper()
    codes = [code for code in _CURRENCY_CODE.findall(context) if code not in ("PAY", "MIN", "MAX", "PER", "DAY")]
    return next(iter(codes or meanings_within("currency", context)), "")


def _bounds(amount: Any, kind: Kind, large: bool, warnings: list[str]) -> dict[str, float]:
    """One figure is a vacancy's whole range, but only what a person hopes for."""
    if amount is None:
        return {}
    text = amount if isinstance(amount, str) and not values.SCIENTIFIC.fullmatch(amount) else ""
    found = list(_AMOUNT.finditer(text))
    if len(found) == 2 and _RANGE_LINK.search(text[found[0].end() : found[1].start()]):
        figures = [values.as_number(match[0], large=large) for match in found]
        if found[1][2] and figures[0] < 1000:
            figures[0] *= 1000
    elif text and len(found) != 1:
        warnings.append(f"the pay {values.quoted(text)} was ignored; give an amount or a range")
        return {}
    elif text:
        figures = [values.as_number(text if text.startswith("-") else found[0][0], large=large)]
    else:
        figures = [values.as_number(figure, large=large) for figure in values.listed(amount)]
    if len(figures) > 1:
        return {"min": figures[0], "max": figures[-1]}
    if _LOWER_BOUND.search(text):
        return {"min": figures[0]}
    if kind == "cv" or _UPPER_BOUND.search(text):
        return {"max": figures[0]}
    return {"min": figures[0], "max": figures[0]}


def course_terms_from(given: Given) -> CourseTerms:
    price = given.get(
        "price",
        lambda value: 0.0 if word_meaning("free", str(value)) else values.as_number(value, large=True),
    )
    if price is None:
        raise InputError("the course has no price; add a `price` field, 0 if it is free")
    per = given.get("per", _per) or next(iter(meanings_within("per", str(given.values["price"]))), None)
    fields = {
        "price": price,
        "per": per,
        "seats": given.get("seats", values.as_count),
        "days": given.get("days", lambda value: _working_days(value, given.keys["days"])),
        "prerequisites": given.get("prerequisites", _prerequisites),
    }
    return values.checked(_known(fields), CourseTerms)


def _per(value: Any) -> str:
    found = meanings_within("per", str(value))
    if len(found) != 1:
        raise InputError(f"{values.quoted(value)} is unknown; use seat or run")
    return found[0]


def _working_days(value: Any, key: str) -> float:
    unit = meanings_within("period", re.sub(r"[\d.,]", " ", str(value))) or meanings_within("period", key)
    return values.as_number(value) * _WORKING_DAYS[unit[0] if unit else "day"]


def _prerequisites(value: Any) -> list[str]:
    labels = []
    for item in values.as_list(value):
        if isinstance(item, Mapping):
            parts = {field: part for field, _, part in by_field("entry", item)}
            labels.append(" ".join(values.as_labels([parts.get("concept"), parts.get("level")])))
        else:
            labels.append(values.as_label(item))
    return [label for label in labels if label]
