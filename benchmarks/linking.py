"""Measure linking: `python benchmarks/linking.py [SET ...] [--encoder NAME] [--every N]`."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence

import linking_data as data
import numpy as np

from hrmatch.encoding.encoder import DEFAULT_ENCODER, load_encoder
from hrmatch.profiles import Facet
from hrmatch.taxonomy.concepts import CORE
from hrmatch.taxonomy.semantic import SemanticRanker, fit_semantics

Pairs = Iterable[tuple[str, set[str]]]

SETS: dict[str, tuple[Facet, Callable[[], Pairs]]] = {
    "tech_test": ("skills", lambda: data.sentences("tech_test").items()),
    "jobbert": ("occupations", data.jobbert),
    "melo": ("occupations", lambda: data.melo().items()),
    "tech_validation": ("skills", lambda: data.sentences("tech_validation").items()),
    "house_validation": ("skills", lambda: data.sentences("house_validation").items()),
}
DEPTHS = {"skills": 32, "occupations": 100}


def r_precision_at_5(ranked: Sequence[str], right: set[str]) -> float:
    return 100 * len(right.intersection(ranked[:5])) / min(5, len(right))


def reciprocal_rank(ranked: Sequence[str], right: set[str]) -> float:
    return next((1 / rank for rank, uri in enumerate(ranked, 1) if uri in right), 0)


def report(name: str, ranker: SemanticRanker, uris: np.ndarray, every: int) -> None:
    facet, read = SETS[name]
    texts, labels = zip(*[pair for pair in read() if pair[1]][::every], strict=True)
    ranked = uris[ranker.rank(facet, texts, DEPTHS[facet]).concepts].tolist()
    title, measure = ("RP@5", r_precision_at_5) if facet == "skills" else ("MRR", reciprocal_rank)
    among_esco = [[uri for uri in row if not uri.startswith(CORE)] for row in ranked]
    esco, strict = (np.array(list(map(measure, rows, labels))) for rows in (among_esco, ranked))
    print(
        f"{name}, {len(texts)} texts: {title} {esco.mean():.3f} ± {esco.std() / len(esco) ** 0.5:.3f} among "
        f"ESCO's concepts, {strict.mean():.3f} if the core's own count as wrong",
        flush=True,
    )


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS)[:3], help=", ".join(SETS))
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--every", type=int, default=1, help="use every Nth text")
    arguments = parser.parse_args()
    encoder, concepts = load_encoder(arguments.encoder), data.taxonomy(with_esco=True)
    start = time.perf_counter()
    ranker = SemanticRanker(fit_semantics(concepts, encoder), encoder)
    print(f"Fitted in {time.perf_counter() - start:.1f} s")
    for name in arguments.sets:
        report(name, ranker, np.array([concept.uri for concept in concepts], object), arguments.every)
    chunks, titles = list(data.sentences("tech_validation"))[:50], [title for title, _ in data.hahu()[:5]]
    encoding = seconds(lambda: encoder.encode(chunks + titles))
    ranking = seconds(lambda: (ranker.rank("skills", chunks, 5), ranker.rank("occupations", titles, 5)))
    print(f"50 sentences and 5 titles: {encoding * 1000:.0f} ms to encode, {(ranking - encoding) * 1000:.0f} ms more")


if __name__ == "__main__":
    main()
