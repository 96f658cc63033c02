import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hrmatch.profiles import Item, Profile, Requirement
from hrmatch.scoring.costs import load_costs
from hrmatch.scoring.scorer import Scorer
from hrmatch.search import top_cvs as search
from hrmatch.search.top_jobs import top_jobs
from hrmatch.store.snapshot import Segment


class Jobs(dict):
    def profile(self, kind, id):
        return self[id]


def segments_of(scorer, profiles, random):
    """The profiles spread over three segments, a tenth of them dead."""
    homes = random.integers(3, size=len(profiles))
    pools = [scorer.pack(*(p for p, home in zip(profiles, homes, strict=True) if home == own)) for own in range(3)]
    return [Segment("", pool, random.random(len(pool)) < 0.9) for pool in pools if len(pool)]


def every_pair(offer, segments, k):
    scored = [
        (-score, segment.pool.id(row))
        for segment in segments
        for row, score in enumerate(offer.score(segment.pool, segment.pool.rows).scores.tolist())
        if segment.live[row]
    ]
    return [(id, -score) for score, id in sorted(scored)[:k]]


@settings(max_examples=150)
@given(data=st.data(), costs=reference.cost_models(), k=st.integers(1, 12), seed=st.integers(0, 99))
def test_top_cvs_equal_scoring_every_pair(taxonomy, today, data, costs, k, seed):
    random, scorer = np.random.default_rng(seed), Scorer(taxonomy, costs, today)
    kinds = data.draw(st.lists(reference.people(taxonomy), min_size=1, max_size=12))
    picks = random.integers(len(kinds), size=random.choice([5, 60, 1500]))
    segments = segments_of(scorer, [replace(kinds[pick], id=f"c{n:04}") for n, pick in enumerate(picks)], random)
    offer = scorer.offer(data.draw(reference.jobs(taxonomy)))
    found = search.top_cvs(offer, segments, k)
    assert found.exact
    assert found.hits == every_pair(offer, segments, k)


@pytest.fixture(scope="module")
def crowd(taxonomy):
    """People and jobs drawn from a few dense subtrees, so that many items are near many requirements."""
    random = np.random.default_rng(1)
    trees = [taxonomy.subtree(taxonomy.require(name, "skills")) for name in ("accounting", "databases", "welding")]

    def draw(count):
        tree = np.concatenate([trees[random.integers(3)], random.choice(trees[random.integers(3)], 4)])
        return [taxonomy.uris[number] for number in dict.fromkeys(random.choice(tree, count).tolist())]

    people = [Profile(f"c{n:04}", items=tuple(Item("skills", uri, "") for uri in draw(14))) for n in range(7000)]
    return people, [tuple(Requirement("skills", (uri,), ("",)) for uri in draw(count)) for count in (2, 5, 9, 15, 30)]


@pytest.mark.parametrize("deletion", [0.0, 0.2, -0.1])
def test_pruning_loses_nobody_in_a_crowd(taxonomy, today, crowd, deletion):
    scorer = Scorer(taxonomy, load_costs("concepts").changed(deletion={"skills": deletion}), today)
    segments = segments_of(scorer, crowd[0], np.random.default_rng(2))
    for needs in crowd[1]:
        offer = scorer.offer(Profile("job", requirements=needs))
        assert search.top_cvs(offer, segments, 10).hits == every_pair(offer, segments, 10)


def test_a_narrowed_pool_says_so_and_keeps_true_scores(taxonomy, today, crowd):
    scorer = Scorer(taxonomy, load_costs("default"), today)
    segments = segments_of(scorer, crowd[0], np.random.default_rng(2))
    offer = scorer.offer(Profile("job", requirements=crowd[1][2]))
    narrowed, exact = search.top_cvs(offer, segments, 10), search.top_cvs(offer, segments, 10, exact=True)
    assert (narrowed.exact, exact.exact) == (False, True)
    assert narrowed.hits == exact.hits == every_pair(offer, segments, 10)


@settings(max_examples=80)
@given(data=st.data(), costs=reference.cost_models() | st.just(load_costs("default")), k=st.integers(1, 4))
def test_top_jobs_equal_scoring_every_pair(taxonomy, today, data, costs, k):
    scorer, cv = Scorer(taxonomy, costs, today), data.draw(reference.people(taxonomy))
    kinds = data.draw(st.lists(reference.jobs(taxonomy), min_size=1, max_size=8))
    jobs = Jobs({f"j{n:02}": replace(job, id=f"j{n:02}") for n, job in enumerate(kinds + kinds[:2])})
    pool, own = scorer.pack(*jobs.values()), scorer.pack(cv)
    found = top_jobs(scorer, cv, jobs, [Segment("", pool, np.ones(len(pool), bool))], k)
    scored = sorted((-scorer.offer(job).score(own, own.rows).scores[0], id) for id, job in jobs.items())
    assert found.exact
    assert found.hits == [(id, -score) for score, id in scored[:k]]
