"""All that a workspace holds on one person, as files that they can read. Other people, staff included, are left out."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import msgspec
from jinja2 import StrictUndefined, Template
from msgspec.structs import asdict

from hrmatch.profiles import SENIORITIES, Profile, level_name
from hrmatch.resources import shipped
from hrmatch.store import labels, log
from hrmatch.store.erasure import learned_from
from hrmatch.store.redaction import masked, without
from hrmatch.store.snapshot import Snapshot, Stored
from hrmatch.store.store import Store
from hrmatch.taxonomy.taxonomy import Taxonomy
from hrmatch.users import now
from hrmatch.workspace.browsing import label_of, title_of
from hrmatch.workspace.decisions import compacted

_SOMEONE = "(another person)"
_SUFFIXES = {"text": "txt", "markdown": "md"}
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8": "jpg", b"II": "tif", b"MM": "tif", b"BM": "bmp", b"RIFF": "webp"}


def dossier(store: Store, snapshot: Snapshot, cv: str) -> dict[str, bytes]:
    """By file name. `summary.html` tells in words what the others hold in full."""
    stored = snapshot.stored("cv", cv)
    category = store.journal.rows("SELECT category FROM categories WHERE cv = ?", cv)
    source = {"imported": stored.added, "file": PurePath(stored.path.partition("\n")[0]).name}
    parts = {
        "record": asdict(stored.record) | source,
        "profile": _profile(snapshot.profile("cv", cv), snapshot.taxonomy),
        "corrections": snapshot.corrections("cv", cv),
        "labels": list(_labels(store, snapshot, cv)),
        "category": {
            "category": category[0][0] if category else stored.record.category or None,
            "models_trained_on_this_cv": sum(cv in (learned_from(own) or ()) for own in store.folder.glob("models/*")),
        },
        "log": list(_decisions(store, cv)),
    }
    original = f"original.{_suffix(stored)}"
    page = Template(
        shipped("kb", "templates", "person.html").read_text("utf-8"), autoescape=True, undefined=StrictUndefined
    )
    return {
        "summary.html": page.render(msgspec.to_builtins(parts), original=original, today=now()[:10]).encode(),
        original: stored.original,
        **{f"{name}.json": msgspec.json.format(msgspec.json.encode(part)) for name, part in parts.items()},
    }


def _suffix(stored: Stored) -> str:
    """A record's share of a table or of a file of many is kept as JSON."""
    if stored.format == "image":
        return next((suffix for start, suffix in _IMAGES.items() if stored.original.startswith(start)), "bin")
    is_document = stored.format in ("text", "markdown", "pdf", "docx", "odt", "rtf", "html", "xml")
    return _SUFFIXES.get(stored.format, stored.format) if is_document else "json"


def _profile(profile: Profile, taxonomy: Taxonomy) -> dict[str, Any]:
    """The passages stand for the vectors and word keys that are computed from them."""
    return {
        "latest_role": title_of(profile, taxonomy),
        "seniority": None if profile.seniority is None else SENIORITIES[profile.seniority],
        "items": [asdict(item) | {"level": level_name(item.facet, item.level)} for item in profile.items],
        "wishes": [label_of(wish, taxonomy) for wish in profile.wishes],
        "terms": profile.terms,
        "passages": [asdict(chunk) for chunk in profile.chunks],
        "warnings": profile.warnings,
    }


def _labels(store: Store, snapshot: Snapshot, cv: str) -> Iterator[dict[str, Any]]:
    for label in labels.find(store.journal, cv=cv):
        told = {name: value for name, value in asdict(label).items() if name != "user"}
        yield told | {"reason": masked(label.reason, set(log.people_in(label.reason, snapshot)) - {cv}, _SOMEONE)}


def _decisions(store: Store, cv: str) -> Iterator[dict[str, Any]]:
    """Oldest first: a decision about the person whole, and of any other only their rows."""
    for listed in reversed(log.find(store.journal, {"cv": cv})):
        entry, content = log.entry(store.journal, listed.number)
        result = content["result"]
        if result is None or entry.cv not in (cv, None):
            continue
        if entry.cv is None:
            lists = {name: result.get(name, ()) for name in ("results", "unplaced")}
            lists["forbidden"] = content["asked"].get("forbid", ())
            result = {
                name: [
                    row | ({"place": place} if entry.action == "top" else {})
                    for place, row in enumerate(rows, 1)
                    if row and row["cv"] == cv
                ]
                for name, rows in lists.items()
                if rows
            }
        others = {name for name in log.names_of(store.journal, entry.number) if name[0] == "cv" and name[1] != cv}
        heading = {name: value for name, value in asdict(entry).items() if name not in ("user", "erased")}
        yield heading | {"as_of": content["asked"].get("as_of"), "result": compacted(without(result, others, _SOMEONE))}
