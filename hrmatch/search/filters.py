"""Narrowing the CVs or jobs that a search considers."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from hrmatch.arrays import ragged_take
from hrmatch.errors import InputError
from hrmatch.profiles import SENIORITIES
from hrmatch.profiles.terms import CONTRACTS, HOURS
from hrmatch.scoring.pool import Pool, text_key
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Segment


class Filters(Struct, frozen=True):
    """A filter keeps only those known to meet it."""

    among: Sequence[str] | None = None
    has: Sequence[str] = ()  # concepts, each met by itself, by one below it or by a licence that includes it
    place: str | None = None
    hours: str | None = None
    contract: str | None = None
    seniority: Sequence[str] = ()


def filtered(segments: Sequence[Segment], filters: Filters, scorer: Scorer) -> list[Segment]:
    ranks = [_place_in(SENIORITIES, rank, "seniority") for rank in filters.seniority]
    flags = {
        name: 1 << _place_in(choices, value, name)
        for name, choices, value in (
            ("hours", HOURS, filters.hours),
            ("contract", CONTRACTS, filters.contract),
        )
        if value
    }
    wanted = [_meeting(name, scorer) for name in filters.has]
    narrowed = []
    for segment in segments:
        terms = segment.pool.terms
        masks = [
            segment.live if filters.among is None else segment.only(filters.among).live,
            *(terms[name] & flag > 0 for name, flag in flags.items()),
            *([terms["place"] == text_key(filters.place)] if filters.place else []),
            *([np.isin(terms["seniority"], ranks)] if ranks else []),
            *(_holders(segment.pool, keys, scorer.as_of.toordinal()) for keys in wanted),
        ]
        narrowed.append(segment._replace(live=np.all(masks, axis=0) if len(masks) > 1 else masks[0]))
    return narrowed


def _place_in(choices: Sequence[str], value: str, name: str) -> int:
    if value.lower() not in choices:
        raise InputError(f"{value!r} is no kind of {name}. Choose from {', '.join(choices)}.")
    return choices.index(value.lower())


def _meeting(name: str, scorer: Scorer) -> np.ndarray:
    number = scorer.taxonomy.require(name)
    including = scorer.reach(number, True)
    return scorer.taxonomy.keys[np.union1d(scorer.taxonomy.subtree(number), including.concepts[including.lengths == 0])]


def _holders(pool: Pool, keys: np.ndarray, day: int) -> np.ndarray:
    is_wanted = np.isin(pool.keys, keys)
    rows = np.unique(pool.arrays["postings"][ragged_take(pool.arrays["posting_starts"], np.flatnonzero(is_wanted))[0]])
    places, starts = ragged_take(pool.item_starts, rows.astype(np.int64))
    items = pool.items[places]
    holds = is_wanted[items["slot"]] & ((items["expires"] == 0) | (items["expires"] >= day))
    mask = np.zeros(len(pool), bool)
    mask[np.repeat(rows, np.diff(starts))[holds]] = True
    return mask
