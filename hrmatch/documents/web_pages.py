"""A saved page: the vacancies that it declares, or else its visible text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hrmatch.documents.flow import Element
from hrmatch.documents.html import element_text, page_part, parse_html
from hrmatch.documents.job_posting import microdata, postings
from hrmatch.documents.json_files import parse_json, record_parts
from hrmatch.documents.results import Part
from hrmatch.documents.text import decode
from hrmatch.errors import InputError


def read_page(data: bytes) -> Iterator[Part]:
    root = parse_html(decode(data))
    found = list(_declared(root))
    if len(found) > 1:
        yield from record_parts(found)
    elif found:
        yield Part({**found[0], "description": found[0].get("description") or element_text(root)}, data)
    else:
        yield page_part(root, data)


def _declared(root: Element) -> list[Any]:
    found: list[Any] = []
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(InputError):
            found += postings(parse_json(script.text or ""))
    scopes = root.xpath("//*[@itemscope][contains(@itemtype, 'JobPosting')]")
    return found or [microdata(scope) for scope in scopes]
