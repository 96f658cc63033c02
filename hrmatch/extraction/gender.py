"""One form for a job title, and for the words that describe its holder, whatever their sex."""

import re

from hrmatch.encoding.languages import language
from hrmatch.encoding.words import current_language
from hrmatch.extraction.patterns import pattern

_WORD = re.compile(r"[^\W\d_]+")


def ungendered(text: str, titled: bool = True) -> str:
    """The text in the masculine, which is the form that taxonomies list. It is read, and never shown as a quotation.

    Some feminine titles also name a thing: "informática" is computing. They change only where the text is `titled`
    (it may hold job titles) and they stand as a title does.
    """
    rules = language(current_language()).get("gender")
    if not rules:
        return text
    text = pattern("gender", "both").sub("", text)
    person_ends = -1

    def masculine(match: re.Match[str]) -> str:
        nonlocal person_ends
        word, start = match[0], match.start()
        if pattern("gender", "things").fullmatch(word):
            follows_person = person_ends >= 0 and not text[person_ends:start].strip()
            as_title = titled and pattern("gender", "before_title").search(text[max(start - 16, 0) : start])
            if not (follows_person or as_title) or text[match.end() :].lstrip().startswith(":"):
                return word
        forms = (
            word[: -len(ending)] + (other.upper() if word.isupper() else other)
            for ending, others in rules["endings"].items()
            if word.lower().endswith(ending)
            for other in others
        )
        found = next((form for form in (*forms, word) if _is_person(form)), None)
        if found is None or pattern("gender", "nouns").fullmatch(word):
            return word
        person_ends = match.end()
        return found.capitalize() if word.istitle() else found

    return pattern("gender", "twice").sub(r"\1", _WORD.sub(masculine, text))


def _is_person(word: str) -> bool:
    return bool(pattern("titles", "head").fullmatch(word) or pattern("titles", "describing").fullmatch(word))
