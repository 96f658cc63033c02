"""schema.org JobPosting, as the fields of a vacancy."""

import html
from collections.abc import Iterator, Mapping
from typing import Any

from hrmatch.documents import limits
from hrmatch.documents.flow import Element
from hrmatch.documents.values import as_label, dig, listed

_SECTIONS = {
    "responsibilities": ("responsibilities",),
    "qualifications": ("qualifications", "educationRequirements", "experienceRequirements"),
    "requirements": ("skills", "physicalRequirement", "sensoryRequirement", "securityClearanceRequirement"),
}
_NO_REQUIREMENTS = "no requirements"


def is_posting(value: Any) -> bool:
    return any(str(name).endswith("JobPosting") for name in listed(dig(value, "@type")))


def postings(value: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """The postings in JSON-LD, whether alone, in a `@graph` or in an item list."""
    if is_posting(value):
        yield value
    elif isinstance(value, list | Mapping) and depth < limits.NESTING:
        for child in value.values() if isinstance(value, Mapping) else value:
            yield from postings(child, depth + 1)


def posting_fields(posting: Mapping[str, Any]) -> dict[str, Any]:
    identifier = next(iter(listed(posting.get("identifier"))), None)
    location = next(iter(listed(posting.get("jobLocation"))), None)
    address = dig(location, "address") or dig(location, "name") or location
    description = posting.get("description")
    occupations = [dig(item, "name") or item for item in listed(posting.get("relevantOccupation"))]
    fields = {
        "id": dig(identifier, "value") if isinstance(identifier, Mapping) else identifier,
        "title": posting.get("title") or posting.get("name"),
        "text": html.unescape(description) if isinstance(description, str) else description,
        "occupations": [{"any_of": occupations}] if occupations else None,
        "place": address if isinstance(address, str) else dig(address, "addressLocality"),
        "lat": dig(location, "geo", "latitude"),
        "lon": dig(location, "geo", "longitude"),
        "remote": "TELECOMMUTE" in listed(posting.get("jobLocationType")),
        "employment_type": posting.get("employmentType"),
        "expires": posting.get("validThrough"),
        "openings": posting.get("totalJobOpenings"),
        **_pay(posting),
    }
    for heading, properties in _SECTIONS.items():
        phrases = [_phrase(item) for name in properties for item in listed(posting.get(name))]
        fields[heading] = [phrase for phrase in phrases if phrase and phrase.lower() != _NO_REQUIREMENTS]
    return fields


def _phrase(item: Any) -> str:
    """A requirement in words, whether it came as text, a credential, a term or a length of experience."""
    if not isinstance(item, Mapping):
        return html.unescape(str(item or ""))
    if months := item.get("monthsOfExperience"):
        return f"At least {as_label(months)} months of experience"
    terms = (item.get("credentialCategory"), item.get("about"))
    credential = " in ".join(str(dig(term, "name") or term) for term in terms if term)
    return str(item.get("name") or credential or item.get("description") or "")


def _pay(posting: Mapping[str, Any]) -> dict[str, Any]:
    salary = next(iter(listed(posting.get("baseSalary"))), None)
    amount = salary.get("value", salary) if isinstance(salary, Mapping) else salary
    low, high = dig(amount, "minValue"), dig(amount, "maxValue")
    single = amount.get("value", amount.get("price")) if isinstance(amount, Mapping) else amount
    return {
        "pay": None if low or high else single,
        "pay_min": low,
        "pay_max": high or None,
        "currency": dig(salary, "currency") or dig(salary, "priceCurrency") or posting.get("salaryCurrency"),
        "period": dig(amount, "unitText") or dig(salary, "unitText"),
    }


def microdata(scope: Element) -> dict[str, Any]:
    """An HTML element with `itemscope`, in the shape of JSON-LD."""
    from hrmatch.documents.html import element_text

    item: dict[str, Any] = {"@type": scope.get("itemtype", "")}
    for element in scope.iterfind(".//*[@itemprop]"):
        if element.xpath("ancestor::*[@itemscope][1]") == [scope]:
            nested = element.get("itemscope") is not None
            stated = element.get("content") or element.get("datetime")
            value = microdata(element) if nested else stated or element_text(element)
            item.setdefault(element.get("itemprop"), value)
    return item
