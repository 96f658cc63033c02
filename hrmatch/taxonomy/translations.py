"""A taxonomy's concepts as another language names them."""

import gettext
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hrmatch.errors import InputError
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import Concept, Source, Translation


def language_code(given: str) -> str:
    """
    >>> [language_code(given) for given in ("de", "DE", "de-AT", "de_DE.UTF-8", "German", "deu")]
    ['de', 'de', 'de', 'de', 'de', 'de']
    """
    name = re.split(r"[-_.]", given.strip().lower())[0]
    if re.fullmatch("[a-z]{2}", name):
        return name
    import pycountry

    found = pycountry.languages.get(alpha_3=name) or pycountry.languages.get(name=name)
    if found is None:
        raise InputError(f"{given!r} is no language. Give --language a code such as de, fr, es or ar.")
    return getattr(found, "alpha_2", found.alpha_3)


def by_language(concepts: Sequence[Concept], sources: Sequence[Source]) -> dict[str, dict[int, Translation]]:
    """Each language's names by the concept's number. The first source with a label gives it."""
    stated: dict[str, list[Translation]] = defaultdict(list)
    for translation in (own for source in sources for own in source.translations):
        stated[translation.uri].append(translation)
    found: dict[str, dict[int, Translation]] = defaultdict(dict)
    for number, concept in enumerate(concepts):
        for own in (own for uri in (concept.uri, *concept.same_as) for own in stated.get(uri, ())):
            first = found[own.language].get(number, own)
            label = first.label or own.label
            synonyms = dict.fromkeys((*first.synonyms, own.label, *own.synonyms))
            found[own.language][number] = replace(
                first,
                label=label,
                synonyms=tuple(name for name in synonyms if name and name != label),
                hints=tuple(dict.fromkeys((*first.hints, *own.hints))),
            )
    return dict(sorted(found.items()))


def sure_names(translation: Translation, facet: Facet) -> list[str]:
    return _forms((translation.label, *translation.synonyms), facet)


def _forms(names: Sequence[str], facet: Facet) -> list[str]:
    return [form for name in names if name for form in (genders(name) if facet == "occupations" else [name])]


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
        names = sure_names(own, concept.facet)
        if concept.facet == "languages" and concept.core:
            names += re.split(r"\s*[;(]", of_languages.gettext(concept.label))[:1]
        names += [name for name in (concept.label, *concept.synonyms) if " " in name or not name.islower()]
        label, *synonyms = dict.fromkeys(filter(None, names)) or [""]
        hints = [name for name in dict.fromkeys(_forms(own.hints, concept.facet)) if name not in names]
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
