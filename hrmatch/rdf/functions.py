"""Scores, criteria and distances as SPARQL functions, and the look-up of what their arguments name."""

import inspect
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from msgspec.structs import replace
from pyoxigraph import Literal, NamedNode

from hrmatch.errors import InputError, NotFoundError
from hrmatch.profiles import UNLINKED, Kind
from hrmatch.rdf.vocabulary import HR, Term, concept_uri, id_in
from hrmatch.scoring.scorer import Offer, Scorer
from hrmatch.search.skyline import check_criteria, criterion_values
from hrmatch.store.snapshot import Snapshot
from hrmatch.taxonomy.paths import reach

NAMES = ("score", "eligible", "criterion", "distance", "similarity")

_SINGLY = 8  # calls for one job before its CVs are scored a block at a time
_BLOCK = 256


class Functions:
    """The functions of one query, on one snapshot. Each takes IRIs, or ids and labels as text."""

    def __init__(self, snapshot: Snapshot, scorer: Scorer) -> None:
        self._snapshot, self._scorer, self._taxonomy = snapshot, scorer, snapshot.taxonomy
        self._calls: Counter[str] = Counter()
        self._offer = lru_cache(1000)(self._new_offer)
        self._values = lru_cache(20_000)(self._new_values)
        self._place = lru_cache(None)(self._find_place)
        self._concept = lru_cache(None)(self._find_concept)
        self._lengths = lru_cache(1000)(self._new_lengths)

    def by_iri(self) -> dict[str, Callable[..., Term | None]]:
        return {HR[name].value: partial(self._call, name) for name in NAMES}

    def _call(self, name: str, *arguments: object) -> Term | None:
        function = getattr(self, name)
        wanted = inspect.getargs(function.__code__).args[1:]
        if len(arguments) != len(wanted) or not all(isinstance(own, NamedNode | Literal) for own in arguments):
            raise InputError(f"Call hr:{name} as hr:{name}({', '.join(wanted)}), with IRIs or text.")
        value = function(*arguments)
        return None if value is None else Literal(value)

    def score(self, job: Term, cv: Term) -> float:
        return self._value(job, cv, "score")

    def eligible(self, job: Term, cv: Term) -> bool:
        return not self._value(job, cv, "excluded")

    def criterion(self, job: Term, cv: Term, name: Term) -> float:
        check_criteria([name.value], self._scorer)
        return self._value(job, cv, name.value)

    def distance(self, have: Term, need: Term) -> float | None:
        """The length of the shortest path, as in `kb path`; unbound if there is none."""
        start, end, numbers = self._concept(have), self._concept(need), self._taxonomy.numbers
        if start not in numbers or end not in numbers:
            return 0.0 if start == end else None
        length = self._lengths(numbers[end])[numbers[start]]
        return None if np.isnan(length) else float(length)

    def similarity(self, have: Term, need: Term) -> float:
        start, end, numbers = self._concept(have), self._concept(need), self._taxonomy.numbers
        if start not in numbers or end not in numbers:
            return float(start == end)
        near = self._scorer.reach(numbers[end], True)
        return float(near.similarities[near.concepts == numbers[start]].sum())

    def _value(self, job: Term, cv: Term, name: str) -> float:
        own, (segment, row) = _id_of(job, "job"), self._place(_id_of(cv, "cv"))
        self._calls[own] += 1
        size = 1 if self._calls[own] <= _SINGLY else _BLOCK
        return float(self._values(own, name, segment, row - row % size, size)[row % size])

    def _new_offer(self, job: str) -> Offer:
        return self._scorer.offer(self._snapshot.profile("job", job))

    def _new_values(self, job: str, name: str, segment: int, start: int, size: int) -> np.ndarray:
        offer, pool = self._offer(job), self._snapshot.segments("cv")[segment].pool
        rows = pool.rows[start : start + size]
        if name == "excluded":
            return offer.excluded(pool, rows)
        return offer.score(pool, rows).scores if name == "score" else criterion_values(offer, pool, rows, [name])[:, 0]

    def _find_place(self, cv: str) -> tuple[int, int]:
        self._snapshot.require("cv", [cv])
        rows = (segment.row_of(cv) for segment in self._snapshot.segments("cv"))
        return next((number, row) for number, row in enumerate(rows) if row is not None)

    def _find_concept(self, term: Term) -> str:
        uri = concept_uri(term.value)
        return uri if uri.startswith(UNLINKED) else self._taxonomy.uris[self._taxonomy.require(uri)]

    def _new_lengths(self, need: int) -> np.ndarray:
        found = reach(self._taxonomy, need, replace(self._scorer.costs.paths, radius=1000))
        lengths = np.full(len(self._taxonomy), np.nan)
        lengths[found.concepts] = found.lengths
        return lengths


def _id_of(term: Term, kind: Kind) -> str:
    id = term.value if isinstance(term, Literal) else id_in(term.value, kind)
    if id is None:
        raise NotFoundError(
            f"{term} is no {'CV' if kind == 'cv' else kind}. Functions take the job first, then the CV."
        )
    return id
