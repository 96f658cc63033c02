"""A user's values as the terms of a query's parameters, and the check of the names that a query uses."""

import datetime
import difflib
import math
import re
from collections.abc import Iterator, Mapping

from pyoxigraph import Literal, NamedNode

from hrmatch.documents import parse_date
from hrmatch.errors import InputError, NotFoundError
from hrmatch.profiles import KINDS
from hrmatch.rdf.functions import NAMES
from hrmatch.rdf.query_text import Query
from hrmatch.rdf.saved import SavedQuery
from hrmatch.rdf.vocabulary import PREFIXES, Term, Value, concept_node, id_in, ontology_names, profile_node, term_of
from hrmatch.store.snapshot import Snapshot

_KINDS = (*KINDS, "concept", "text", "number", "date", "iri")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")
_PERSONAL = {"name", "text", "passage"}
_OF_MATCHES = {
    *("BestMatch", "Selection", "Criterion", "Edit", "selection", "depth", "costModel", "asOf", "job", "cv", "score"),
    *("rankForJob", "rankForCV", "unconfirmed", "criterion", "side", "mismatch", "penalty", "assumed", "edit"),
    *("operation", "have", "need", "relation", "cost", "price", "met", "path", "position"),
}


def parameter_terms(
    query: SavedQuery, given: Mapping[str, Value], snapshot: Snapshot, today: datetime.date
) -> dict[str, Term]:
    """By the kind that the query declares, else the one that starts the value, as in "concept:Java"."""
    kinds = {parameter.name: parameter.kind for parameter in query.parameters}
    values = {p.name: p.default for p in query.parameters} | {name.lstrip("?$"): own for name, own in given.items()}
    terms = {}
    for name, value in values.items():
        if value is None:
            raise InputError(
                f"{query.name} needs a value for {name}. Give --param {name}={kinds.get(name, '').upper()}."
            )
        try:
            terms[name] = _term(value, kinds.get(name), snapshot, today)
        except (ValueError, InputError) as error:
            raise InputError(f"The parameter {name} cannot be {value!r}: {error}.") from error
    return terms


def _term(value: Value, kind: str | None, snapshot: Snapshot, today: datetime.date) -> Term:
    if isinstance(value, NamedNode | Literal) or (kind is None and not isinstance(value, str)):
        return term_of(value)
    text = str(value)
    if kind is None:
        kind, text = _kind_of(text)
    match kind:
        case "cv" | "job" | "course":
            snapshot.require(kind, [text])
            return profile_node(kind, text)
        case "concept":
            return concept_node(snapshot.taxonomy.uris[snapshot.taxonomy.require(text)])
        case "number":
            if not math.isfinite(number := float(text)):
                raise ValueError("give a finite number")
            return Literal(int(text) if text.lstrip("-").isdigit() else number)
        case "date":
            return term_of(today if text == "today" else parse_date(text))
        case "iri":
            return NamedNode(text)
        case "text":
            return Literal(text)
    raise ValueError(f"the query declares it as {kind}, and the kinds are {', '.join(_KINDS)}")


def _kind_of(text: str) -> tuple[str, str]:
    start, colon, rest = text.partition(":")
    if colon and start in _KINDS:
        return start, rest
    if colon and start in PREFIXES:
        return "iri", PREFIXES[start] + rest
    if re.fullmatch(r"<\w+:\S*>", text):
        return "iri", text[1:-1]
    return "number" if _NUMBER.fullmatch(text) else "text", text


def doubts(query: Query, snapshot: Snapshot, personal: bool, best: int) -> Iterator[str]:
    """Warnings about names that can match nothing. Those whose empty answer would mislead are errors."""
    for iri, is_called in dict.fromkeys(query.iris()):
        name = iri.removeprefix(PREFIXES["hr"])
        if name == iri:
            yield from _unknown_profile(iri, snapshot)
        elif is_called and name in NAMES:
            continue
        elif name not in ontology_names():
            close = difflib.get_close_matches(name, [*ontology_names(), *NAMES], 1)
            yield f"The ontology has no hr:{name}." + "".join(f" Did you mean hr:{own}?" for own in close)
        elif name in _OF_MATCHES and not best:
            raise InputError(
                f"hr:{name} belongs to stored matches, and none are stored unless asked for. Add --best N for each "
                "job's and each CV's N best, or score any pair with the function hr:score(job, cv)."
            )
        elif name == "Profile":
            yield "Nothing is inferred, so nothing is typed hr:Profile. Use hr:CV, hr:Offer or hr:Course."
        elif name in _PERSONAL and not personal:
            yield f"hr:{name} is personal, and is left out of the graph. Add --personal to query it."
    if best:
        yield f"Stored matches are only each job's and each CV's best {best}; hr:score(job, cv) scores any pair."


def _unknown_profile(iri: str, snapshot: Snapshot) -> Iterator[str]:
    for kind in KINDS:
        if id := id_in(iri, kind):
            try:
                snapshot.require(kind, [id])
            except NotFoundError as error:
                yield str(error)
