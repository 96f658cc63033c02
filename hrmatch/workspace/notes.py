"""A person's name in the reasons that staff gave about other people."""

from collections.abc import Sequence

from hrmatch.evaluation.identities import possible_names
from hrmatch.profiles import Profile, Record
from hrmatch.store import log
from hrmatch.store.erasure import mask_in_reasons
from hrmatch.store.journal import Journal
from hrmatch.store.snapshot import Snapshot


def mask_names(journal: Journal, snapshot: Snapshot, cvs: Sequence[str]) -> None:
    """The first step of an erasure, since afterwards nothing tells what these people were called."""
    snapshot.require("cv", cvs)
    notes = "\n".join(log.reasons(journal).values()).lower()
    names = (_name(snapshot.stored("cv", id).record, snapshot.profile("cv", id)) for id in (cvs if notes else ()))
    forms = {form for name in names if name and name.lower() in notes for form in (name, name.title(), name.lower())}
    if forms:
        mask_in_reasons(journal, forms)


def _name(record: Record, profile: Profile) -> str:
    """The given one, or else what looks like a name in the header and was kept out of the scored text."""
    scored = " ".join(chunk.text for chunk in profile.chunks).lower()
    return record.name.strip() or next((name for name in possible_names(record.text) if name.lower() not in scored), "")
