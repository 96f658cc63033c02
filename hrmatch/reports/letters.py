"""A letter from a template that the agency can edit. Templates run in Jinja's sandbox."""

import traceback
from pathlib import Path

from jinja2 import StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment
from msgspec.structs import asdict

from hrmatch.documents import read_text
from hrmatch.errors import InputError
from hrmatch.planning.results import Feedback
from hrmatch.reports.direction import direction_of, isolated, main_direction
from hrmatch.resources import shipped


def letter_text(feedback: Feedback, template: Path | None, html: bool) -> str:
    """A template that ends in .html gives the whole page; any other gives text, which `html` sets as a page."""
    names, template = asdict(feedback), template or shipped("kb", "templates", "letter.txt")
    text = _rendered(template, names)
    if not html or _is_html(template):
        return text
    paragraphs = [paragraph.splitlines() for paragraph in text.split("\n\n")]
    blocks = [
        {
            "text": "\n".join(line for line in lines if not line.startswith("- ")),
            "entries": [line[2:] for line in lines if line.startswith("- ")],
        }
        for lines in paragraphs
    ]
    page = {"blocks": blocks, "direction": main_direction(text), "direction_of": direction_of, "isolated": isolated}
    return _rendered(shipped("kb", "templates", "letter.html"), names | page)


def _is_html(template: Path) -> bool:
    return template.suffix.lower() in (".html", ".htm")


def _rendered(template: Path, names: dict[str, object]) -> str:
    source = read_text(str(template))
    jinja = SandboxedEnvironment(autoescape=_is_html(template), undefined=StrictUndefined, trim_blocks=True)
    try:
        return jinja.from_string(source).render(names).strip()
    except Exception as error:  # a template is the user's program, and may fail in any way
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        line = error.lineno if isinstance(error, TemplateSyntaxError) else lines[-1] if lines else 1
        raise InputError(
            f"{template}, line {line}: {str(error).rstrip('.')}. Correct the template; it can use {', '.join(names)}."
        ) from error
