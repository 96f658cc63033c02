"""The records that a logged decision names, and the decision without some of them.

A decision is plain data here, so that entries written by any version can be redacted. A row is an object
in a list. It belongs to the records that it names under `cv` and `job`.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from hrmatch.profiles import Kind

Name = tuple[Kind, str]

_SUGGESTIONS: dict[str, Kind] = {"vacancies": "job", "courses": "course"}  # a letter's rows, which go by `id`
_PROSE = ("reason", "warnings", "text")


def names_in(value: Any, key: str = "") -> Iterator[Name]:
    if isinstance(value, dict):
        yield from _owners(value, key)
        if value.get("best_job"):
            yield "job", value["best_job"]
        for field, part in value.items():
            if isinstance(part, dict | list | tuple):
                yield from names_in(part, field)
    elif isinstance(value, list | tuple) and not all(isinstance(part, str) for part in value):
        for part in value:
            yield from names_in(part, key)


def possible_ids(text: str) -> set[str]:
    """The words of a note that could be ids. A small number is more likely a count."""
    return {word for word in re.findall(r"\w+(?:[./-]\w+)*", text) if len(word) > 2 or not word.isdigit()}


def without(value: dict[str, Any], gone: Collection[Name], mark: str) -> dict[str, Any]:
    """None stands for each row of a record in `gone`, so that the others keep their places, and `mark` for its id."""
    mentions = {id for _, id in gone} | set(_suggested(value, gone))
    done: dict[str, str] = {}

    def cleaned(part: Any, key: str) -> Any:
        if isinstance(part, dict):
            if any(name in gone for name in _owners(part, key)):
                return None
            return {field: cleaned(own, field) for field, own in part.items()}
        if isinstance(part, list | tuple):
            return [cleaned(own, key) for own in part]
        if key == "best_job" and ("job", part) in gone:
            return mark
        if key in _PROSE and isinstance(part, str):
            if part not in done:
                done[part] = masked(part, mentions, mark)
            return done[part]
        return part

    return {field: cleaned(part, field) for field, part in value.items()}


def _owners(row: dict[str, Any], key: str) -> list[Name]:
    if key in _SUGGESTIONS:
        return [(_SUGGESTIONS[key], row["id"])]
    kinds: tuple[Kind, ...] = ("cv", "job")
    return [(kind, row[kind]) for kind in kinds if isinstance(row.get(kind), str)]


def _suggested(value: Any, gone: Collection[Name]) -> Iterator[str]:
    """How a letter, as text or as a page, words the suggestions that are to go."""
    from markupsafe import escape

    for key, part in value.items():
        if key in _SUGGESTIONS and isinstance(part, list | tuple):
            for row in part:
                if row and (_SUGGESTIONS[key], row["id"]) in gone:
                    yield from (form for words in row.values() if words for form in (words, str(escape(words))))
        elif isinstance(part, dict):
            yield from _suggested(part, gone)


def masked(text: str, mentions: Collection[str], mark: str) -> str:
    """Whole mentions only: the id 1 is not in c1, 1-2 or 0.1."""
    found = sorted((mention for mention in mentions if mention in text), key=len, reverse=True)
    if not found:
        return text
    return re.sub(rf"(?<![\w/-])(?<!\w\.)(?:{'|'.join(map(re.escape, found))})(?![\w/-]|\.\w)", mark, text)
