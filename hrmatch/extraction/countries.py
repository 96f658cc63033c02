"""Countries by code, so that two spellings of one never exclude anybody."""

import gettext
from collections.abc import Sequence
from functools import cache

from hrmatch.encoding.languages import full_languages, language
from hrmatch.encoding.words import fold
from hrmatch.errors import InputError


def country_codes(names: Sequence[str]) -> tuple[str, ...]:
    """ISO 3166 codes for names, codes and unions such as "EU"."""
    return tuple(sorted({code for name in names for code in _codes(name)}))


def _codes(name: str) -> list[str]:
    import pycountry

    key = name.replace(".", "").strip().lower().removeprefix("the ")
    if key in language()["countries"]:
        return language()["countries"][key].split()
    try:
        return [pycountry.countries.lookup(key).alpha_2]
    except LookupError:
        if code := _translated().get(fold(key)):
            return [code]
        raise InputError(f"right_to_work: {name!r} is no known country. Give its ISO code, such as DE.") from None


@cache
def _translated() -> dict[str, str]:
    import pycountry

    catalogues = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [code]) for code in full_languages()[1:]]
    return {fold(own.gettext(country.name)): country.alpha_2 for own in catalogues for country in pycountry.countries}
