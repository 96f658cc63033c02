"""Europass CVs as the fields of a CV in sections. Version 3, as XML or JSON, is read here."""

from collections.abc import Iterable, Mapping
from statistics import median_low
from typing import Any

from hrmatch.documents.flow import Element, local_name, parse_xml
from hrmatch.documents.results import Part
from hrmatch.documents.values import dig, listed
from hrmatch.errors import InputError
from hrmatch.profiles.levels import LADDERS

_SKILL_GROUPS = ("Communication", "Organisational", "JobRelated", "Computer", "Other")
_WISH_HEADLINES = ("job_applied_for", "preferred_job")
_ACHIEVEMENTS = {
    "projects": "projects",
    "publications": "publications",
    "honors_awards": "awards",
    "certifications": "licences",
    "references": "references",
    "signature_equivalent": "references",
}
DEGREES = {"6": "bachelor", "7": "master", "8": "doctorate"}


def read_xml(data: bytes) -> Part:
    return Part(fields_from_xml(data), data, kind="cv")


def fields_from_xml(data: bytes) -> dict[str, Any]:
    root = parse_xml(data)
    if local_name(root) == "SkillsPassport":
        return europass_fields(_as_json(root))
    if local_name(root) == "Candidate":
        from hrmatch.documents.europass_candidate import candidate_fields

        return candidate_fields(root)
    raise InputError(f"XML is read only as a Europass CV, and this is <{local_name(root)}>; export it as CSV or JSON")


def _as_json(element: Element) -> Any:
    """The element in the shape of Europass's JSON, in which lists have no wrapper."""
    if not len(element) and not element.attrib:
        return (element.text or "").strip()
    fields: dict[str, Any] = {name.capitalize(): value.lstrip("-") for name, value in element.items()}
    for child in element:
        name = local_name(child)
        if name.endswith("List"):
            fields[name.removesuffix("List")] = [_as_json(item) for item in child]
        elif name in fields:
            fields[name] = [*listed(fields[name]), _as_json(child)]
        else:
            fields[name] = _as_json(child)
    return fields


def europass_fields(passport: Any) -> dict[str, Any]:
    learner = dig(passport, "LearnerInfo")
    person, skills = dig(learner, "Identification"), dig(learner, "Skills")
    fields: dict[str, Any] = {
        "first_name": dig(person, "PersonName", "FirstName"),
        "last_name": dig(person, "PersonName", "Surname"),
        "place": dig(person, "ContactInfo", "Address", "Contact", "Municipality"),
        **_headline(dig(learner, "Headline")),
        "experience": [_post(post) for post in listed(dig(learner, "WorkExperience"))],
        "education": [_study(study) for study in listed(dig(learner, "Education"))],
        "skills": [{"description": text} for group in _SKILL_GROUPS if (text := dig(skills, group, "Description"))],
        "languages": _languages(dig(skills, "Linguistic")),
        "licences": [{"description": text} for text in _licences(skills)],
    }
    for achievement in listed(dig(learner, "Achievement")):
        field = _ACHIEVEMENTS.get(str(dig(achievement, "Title", "Code")), "other")
        if field != "references":
            fields.setdefault(field, []).append({"description": dig(achievement, "Description")})
    return fields


def _headline(headline: Any) -> dict[str, Any]:
    label, kind = dig(headline, "Description", "Label"), dig(headline, "Type", "Code")
    if kind in _WISH_HEADLINES:
        return {"wishes": [label]}
    return {"title" if kind == "position" else "summary": label}


def _period(period: Any) -> dict[str, str]:
    def month(end: str) -> str:
        year, number = dig(period, end, "Year"), dig(period, end, "Month")
        return f"{number!s:0>2}/{year}" if year and number else str(year or "")

    if str(dig(period, "Current")).lower() == "true":
        return {"start": month("From"), "end": "present"}
    return {"start": month("From"), "end": month("To")} if month("To") else {"date": month("From")}


def _post(post: Any) -> dict[str, Any]:
    return {
        "title": dig(post, "Position", "Label"),
        "organisation": dig(post, "Employer", "Name"),
        **_period(dig(post, "Period")),
        "description": dig(post, "Activities"),
    }


def _study(study: Any) -> dict[str, Any]:
    return {
        "title": dig(study, "Title"),
        "organisation": dig(study, "Organisation", "Name"),
        **_period(dig(study, "Period")),
        "level": DEGREES.get(str(dig(study, "Level", "Code"))) or dig(study, "Level", "Label"),
        "description": dig(study, "Activities"),
    }


def overall_level(grades: Iterable[Any]) -> str | None:
    """The median of a language's five self-assessed levels."""
    levels = [level for level in grades if level in LADDERS["languages"].values()]
    return median_low(levels) if levels else None


def language_name(code: Any) -> Any:
    """The English name for an ISO 639 code, which may end a URI. Anything else stays as it is."""
    import pycountry

    last = str(code).rpartition("/")[2].lower()
    keys = {2: ("alpha_2",), 3: ("alpha_3", "bibliographic")}.get(len(last), ())
    known = next(filter(None, (pycountry.languages.get(**{key: last}) for key in keys)), None)
    return known.name.partition(" (")[0].removeprefix("Modern ") if known else code


def _languages(linguistic: Any) -> list[dict[str, Any]]:
    languages = []
    for group, default in (("MotherTongue", "native"), ("ForeignLanguage", None)):
        for language in listed(dig(linguistic, group)):
            grades = dig(language, "ProficiencyLevel")
            level = overall_level(grades.values() if isinstance(grades, Mapping) else ())
            if name := dig(language, "Description", "Label") or language_name(
                dig(language, "Description", "Code") or ""
            ):
                languages.append({"language": name, "level": level or default})
    return languages


def _licences(skills: Any) -> list[Any]:
    driving = listed(dig(skills, "Driving", "Description"))
    classes = [name for item in driving for name in listed(dig(item, "Licence") or item)]
    computer = dig(skills, "Computer")
    certificates = listed(dig(computer, "Certificate") or dig(computer, "VerifiedBy", "Certificate"))
    return [f"Driving licence {name}" for name in classes] + [dig(item, "Title") for item in certificates]
