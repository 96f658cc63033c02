"""Countries by code, so that two spellings of one never exclude anybody."""

from collections.abc import Sequence

from hrmatch.encoding.languages import language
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
        raise InputError(f"right_to_work: {name!r} is no known country. Give its ISO code, such as DE.") from None
