"""What an evaluation returns. A figure is None where it is undefined."""

from typing import Any

from msgspec import Struct

CUTOFFS = (1, 3, 5, 10)
METRICS = (*(f"{name}@{k}" for name in ("P", "R", "nDCG") for k in CUTOFFS), "MRR", "MAP", "Spearman", "Kendall")


class Estimate(Struct, frozen=True):
    """A mean over `n` queries, with their standard deviation and the mean's 95% confidence interval."""

    mean: float | None
    sd: float | None
    low: float | None
    high: float | None
    n: int


class SystemResult(Struct, frozen=True):
    name: str
    kind: str  # "model", "baseline" or "ablation"
    metrics: dict[str, Estimate]
    setup_seconds: float
    ranking_seconds: float


class QueryResult(Struct, frozen=True):
    system: str
    job: str
    candidates: int
    relevant: int
    metrics: dict[str, float | None]


class Comparison(Struct, frozen=True):
    """`system` less `against`, job by job. The tests are two-sided."""

    system: str
    against: str
    metric: str
    difference: Estimate
    wins: int
    losses: int
    cohens_d: float | None
    t_p: float | None
    t_p_bonferroni: float | None
    wilcoxon_p: float | None
    wilcoxon_p_bonferroni: float | None


class AlignmentResult(Struct, frozen=True):
    """A cost model's links from requirements to items, against the reference's."""

    system: str
    pairs: int
    found: int
    expected: int
    correct: int
    precision: float | None
    recall: float | None
    f1: float | None


class Evaluation(Struct, frozen=True):
    systems: tuple[SystemResult, ...]
    comparisons: tuple[Comparison, ...]
    queries: tuple[QueryResult, ...]
    alignments: tuple[AlignmentResult, ...]
    proxy: bool  # no judgements were used
    warnings: tuple[str, ...]
    settings: dict[str, Any]
    versions: dict[str, Any]

    def __getitem__(self, system: str) -> SystemResult:
        return {own.name: own for own in self.systems}[system]
