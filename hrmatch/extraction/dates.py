"""Periods, durations and expiry dates. A month is numbered year * 12 + month - 1."""

import calendar
import datetime
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from hrmatch.encoding.words import language
from hrmatch.extraction.patterns import FLAGS, pattern

_YEAR = r"(?:19[5-9]\d|20\d\d)"
_DAY = r"(?:[0-3]?\d)"


class Period(NamedTuple):
    first: int
    last: int  # inclusive


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    words = language()["dates"]
    month = rf"\b(?:{'|'.join(words['months'])})\b\.?"
    date = (
        rf"(?:(?:{_DAY}(?:st|nd|rd|th)?\s)?{month}[\s,/-]*(?:{_DAY}(?:st|nd|rd|th)?,?\s)?(?:{_YEAR}|['’]\d\d)"
        rf"|(?:{_DAY}[/.-]){{1,2}}{_YEAR}|{_YEAR}[/.-][01]\d(?:[/.-][0-3]\d)?(?![\d/.]\d)|{_YEAR})(?!\d)"
    )
    end = rf"(?:(?P<last>{date})|(?:to\s)?(?:{words['present']})\b)"
    closed = rf"(?P<first>{date}|{month}(?=\s*(?:{words['until']})))(?:\s*(?P<until>{words['until']})\s*|\s+){end}"
    numbers = "|".join(words["numbers"])
    sources = {
        "date": rf"(?<!\d){date}",
        "period": rf"(?<![\d$])(?:{closed}|\b(?:{words['since']})\s(?P<since>{date})(?!\s*(?:{words['until']})))",
        "duration": rf"(?<![\w.])(?P<count>\d{{1,2}}(?:\.\d)?|{numbers}){words['duration']}",
    }
    return {name: re.compile(source, FLAGS) for name, source in sources.items()}


def _year_and_month(date: str) -> tuple[int | None, int | None]:
    named = [n for n, name in enumerate(language()["dates"]["months"], 1) if re.search(rf"(?i)\b{name}\b", date)]
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    year = next((number for number in numbers if number > 1900), None)
    if year is None and numbers:
        year = numbers[-1] + (1900 if numbers[-1] > 50 else 2000)
    small = [number for number in numbers if 1 <= number <= 12]
    return year, next(iter(named or small), None)


def find_period(text: str, today: datetime.date) -> tuple[Period, tuple[int, int]] | None:
    """The first period in `text`, and its span. A year without a month counts from its middle."""
    now = today.year * 12 + today.month - 1
    for match in _patterns()["period"].finditer(text) if re.search(r"\d\d", text) else ():
        first_year, first_month = _year_and_month(match["first"] or match["since"])
        last_year, last_month = _year_and_month(match["last"]) if match["last"] else (today.year, today.month)
        if last_year is None or (first_year is None and not match["last"]):
            continue
        is_plain = first_year and (first_month or match.start() == 0)
        if match["first"] and not match["until"] and not is_plain:  # some converters lose the dash
            continue
        first = (first_year or last_year) * 12 + (first_month or 7) - 1
        last = last_year * 12 + (last_month or (12 if first_year == last_year else 6)) - 1
        if first_year is None and first > last:
            first -= 12
        if first_month is None and first > min(last, now):
            first -= 6
        if first <= min(last, now):
            return Period(first, min(last, now)), match.span()
    return None


def months_covered(periods: Iterable[Period]) -> int:
    """Overlaps count once."""
    return len({month for period in periods for month in range(period.first, period.last + 1)})


def last_day(month: int) -> datetime.date:
    year, month = divmod(month, 12)
    return datetime.date(year, month + 1, calendar.monthrange(year, month + 1)[1])


def without_dates(text: str) -> str:
    """Dates tell a person's age, so they reach no vector."""
    if not re.search(r"\d\d", text):
        return text
    return " ".join(_patterns()["date"].sub("", _patterns()["period"].sub("", text)).split())


def durations(text: str) -> list[tuple[int, tuple[int, int]]]:
    """Each "three years" or "18 months" as months, with its span. Of a range, the lower end."""
    numbers = language()["dates"]["numbers"]
    found = []
    for match in _patterns()["duration"].finditer(text):
        count = match["count"].lower()
        value = numbers.index(count) + 1 if count in numbers else float(count)
        found.append((round(value * (1 if match["unit"].lower().startswith("m") else 12)), match.span()))
    return found


def expiry(text: str, today: datetime.date) -> datetime.date | None:
    """When the licence in `text` ends: the end of the month given, or yesterday if it is just "expired"."""
    said = pattern("dates", "expiry").search(text)
    if said and (date := _patterns()["date"].match(text[said.end() :].strip())):
        year, month = _year_and_month(date[0])
        numbers = [int(number) for number in re.findall(r"\d+", date[0])]
        if year and len(numbers) == 3 and numbers[0] != year and max(numbers[:2]) <= 12:
            month = max(numbers[:2])  # 03/04/2027 is ambiguous; the later reading does not wrong its holder
        if year:
            return last_day(year * 12 + (month or 12) - 1)
    return today - datetime.timedelta(days=1) if pattern("dates", "expired").search(text) else None
