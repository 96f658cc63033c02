"""Fitting one side of a cost model to verdicts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hrmatch.learning.dials import CAP, OPERATIONS, Dial, Panel, subtree_lines
from hrmatch.learning.feedback import Grade, Verdict
from hrmatch.learning.logistic import Fit, Posterior, Trials, proven, trials_of
from hrmatch.learning.mismatch import Mismatch, by_line, need_lines
from hrmatch.scoring.costs import Costs, Sections
from hrmatch.scoring.costs_text import Key, parameters_of, with_values

_FEWEST_JOBS = 3  # that ask for something in a subtree, before its cost is fitted
_MOST_SUBTREES = 20
_STRICTNESS = (0.6, 1.25)  # of the two turns of dropping dials, as a factor on their proofs
_DELETION_EFFECT = 0.03  # the spread of mismatches that the prior expects of a facet's deletion cost


class Fitted(NamedTuple):
    costs: Costs
    sureness: dict[Key, float]  # each change, in standard errors


class Learner:
    """Fits any subset of a sample's verdicts, from the starting model."""

    def __init__(self, mismatch: Mismatch) -> None:
        self._mismatch, self._taxonomy = mismatch, mismatch.sample.scorer.taxonomy
        self._start = mismatch.sample.scorer.costs
        self._additive = self._start.prices.weighting == "additive"
        self._subtrees = subtree_lines(self._start, self._taxonomy) if mismatch.edits else {}
        every = Panel(with_values(self._start, self._subtrees), self._taxonomy, ())
        self._widest = self._panel(list(self._dials(every)))

    def _panel(self, dials: list[Dial]) -> Panel:
        lines = {dial.key: self._subtrees[dial.key] for dial in dials if dial.key in self._subtrees}
        return Panel(with_values(self._start, lines), self._taxonomy, dials)

    def _dials(self, panel: Panel) -> Iterator[Dial]:
        """What the sample could tell something about. A weight of zero stays zero."""
        side, edits, start = self._mismatch.side, self._mismatch.edits, self._start
        yield from (Dial((side, name), 0.7, 1) for name, own in self._mismatch.criteria.items() if np.ptp(own))
        if "evidence" in self._mismatch.criteria:
            sections = (name for name in Sections.__struct_fields__ if getattr(start.sections, name))
            yield from (Dial(("sections", name), 0.4, 1.5) for name in sections)
        if edits is None:
            return
        yield from (Dial((side, "concepts"), 0.7, 1), Dial(("prices", "preferred"), 0.4, 1.5))
        if start.paths.metric != "none":
            yield Dial(("paths", "decay"), 0.5, 1)
        insertions, deletions = ([panel.keys[at] for at in panel.lines[operation]] for operation in OPERATIONS)
        asking = np.unique(np.array([need_lines(edits, panel), edits.need_jobs]), axis=1)[0]
        jobs = np.bincount(asking, minlength=len(insertions))
        asked = np.bincount(edits.need_facets, minlength=1)
        asked[asked.argmax()] *= self._additive  # otherwise only ratios count, and the commonest facet is the unit
        yield from (Dial(insertions[facet], 0.6, 1) for facet in np.flatnonzero(asked))
        yield from (Dial(insertions[at], 0.3, 2) for at in _commonest(jobs, insertions, _FEWEST_JOBS))
        effect = _DELETION_EFFECT * max(len(edits.need_jobs) / len(edits.lightest), 1)
        facets = self._taxonomy.arrays["facets"]
        for facet, key in enumerate(deletions[:5]):
            if spread := (edits.unused @ (facets == facet)).std():
                yield Dial(key, effect / max(spread, 0.7), 1)
        counts = by_line(edits.unused, panel).toarray()
        for at in _commonest(np.count_nonzero(counts, axis=0), deletions, max(10, len(counts) // 20)):
            yield Dial(deletions[at], effect / 3 / max(counts[:, at].std(), 1), 2.5)

    def _fit(
        self, panel: Panel, trials: Trials, setting: np.ndarray, additive: bool, rewarding: bool
    ) -> tuple[Fit, Posterior]:
        scales = np.array([dial.scale for dial in panel.dials])
        fit = Fit(self._mismatch.formula(panel, additive, rewarding), trials, scales, panel.highest)
        return fit, fit.run(setting)

    def explore(self, verdicts: Sequence[Verdict]) -> tuple[Fit, Posterior]:
        """The fit with every dial free, and rewards uncapped."""
        trials = trials_of(verdicts, self._mismatch.sample.places)
        return self._fit(self._widest, trials, np.zeros(len(self._widest.dials)), self._additive, False)

    def fit(self, verdicts: Sequence[Verdict]) -> Fitted:
        """Fit every dial, drop in turns the changes that the verdicts do not prove, and fit the rest in full."""
        panel, trials = self._widest, trials_of(verdicts, self._mismatch.sample.places)
        setting = np.zeros(len(panel.dials))
        for strictness in _STRICTNESS:
            posterior = self._fit(panel, trials, setting, self._additive, False)[1]
            kept = proven(posterior, strictness * np.array([dial.proof for dial in panel.dials]))
            dials, setting = [panel.dials[at] for at in np.flatnonzero(kept)], posterior.setting[kept]
            panel = self._panel(dials)
        starts = [setting]
        if rewarding := bool(panel.values(setting)[panel.lines["deletion"]].min() < 0):
            panel = self._panel([*dials, Dial(CAP, 0.7, 0)])
            is_reward = np.array([dial.key[0] == "deletion" for dial in dials], bool) & (setting < 0)
            starts = [np.append(np.where(is_reward, share * setting, setting), 0) for share in (1, 0.25)]
        weighting: str = self._start.prices.weighting
        fits = (self._fit(panel, trials, own, weighting == "additive", rewarding)[1] for own in starts)
        posterior = min(fits, key=lambda own: own.cost)
        if self._mismatch.edits:
            other = self._fit(panel, trials, posterior.setting, weighting != "additive", rewarding)[1]
            if other.cost < posterior.cost - 2:  # about seven times as likely
                posterior, weighting = other, "multiplicative" if weighting == "additive" else "additive"
        sureness = np.abs(posterior.setting) / np.sqrt(np.diag(posterior.covariance))
        keys = [dial.key for dial in panel.dials]
        return Fitted(
            panel.costs(posterior.setting, weighting=weighting), dict(zip(keys, sureness.tolist(), strict=True))
        )


def _commonest(counts: np.ndarray, keys: list[Key], fewest: int) -> list[int]:
    """The lines of subtrees and concepts that are met most often."""
    order = np.argsort(-counts, kind="stable").tolist()
    return [at for at in order if len(keys[at]) == 3 and counts[at] >= fewest][:_MOST_SUBTREES]


def calibrated_beta(start: float, grades: Sequence[Grade], mismatches: np.ndarray) -> float:
    """The β that scores 0.5 where a logistic model has acceptance as likely as not, drawn towards `start`.

    A grade above the middle of its scale is an acceptance. Without both outcomes β stays.
    """
    from sklearn.linear_model import LogisticRegression

    scales = {scale: [g.grade for g in grades if g.scale == scale] for scale in {grade.scale for grade in grades}}
    middles = {scale: (min(own) + max(own)) / 2 if np.ptp(own) else 0.5 for scale, own in scales.items()}
    accepted = np.array([grade.grade > middles[grade.scale] for grade in grades], bool)
    rarer = min(accepted.sum(), (~accepted).sum())
    if not rarer or np.ptp(mismatches) < 1e-6:
        return start
    centre, spread = mismatches.mean(), mismatches.std()
    model = LogisticRegression().fit((mismatches[:, None] - centre) / spread, accepted)
    if model.coef_[0, 0] >= 0:
        return start
    even = np.clip(centre - spread * model.intercept_[0] / model.coef_[0, 0], mismatches.min(), mismatches.max())
    return float(f"{start + rarer / (rarer + 3) * (np.log(2) / max(even, 0.05) - start):.3g}")


def changes_of(start: Costs, costs: Costs) -> dict[Key, object]:
    before = parameters_of(start)
    return {key: value for key, value in parameters_of(costs).items() if before.get(key) != value}
