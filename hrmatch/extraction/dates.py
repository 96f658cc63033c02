"""Periods, durations and expiry dates. A month is numbered year * 12 + month - 1."""

import calendar
import datetime
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from hrmatch.encoding.languages import ENGLISH, has_patterns, is_right_to_left, language
from hrmatch.encoding.words import current_language
from hrmatch.extraction.patterns import compiled, pattern

_YEAR = r"(?:19[5-9]\d|20\d\d)"
_DAY = r"(?:[0-3]?\d)"


class Period(NamedTuple):
    first: int
    last: int  # inclusive


@cache
def _patterns(code: str) -> dict[str, re.Pattern[str]]:
    words = {name: f"(?:{own})" for name, own in language(code)["dates"].items()}
    month = rf"\b(?:{'|'.join(language(code)['dates']['months'])})\b\.?"
    day, until, of, present = rf"{_DAY}{words['ordinal']}?", words["until"], words["of"], words["present"]
    date = (
        rf"(?:(?:{day}\s(?:{of}\s)?)?{month}[\s,/-]{{0,6}}(?:{of}\s|{day},?\s)?(?:{_YEAR}|['’]\d\d)"
        rf"|(?:{_DAY}[/.-]){{1,2}}{_YEAR}|{_YEAR}[/.-][01]\d(?:[/.-][0-3]\d)?(?![\d/.]\d)|{_YEAR})(?!\d)"
    ) + words.get("era", "")
    unread_month = "" if has_patterns(code) else r"(?:[^\W\d]{3,12}\.?\s)??"
    end = rf"(?:{unread_month}(?P<last>{date})|(?:{until}\s)?{present}\b)"
    closed = rf"(?P<first>{date}|{month}(?=\s*{until}))(?:\s*(?P<until>{until})\s*|\s+){end}"
    since = rf"\b{words['since']}\s{unread_month}(?P<since>{date})(?!\s*{until}\s*(?:{date}|{present}))"
    number = "|".join([r"\d{1,2}(?:[.,]\d)?", *language(code)["dates"]["numbers"]])
    count = rf"(?P<count>{number})(?:\s?\(\d+\))?(?:\s?{until}\s?\d+)?\s?{words['or_more']}?\s?"
    unit = rf"(?:{words['year_unit']}|(?P<months>{words['month_unit']}))"
    sources = {
        "date": rf"(?<!\d){date}",
        "period": rf"(?<![\d$])(?:{closed}|{since})",
        "duration": rf"(?<![\w.])(?:{count}{unit}|{words['two_years']})\b(?!\s{words['not_worked']})",
    }
    return {name: compiled(source) for name, source in sources.items()}


def _pattern(name: str) -> re.Pattern[str]:
    return _patterns(current_language())[name]


@cache
def _listed(code: str, name: str) -> re.Pattern[str]:
    """The months or the numbers, each as the group of its own value."""
    return compiled("|".join(rf"\b({own})\b" for own in language(code)["dates"][name]))


def _value(name: str, text: str) -> int | None:
    found = _listed(current_language(), name).search(text)
    return found.lastindex if found else None


def is_month(word: str) -> bool:
    return _value("months", word) is not None


def _year_and_month(date: str) -> tuple[int | None, int | None]:
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    year = next((number for number in numbers if number > 1900), None)
    if year is None and numbers:
        year = numbers[-1] + (1900 if numbers[-1] > 50 else 2000)
    small = [number for number in numbers if 1 <= number <= 12]
    if numbers and numbers[0] != year and _has_day_first(date):
        small.reverse()
    return year, _value("months", date) or next(iter(small), None)


def _has_day_first(date: str) -> bool:
    return current_language() != ENGLISH or "." in date


def find_period(text: str, today: datetime.date) -> tuple[Period, tuple[int, int]] | None:
    """The first period in `text`, and its span. A year without a month counts from its middle."""
    now = today.year * 12 + today.month - 1
    for match in _pattern("period").finditer(text) if re.search(r"\d\d", text) else ():
        first_year, first_month = _year_and_month(match["first"] or match["since"])
        last_year, last_month = _year_and_month(match["last"]) if match["last"] else (today.year, today.month)
        if last_year is None or (first_year is None and not match["last"]):
            continue
        is_plain = first_year and (first_month or match.start() == 0)
        if match["first"] and not match["until"] and not is_plain:  # some converters lose the dash
            continue
        if match["last"] and first_year and first_year > last_year and is_right_to_left(current_language()):
            first_year, first_month, last_year, last_month = last_year, last_month, first_year, first_month
        first = (first_year or last_year) * 12 + (first_month or 7) - 1
        last = last_year * 12 + (last_month or (12 if first_year == last_year else 6)) - 1
        if first_year is None and first > last:
            first -= 12
        if first_month is None and first > min(last, now):
            first -= 6
        if first <= min(last, now):
            return Period(first, min(last, now)), match.span()
    return None


def opens_with_period(line: str) -> bool:
    """Whether a line begins as "seit 2019" and "de mars 2019 à 2021" do."""
    found = _pattern("period").search(line[:60]) if re.search(r"\d{4}", line[:24]) else None
    return found is not None and found.start() <= 4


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
    return " ".join(_pattern("date").sub("", _pattern("period").sub("", text)).split())


def durations(text: str) -> list[tuple[int, tuple[int, int]]]:
    """Each "three years" or "18 months" as months, with its span. Of a range, the lower end."""
    found = []
    for match in _pattern("duration").finditer(text):
        count = match["count"] or "2"
        value = _value("numbers", count) or float(count.replace(",", "."))
        found.append((round(value * (1 if match["months"] else 12)), match.span()))
    return found


def expiry(text: str, today: datetime.date) -> datetime.date | None:
    """When the licence in `text` ends: the end of the month given, or yesterday if it is just "expired"."""
    said = pattern("dates", "expiry").search(text)
    if said and (date := _pattern("date").match(text[said.end() :].strip())):
        year, month = _year_and_month(date[0])
        numbers = [int(number) for number in re.findall(r"\d+", date[0])]
        if year and len(numbers) == 3 and numbers[0] != year and max(numbers[:2]) <= 12 and not _has_day_first(date[0]):
            month = max(numbers[:2])  # 03/04/2027 is ambiguous; the later reading does not wrong its holder
        if year:
            return last_day(year * 12 + (month or 12) - 1)
    return today - datetime.timedelta(days=1) if pattern("dates", "expired").search(text) else None
