"""The engine's terms and messages in a caseworker's words."""

import re
from typing import NamedTuple

from hrmatch.profiles import Terms


class Wording(NamedTuple):
    name: str
    meaning: str


CRITERIA = {
    "skills": Wording("Skills", "Skills and tools that the vacancy asks for"),
    "occupations": Wording("Experience", "Time in the occupations asked for"),
    "education": Wording("Education", "The level and field of study asked for"),
    "languages": Wording("Languages", "The languages and levels asked for"),
    "licences": Wording("Licences", "The licences and certificates asked for"),
    "surplus": Wording("Overqualification", "What the person has that was not asked for"),
    "seniority": Wording("Seniority", "Whether the post is at the person's level"),
    "vagueness": Wording("Vague advert", "The advert asks for little; the same for everyone"),
    "evidence": Wording("Evidence", "Whether the CV shows the work being done"),
    "role": Wording("Kind of work", "Whether the CV is that of this kind of worker"),
    "lexical": Wording("Wording", "Whether the CV uses the advert's own words"),
    "category": Wording("Job category", "Whether the CV belongs to the vacancy's category"),
    "wishes": Wording("Work wanted", "Whether the person wants this kind of work"),
    "pay": Wording("Pay", "Whether it pays what the person hopes for"),
    "distance": Wording("Travel", "How far the person would travel"),
    "hours": Wording("Hours", "Whether the hours suit the person"),
    "contract": Wording("Contract", "Whether the contract suits the person"),
    "employer": Wording("Fit for the employer", "All that the employer asks"),
    "applicant": Wording("Fit for the candidate", "All that the person wants"),
}

# The name of each term that can be corrected, and an example of a value.
TERMS = {
    "place": Wording("Place", "Leeds"),
    "radius_km": Wording("Furthest distance (km)", "30"),
    "remote": Wording("Remote", "yes or no"),
    "pay": Wording("Pay", "28000-32000 GBP a year"),
    "hours": Wording("Hours", "full-time, part-time"),
    "contract": Wording("Contract", "permanent, temporary"),
    "seniority": Wording("Seniority", "trainee, junior, mid, senior, manager or head"),
    "right_to_work": Wording("Right to work in", "GB, IE"),
    "min_seniority": Wording("Least seniority", "trainee, junior, mid, senior, manager or head"),
    "expires": Wording("Closing date", "2030-06-30"),
    "openings": Wording("Openings", "2"),
}
VACANCY_TERMS = ("min_seniority", "expires", "openings")

NOTICES = {
    "corrected": "Corrected. Scores use the change from now on, and it outlasts a new import.",
    "erased": "Erased from every file of the workspace.",
    "labelled": "Your decision is recorded in the log, and kept for learning.",
    "saved": "Saved as a new version.",
    "used": "Everyone's shortlists now use this model.",
}

_PLAINER = (
    (r"^There is no (CV|job|course) with the id .*", "There is no such record. It may have been erased."),
    (r"Import some with `hrmatch add \w+`\.", "Add some under Add files."),
    (r"Use `hrmatch correct (\w+)`\.", "Correct what was read of it first."),
    (r"needs a value for (\w+)\. Give --param .*", r"needs a value for \1."),
    (r"Give --param (\w+)=VALUE, or write", r"Declare it in a comment such as `# param: \1 text`, or write"),
    (r"Add --best N", "Put the comment `# best: N` in the query"),
    (r"Add --personal to query it\.", "Show names and run it again to query it."),
    (r"Raise --limit to see them\.", "Narrow the query, or use the API."),
    (r"Run (?=`pip install)", "Ask your administrator to run "),
    (r", or raise --timeout", ""),
    (r"(?<=\.) [^.`\n]*`hrmatch [^`]*`[^.\n]*\.", ""),
)


def plainly(message: str) -> str:
    """With the remedies that a page offers in place of the command line's."""
    for pattern, plainer in _PLAINER:
        message = re.sub(pattern, plainer, message)
    return message


def sentence(text: str) -> str:
    """With a capital, and its own capitals kept."""
    return text[:1].upper() + text[1:] if text[:2].islower() else text


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def duration(months: int) -> str:
    years, rest = divmod(months, 12)
    return " ".join(
        [*([counted(years, "year")] if years else []), *([counted(rest, "month")] if rest or not years else [])]
    )


def amount(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def term_text(terms: Terms, name: str) -> str:
    """A term as it is shown, and as a correction would spell it. Empty if it is not known."""
    value = getattr(terms, name)
    if name == "place" and value:
        return value.name or f"{value.lat}, {value.lon}"
    if name == "pay" and value:
        figures = "–".join(amount(own) for own in dict.fromkeys((value.min, value.max)) if own is not None)
        return " ".join(filter(None, (figures, value.currency, "per", value.period)))
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else amount(value) if isinstance(value, float) else str(value)
