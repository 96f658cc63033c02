"""The pages' templates, and what they can call."""

import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from hrmatch.profiles import FACETS, SENIORITIES
from hrmatch.profiles.levels import LADDERS
from hrmatch.profiles.terms import CONTRACTS, HOURS
from hrmatch.scoring.explanation import question_about
from hrmatch.version import VERSION
from hrmatch.web import plots, wording
from hrmatch.workspace.answers import MET, PARTLY

STATIC = {path.name: path for path in sorted(Path(__file__).with_name("static").iterdir())}

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {
    "CRITERIA": wording.CRITERIA,
    "CONTRACTS": CONTRACTS,
    "FACETS": FACETS,
    "HOURS": HOURS,
    "LADDERS": LADDERS,
    "MET": MET,
    "PARTLY": PARTLY,
    "SENIORITIES": SENIORITIES,
    "VERSION": VERSION,
    "EDITION": hashlib.sha256(b"".join(path.read_bytes() for path in STATIC.values())).hexdigest()[:8],
    "losses": plots.losses,
    "term_text": wording.term_text,
}
TEMPLATES.filters |= {
    "amount": wording.amount,
    "counted": wording.counted,
    "duration": wording.duration,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "plainly": wording.plainly,
    "points": lambda score: f"{100 * score:.0f}",
    "question": question_about,
    "sentence": wording.sentence,
}
