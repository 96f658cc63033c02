"""How far one parameter can move before a job's top k changes."""

import difflib
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from hrmatch.errors import InputError
from hrmatch.profiles import Profile
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.costs_text import Key, parameters_of, with_values
from hrmatch.scoring.scorer import Scorer
from hrmatch.search.top_cvs import top_cvs
from hrmatch.store.snapshot import Snapshot

_USUAL = ("insertion", "deletion", "employer", "applicant")
_STEPS = 2.0 ** np.arange(-8, 7)  # of the parameter's value, or of 1 if that is zero
_HALVINGS = 6


class Limit(Struct, frozen=True):
    """The furthest value found to keep the top k. If `changes`, just past it `leaves` give way to `enters`."""

    value: float
    changes: bool
    enters: tuple[str, ...] = ()
    leaves: tuple[str, ...] = ()


class Range(Struct, frozen=True):
    parameter: str
    value: float
    low: Limit
    high: Limit


def keys_of(costs: Costs, names: Sequence[str]) -> list[Key]:
    """The parameters with these dotted names; by default the costs, the weights and the decay."""
    numeric = {".".join(key): key for key, value in parameters_of(costs).items() if isinstance(value, int | float)}
    for name in (name for name in names if name not in numeric):
        close = difflib.get_close_matches(name, numeric, 1)
        advice = f"Did you mean {close[0]}?" if close else "`hrmatch costs show --format csv` lists them."
        raise InputError(f"{name!r} is no numeric parameter of {costs.name}. {advice}")
    usual = [key for key in numeric.values() if key[0] in _USUAL and key[1] not in ("vagueness", "category")]
    return [numeric[name] for name in names] or [*usual, ("paths", "decay")]


def range_of(snapshot: Snapshot, scorer: Scorer, job: Profile, key: Key, k: int, order: bool) -> Range:
    """Doubling steps find the first change, and halving narrows it. With `order`, a swap is a change too."""
    value = parameters_of(scorer.costs)[key]

    def top(at: float) -> list[str] | None:
        try:
            offer = scorer.with_costs(with_values(scorer.costs, {key: at})).offer(job)
        except InputError:
            return None
        ids = [hit.id for hit in top_cvs(offer, snapshot.segments("cv"), k).hits]
        return ids if order else sorted(ids)

    usual = top(value) or []
    low, high = (_limit(top, usual, value, list(_tried(key, value, sign))) for sign in (-1, 1))
    return Range(".".join(key), value, low, high)


def _tried(key: Key, value: float, sign: int) -> Iterator[float]:
    steps = value + sign * (abs(value) or 1) * _STEPS[::2]
    if key[0] == "deletion" or sign > 0:
        return iter(steps.tolist())
    return iter([*steps[steps > 0].tolist(), value / 16, 0.0] if value else [])


def _limit(top: Callable[[float], list[str] | None], usual: list[str], kept: float, tried: list[float]) -> Limit:
    """A value that the model does not allow ends the range, without a change."""
    for far in tried:
        if (found := top(far)) != usual:
            break
        kept = far
    else:
        return Limit(kept, False)
    for _ in range(_HALVINGS):
        middle = float(f"{(kept + far) / 2:.4g}")
        if (there := top(middle)) == usual:
            kept = middle
        else:
            far, found = middle, there
    if found is None:
        return Limit(kept, False)
    enters, leaves = ([id for id in one if id not in other] for one, other in ((found, usual), (usual, found)))
    if not enters:
        enters, leaves = ([id] for id in next(own for own in zip(found, usual, strict=True) if own[0] != own[1]))
    return Limit(kept, True, tuple(enters), tuple(leaves))
