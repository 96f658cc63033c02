"""Learning a cost model: each side that has verdicts is validated, fitted and calibrated."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from hrmatch.errors import InputError
from hrmatch.learning.feedback import SIDES, Grade, Verdict, pairs_of
from hrmatch.learning.findings import findings
from hrmatch.learning.fitting import Fitted, Learner, calibrated_beta, changes_of
from hrmatch.learning.mismatch import Mismatch, Sample
from hrmatch.learning.validation import Validation, validate
from hrmatch.progress import Progress
from hrmatch.scoring.costs import Costs
from hrmatch.scoring.costs_text import Key, with_values
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Corpus


class Learned(Struct, frozen=True):
    costs: Costs
    start: str
    better: bool  # than the start, on held-out jobs
    verdict: str
    findings: tuple[str, ...]
    validation: tuple[Validation, ...]
    warnings: tuple[str, ...] = ()
    in_use: bool = False


def sample_of(scorer: Scorer, corpus: Corpus, verdicts: Sequence[Verdict]) -> tuple[Sample, list[Verdict]]:
    """The verdicts' pairs, and the verdicts that no hard constraint explains, in an order of their own."""
    sample = Sample(scorer, corpus, sorted(pairs_of(verdicts)))
    excluded = sample.excluded()
    usable = [verdict for verdict in verdicts if not any(excluded[sample.places[pair]] for pair in verdict.pairs)]
    return sample, sorted(usable, key=lambda verdict: (isinstance(verdict, Grade), verdict))


def learn(scorer: Scorer, corpus: Corpus, verdicts: Sequence[Verdict], progress: Progress | None = None) -> Learned:
    """Where one side gains and the other does not, the other takes only its β."""
    start, (sample, usable) = scorer.costs, sample_of(scorer, corpus, verdicts)
    sides = {side: own for side in SIDES if (own := [verdict for verdict in usable if verdict.side == side])}
    if not sides:
        raise InputError("Every labelled pair fails a hard constraint, so no cost can explain it. Label other pairs.")
    validations: list[Validation] = []
    fits: list[Fitted] = []
    for side, own in sides.items():
        learner = Learner(Mismatch(sample, side))
        validations.append(validate(learner, sample, own, sample.mismatches(start, side), progress))
        fits.append(learner.fit(own))
    better = any(validation.better for validation in validations)
    costs, sureness = start, dict[Key, float]()
    for (side, own), validation, fitted in zip(sides.items(), validations, fits, strict=True):
        if validation.better or not better:
            costs, sureness = with_values(costs, changes_of(start, fitted.costs)), sureness | fitted.sureness
        grades = [verdict for verdict in own if isinstance(verdict, Grade)]
        mismatches = sample.mismatches(costs, side)[np.array([sample.places[grade.pair] for grade in grades], int)]
        costs = with_values(costs, {(side, "beta"): calibrated_beta(getattr(start, side).beta, grades, mismatches)})
    left_out = len(verdicts) - len(usable)
    return Learned(
        structs.replace(costs, name="learned"),
        start.name,
        better,
        " ".join(_verdict(validation, start.name) for validation in validations),
        tuple(findings(start, costs, sureness, scorer.taxonomy)),
        tuple(validations),
        (f"{left_out} labels are left out, since a hard constraint excludes their pairs.",) if left_out else (),
    )


def _verdict(found: Validation, start: str) -> str:
    held = "jobs" if found.side == "employer" else "applicants"
    if found.start is None or found.learned is None:
        return (
            f"The {found.side}'s side cannot be validated, so it counts as no better than {start}: "
            f"label better and worse pairs for at least two {held}."
        )
    return (
        f"The {found.side}'s side is {'better' if found.better else 'no better'} than {start}: for {found.held_out} "
        f"held-out {held} it orders {found.learned:.1%} of comparisons as the labels do, against {found.start:.1%} "
        f"(standard error {found.standard_error:.1%})."
    )
