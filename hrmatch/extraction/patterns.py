"""The patterns of `kb/language`, compiled."""

import re
from functools import cache

from hrmatch.encoding.words import language

FLAGS = re.IGNORECASE | re.VERBOSE


@cache
def pattern(table: str, name: str) -> re.Pattern[str]:
    return re.compile(language()[table][name], FLAGS | re.MULTILINE)


@cache
def patterns(*path: str) -> dict[str, re.Pattern[str]]:
    table = language()
    for name in path:
        table = table[name]
    return {name: re.compile(source, FLAGS) for name, source in table.items()}


def cue(name: str) -> re.Pattern[str]:
    return pattern("cues", name)
