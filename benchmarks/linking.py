"""Measure linking through `link`, with the core and ESCO: `python benchmarks/linking.py [SET ...]`."""

import sys
from collections.abc import Callable, Iterable, Sequence

import linking_data as data
import numpy as np
from data import ESCO
from pools import SCRATCH

from hrmatch import Workspace
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import CORE

Pairs = Iterable[tuple[str, set[str]]]

SETS: dict[str, tuple[Facet, Callable[[], Pairs]]] = {
    "tech_test": ("skills", lambda: data.sentences("tech_test").items()),
    "jobbert": ("occupations", data.jobbert),
    "melo": ("occupations", lambda: data.melo().items()),
    "tech_validation": ("skills", lambda: data.sentences("tech_validation").items()),
    "hahu": ("occupations", data.hahu),
    "house_validation": ("skills", lambda: data.sentences("house_validation").items()),
}
DEPTHS = {"skills": 32, "occupations": 100}


def r_precision_at_5(ranked: Sequence[str], right: set[str]) -> float:
    return 100 * len(right.intersection(ranked[:5])) / min(5, len(right))


def reciprocal_rank(ranked: Sequence[str], right: set[str]) -> float:
    return next((1 / rank for rank, uri in enumerate(ranked, 1) if uri in right), 0)


def report(name: str, workspace: Workspace) -> None:
    facet, read = SETS[name]
    texts, labels = zip(*[pair for pair in read() if pair[1]], strict=True)
    ranked = [[c.uri for c in line.concepts] for line in workspace.link(facet, texts, k=DEPTHS[facet])]
    title, measure = ("RP@5", r_precision_at_5) if facet == "skills" else ("MRR", reciprocal_rank)
    among_esco = [[uri for uri in row if not uri.startswith(CORE)] for row in ranked]
    esco, strict = (np.array(list(map(measure, rows, labels))) for rows in (among_esco, ranked))
    print(
        f"{name}, {len(texts)} texts: {title} {strict.mean():.3f} ± {strict.std() / len(strict) ** 0.5:.3f}; "
        f"{esco.mean():.3f} among ESCO's concepts alone",
        flush=True,
    )


def main() -> None:
    workspace = Workspace(SCRATCH / "linking")
    workspace.kb_add(ESCO)
    for name in sys.argv[1:] or list(SETS)[:3]:
        report(name, workspace)


if __name__ == "__main__":
    main()
