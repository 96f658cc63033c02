"""Numbers, dates, yes and no, and lists, as people and spreadsheets write them."""

import datetime
import math
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from unicodedata import normalize

import msgspec

from hrmatch.documents.fields import word_meaning
from hrmatch.documents.text import check_length, clean_label
from hrmatch.errors import InputError

T = TypeVar("T")

NUMBER = re.compile(r"\d+(?:[.,]\d+|[\s'’]\d{3}(?!\d))*|(?<![\w.])[.,]\d+")
SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE][+-]?\d\d?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d{2,4}\b")
_ARABIC_MARKS = str.maketrans("٫٬", ". ")
_DATE_WORD = re.compile(r"(?<=1)(?:er|º|°)|[^\W\d_]{2,}\.?(?: ال(?:أول|اول|ثاني))?")
_LONGEST_DATE = 80
_SEPARATORS = (r"[\n\r;|•]", ",")


def quoted(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or (isinstance(value, list | tuple | dict) and not value)


def is_placeholder(value: object) -> bool:
    """Whether a value is blank or says, like "n/a", that there is none."""
    return is_blank(value) or (isinstance(value, str) and word_meaning("placeholder", value) is not None)


def dig(value: Any, *keys: str) -> Any:
    """What lies under the keys in nested objects, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def listed(value: Any) -> list[Any]:
    """A property that may hold nothing, one value or several, as a list."""
    return list(value) if isinstance(value, list | tuple) else [] if is_blank(value) else [value]


def as_label(value: object) -> str:
    """One line of text. A whole number loses the ".0" that spreadsheets give it."""
    if isinstance(value, str):
        return clean_label(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"{quoted(value)} is not text; give text or a number")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_list(value: Any) -> list[Any]:
    """A list as it is; text cut at semicolons, bars or lines, else at commas, but never within brackets."""
    if not isinstance(value, str):
        return listed(value)
    check_length(value)
    for separator in _SEPARATORS:
        pieces = re.split(rf"{separator}(?![^()]{{0,200}}\))", value)
        if len(pieces) > 1:
            break
    return [piece.strip().removeprefix("- ") for piece in pieces if piece.strip()]


def as_labels(value: object) -> tuple[str, ...]:
    return tuple(as_label(item) for item in as_list(value) if not is_blank(item))


def as_flag(value: object) -> bool:
    meaning = word_meaning("flag", str(value).removesuffix(".0"))
    if meaning is None:
        raise InputError(f"{quoted(value)} is neither yes nor no; write true or false")
    return meaning == "yes"


def as_number(value: object, *, large: bool = False) -> float:
    """A number, with a unit or a currency beside it if need be.

    "1.234" and "1,234" are thousands in a `large` quantity, such as a price, and fractions otherwise.
    """
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100:
        return float(value)
    text = normalize("NFKC", value).translate(_ARABIC_MARKS).strip() if isinstance(value, str) else ""
    if SCIENTIFIC.fullmatch(text):
        return float(text.replace(",", "."))
    found = list(NUMBER.finditer(text))
    if len(found) != 1 or len(text) > 60:
        raise InputError(f"{quoted(value)} is not a number; write it like 1234.5")
    digits = re.sub(r"[\s'’]", "", found[0][0])
    number = _magnitude(digits, large)
    if number is None:
        raise InputError(f"{quoted(value)} has unclear separators; write it like 1234.5")
    if re.match(r"\s?[kK]\b", text[found[0].end() :]):
        number *= 1000
    negative = re.search(r"[-−(]", text[: found[0].start()]) or re.search(r"\d-$", text)
    return -number if negative else number


def _magnitude(digits: str, large: bool) -> float | None:
    marks = re.findall(r"[.,]", digits)
    if not marks or (_GROUPED.fullmatch(digits) and (large or len(marks) > 1)):
        return float(re.sub(r"[.,]", "", digits))
    whole, _, fraction = digits.rpartition(marks[-1])
    if len(marks) > 1 and (marks[-1] in whole or not _GROUPED.fullmatch(whole)):
        return None
    return float(f"{re.sub('[.,]', '', whole)}.{fraction}")


def as_count(value: object) -> int:
    number = as_number(value, large=True)
    if not number.is_integer():
        raise InputError(f"{quoted(value)} is not a whole number; round it")
    return int(number)


def parse_date(text: str) -> datetime.date:
    """A date in any usual spelling. A month or a year alone stands for its last day.

    >>> parse_date("2 March 2024"), parse_date("02.03.2024")
    (datetime.date(2024, 3, 2), datetime.date(2024, 3, 2))
    """
    from dateutil import parser

    written = clean_label(text)
    text = _in_english(written[:_LONGEST_DATE])
    orders = (False,) if _YEAR_FIRST.match(text) else (True,) if _DOTTED.match(text) else (True, False)
    no_year = datetime.datetime(4, 12, 31)
    try:
        readings = {parser.parse(text, default=no_year, dayfirst=order, ignoretz=True).date() for order in orders}
    except (ValueError, ArithmeticError):
        readings = set()
    if not readings or len(written) > _LONGEST_DATE or min(readings).year < 1900 or re.fullmatch(r"\d{5,6}", text):
        raise InputError(f"{quoted(written)} is not a date; write it as YYYY-MM-DD")
    if len(readings) > 1:
        first, second = sorted(readings)
        raise InputError(f"{quoted(written)} may be {first} or {second}; write it as YYYY-MM-DD")
    return readings.pop()


def _in_english(date: str) -> str:
    """With English months and Western digits, and without weekdays and words such as "de"."""

    def english(word: re.Match[str]) -> str:
        is_idle = word[0] in ("º", "°") or word_meaning("date_filler", word[0])
        return word_meaning("month", word[0]) or (" " if is_idle else word[0])

    date = re.sub(r"\d", lambda digit: str(int(digit[0])), date)
    return _DATE_WORD.sub(english, date).strip(" ,،")


def as_date(value: object) -> datetime.date:
    return parse_date(value.isoformat() if isinstance(value, datetime.date) else as_label(value))


def checked(fields: dict[str, Any], shape: type[T]) -> T:
    """Build a record type, enforcing the ranges that it declares."""
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
        name = path.rstrip("`")
        problem = re.sub(r"Expected `(?:int|float)[^`]*`", "must be", problem)
        raise InputError(f"{name} is {quoted(fields.get(name))} but {problem}" if name else problem) from error
