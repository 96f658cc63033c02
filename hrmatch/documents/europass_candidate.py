"""Europass CVs made since 2020, and the EURES CVs from which their <Candidate> format comes."""

import re
from typing import Any

from hrmatch.documents.europass import DEGREES, language_name, overall_level
from hrmatch.documents.fields import field_of
from hrmatch.documents.flow import Element, local_name
from hrmatch.errors import InputError

# The containers whose children are each a title, some dates and a description.
_SECTIONS = {
    "Projects": "projects",
    "CreativeWorks": "projects",
    "VoluntaryWorks": "volunteering",
    "PublicationHistory": "publications",
    "HonoursAndAwards": "awards",
    "HobbiesAndInterests": "interests",
    "Certifications": "licences",
    "CourseCertifications": "licences",
    "CommunicationAndInterpersonalSkills": "skills",
    "OrganisationalSkills": "skills",
    "ManagementAndLeadershipSkills": "skills",
    "ConferencesAndSeminars": "other",
    "NetworksAndMemberships": "other",
}
_CUSTOM = {*_SECTIONS.values(), "experience", "education", "private"}
_TITLES = ("Title", "CertificationName", "Name")
_DESCRIPTIONS = ("Description", "FormattedPublicationDescription")


def _all(element: Element, path: str) -> list[Element]:
    """Exports disagree on namespaces, so only local names count."""
    return element.findall(re.sub(r"\w+", r"{*}\g<0>", f".{path}" if path.startswith("/") else path))


def _texts(element: Element, *paths: str) -> list[str]:
    return [text for path in paths for found in _all(element, path) if (text := (found.text or "").strip())]


def _text(element: Element, *paths: str) -> str:
    return " ".join(next(iter(_texts(element, *paths)), "").split())


def _prose(element: Element, *paths: str) -> str:
    return "\n".join(_texts(element, *paths))


def candidate_fields(root: Element) -> dict[str, Any]:
    profile = next(iter(_all(root, "CandidateProfile")), None)
    if profile is None:
        raise InputError("this <Candidate> has no Europass profile; export it as CSV or JSON")
    mother_tongues = _texts(root, "CandidatePerson/PrimaryLanguageCode")
    fields: dict[str, Any] = {
        "first_name": _text(root, "CandidatePerson/PersonName/GivenName"),
        "last_name": _text(root, "CandidatePerson/PersonName/FamilyName"),
        "place": _text(root, "CandidatePerson/Communication/Address/CityName"),
        "summary": _prose(profile, "ExecutiveSummary"),
        "experience": [
            _post(position, _text(employer, "OrganizationName"))
            for employer in _all(profile, "EmploymentHistory/EmployerHistory")
            for position in _all(employer, "PositionHistory")
        ],
        "education": [_study(own) for own in _all(profile, "EducationHistory/EducationOrganizationAttendance")],
        "skills": [{"description": name} for name in _texts(profile, "//DigitalSkill", "//QualificationsSummary")],
        "languages": [{"language": language_name(code), "level": "native"} for code in mother_tongues],
        "licences": [{"description": _licence(own)} for own in _all(profile, "Licenses/License")],
        "other": [""],  # so that the lists are read as a CV's sections, even if it has no experience
    }
    for competency in _all(profile, "//PersonCompetency"):
        name = _text(competency, "CompetencyName", "CompetencyID")
        if _is_language(competency) and name:
            grades = [grade.upper() for grade in _texts(competency, "//ScoreText")]
            fields["languages"].append({"language": language_name(name), "level": overall_level(grades)})
        elif "://" not in name:
            fields["skills"].append({"description": name})
    for container in profile:
        field = _field(container)
        if field not in (None, "private"):
            fields.setdefault(field, []).extend(_entry(child) for child in container if len(child))
    return fields


def _field(container: Element) -> Any:
    """A section that the person named goes by its title."""
    if local_name(container) != "Others":
        return _SECTIONS.get(local_name(container))
    named = field_of("cv", _text(container, "Title"))
    return named if named in _CUSTOM else "other"


def _is_language(competency: Element) -> bool:
    return _text(competency, "TaxonomyID").lower() == "language"


def _licence(licence: Element) -> str:
    driving = _text(licence, "LicenseTypeCode")
    return f"Driving licence {driving}" if driving else _text(licence, "LicenseName")


def _period(element: Element) -> dict[str, str]:
    start, end = (_text(element, f"//{name}/FormattedDateTime", f"//{name}") for name in ("StartDate", "EndDate"))
    if _text(element, "//CurrentIndicator", "//Ongoing").lower() == "true":
        end = "present"
    return {"start": start, "end": end} if start and end else {"date": start or end or _text(element, "Year")}


def _post(position: Element, employer: str) -> dict[str, Any]:
    return {
        "title": _text(position, "PositionTitle"),
        "organisation": employer,
        **_period(position),
        "description": _prose(position, "Description"),
    }


def _study(study: Element) -> dict[str, Any]:
    return {
        "title": _text(study, "EducationDegree/DegreeName", "ProgramName"),
        "organisation": _text(study, "OrganizationName"),
        **_period(study),
        "level": DEGREES.get(_text(study, "EducationLevelCode").rpartition("/")[2]),
        "description": _prose(study, "EducationDegree/OccupationalSkillsCovered", "EducationDegree/Thesis"),
    }


def _entry(entry: Element) -> dict[str, Any]:
    return {"title": _text(entry, *_TITLES), **_period(entry), "description": _prose(entry, *_DESCRIPTIONS)}
