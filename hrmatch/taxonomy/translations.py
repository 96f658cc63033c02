"""A taxonomy's concepts as another language names them."""

import gettext
import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hrmatch.taxonomy.concepts import Concept, Translation


def concepts_in(language: str, concepts: Sequence[Concept], translations: Mapping[int, Translation]) -> list[Concept]:
    """`concepts` with the names that a text in `language` may use. One with none has an empty label.

    English names stay where they travel: products, certificates and phrases such as "project management". A single
    ordinary word does not, for "chef" and "formation" mean something else in French.
    """
    import pycountry

    of_languages = gettext.translation("iso639-3", pycountry.LOCALES_DIR, [language], fallback=True)
    local = []
    for number, concept in enumerate(concepts):
        own = translations.get(number) or Translation(concept.uri, language, "")
        names = [*genders(own.label), *own.synonyms] if concept.facet == "occupations" else [own.label, *own.synonyms]
        if concept.facet == "languages" and concept.core:
            names += re.split(r"\s*[;(]", of_languages.gettext(concept.label))[:1]
        names += [name for name in (concept.label, *concept.synonyms) if " " in name or not name.islower()]
        label, *synonyms = dict.fromkeys(filter(None, names)) or [""]
        hints = [form for name in own.hints for form in (genders(name) if concept.facet == "occupations" else [name])]
        hints = [name for name in dict.fromkeys(hints) if name not in names]
        local.append(replace(concept, label=label, synonyms=tuple(synonyms), hints=tuple(hints)))
    return local


def genders(title: str) -> list[str]:
    """The forms that a job title joins with a slash.

    >>> genders("Bäcker/Bäckerin"), genders("Maler/in"), genders("Techniker Heizung/Klima")
    (['Bäcker', 'Bäckerin'], ['Maler', 'Malerin'], ['Techniker Heizung/Klima'])
    """
    if short := re.fullmatch(r"([^/]+\w)/-?(in|a|e)", title):
        return [short[1], short[1] + short[2]]
    for slash in re.finditer(r"\s*/\s*", title):
        first, second = title[: slash.start()], title[slash.end() :]
        if len(first.split()) == len(second.split()) and first.count("/") == second.count("/"):
            return [first, second]
    return [title]
