"""A job title without the words that do not say what the job is."""

import re
import tomllib
from functools import cache

from hrmatch.encoding.words import stems
from hrmatch.resources import shipped


@cache
def _noise() -> re.Pattern[str]:
    lists = tomllib.loads(shipped("kb", "language", "linking-en.toml").read_text(encoding="utf-8"))
    return re.compile(rf"\b(?:{'|'.join(lists['titles']['noise'])})\b\.?", re.IGNORECASE)


def bare_title(title: str) -> str:
    """`title` without seniority, contract, shifts and numbers.

    >>> bare_title("Senior Welder II (part-time)")
    'Welder'
    """
    bare = re.sub(r"[(\[][\W_]*[)\]]", " ", _noise().sub(" ", title))
    bare = " ".join(bare.split()).strip(" -–—,;:/|*!$£€")
    return bare if stems(bare) else title
