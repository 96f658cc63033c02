"""Synthetic structured profiles, drawn from ESCO's occupation-skill links, and workspaces that hold them."""

import datetime
import os
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from data import ESCO

from hrmatch import Workspace
from hrmatch.profiles import Item, Profile, Record, Requirement, Step
from hrmatch.store.snapshot import Stored

SCRATCH = Path(os.environ.get("HRMATCH_SCRATCH", Path(tempfile.gettempdir()) / "hrmatch-benchmarks"))


def esco_workspace(name):
    """A workspace with ESCO in the scratch folder. It is kept, so a pool is loaded only once."""
    workspace = Workspace(SCRATCH / name)
    if not workspace.path.exists():
        workspace.kb_add(ESCO)
    return workspace


def bulk_load(workspace, kind, profiles, batch=62_500):
    """Through the store's bulk path."""
    profiles, today = iter(profiles), datetime.date.today()
    with workspace.store.writing() as writer:
        while some := list(islice(profiles, batch)):
            writer.put(kind, some, [Stored(Record(profile.id), today) for profile in some])


class Market:
    """Occupations are drawn by Zipf's law, in an order that `order_seed` fixes."""

    def __init__(self, taxonomy, order_seed=0):
        self.taxonomy = taxonomy
        self.occupations = [c for c in taxonomy.concepts if len(self._skills(c)) >= 20]
        np.random.default_rng(order_seed).shuffle(self.occupations)
        self._cumulative = np.cumsum(1 / np.arange(1, len(self.occupations) + 1))
        self._uses = [np.array([taxonomy.numbers[uri] for uri in self._skills(c)]) for c in self.occupations]
        facets = {
            facet: [n for n, c in enumerate(taxonomy.concepts) if c.core and c.facet == facet]
            for facet in ("languages", "education")
        }
        self._languages, self._fields = facets["languages"][:12], facets["education"][::6]
        self._items = [Item(c.facet, c.uri, c.label) for c in taxonomy.concepts]

    def _skills(self, occupation):
        concepts, numbers = self.taxonomy.concepts, self.taxonomy.numbers
        return [uri for uri in (*occupation.uses, *occupation.may_use) if concepts[numbers[uri]].facet == "skills"]

    def draw(self, random):
        return int(np.searchsorted(self._cumulative, random.random() * self._cumulative[-1]))

    def skills(self, random, occupation, count):
        """Some of an occupation's skills, made up from other occupations' where it has too few."""
        chosen = dict.fromkeys(random.permutation(self._uses[occupation])[:count].tolist())
        while len(chosen) < count:
            chosen |= dict.fromkeys(random.permutation(self._uses[self.draw(random)])[: count - len(chosen)].tolist())
        return list(chosen)

    def people(self, count, seed=1):
        """About 30 items each: 18 to 26 skills of one occupation, 5 of another, the occupation, a language, a field."""
        random = np.random.default_rng(seed)
        for number in range(count):
            main = self.draw(random)
            skills = random.permutation(self._uses[main])[: random.integers(18, 27)].tolist()
            skills += self.skills(random, self.draw(random), 5)
            own = self.taxonomy.numbers[self.occupations[main].uri]
            others = [
                own,
                self._languages[random.integers(12)],
                self._fields[random.integers(len(self._fields))],
            ]
            items = tuple(self._items[concept] for concept in sorted({*skills, *others}))
            yield Profile(f"c{number:07}", occupation=self.occupations[main].uri, items=items)

    def jobs(self, count, requirements=15, seed=2, prefix="j", all_facets=False):
        """Skills alone, or with `all_facets` also the occupation, a language and a field of study."""
        random = np.random.default_rng(seed)
        for number in range(count):
            main = self.draw(random)
            own = self.taxonomy.numbers[self.occupations[main].uri]
            others = [
                own,
                self._languages[random.integers(12)],
                self._fields[random.integers(len(self._fields))],
            ]
            others = others if all_facets else []
            wanted = [
                self._items[concept] for concept in (*self.skills(random, main, requirements - len(others)), *others)
            ]
            needs = tuple(Requirement(item.facet, (item.concept,), (item.label,), (Step(),)) for item in wanted)
            yield Profile(
                f"{prefix}{number:05}",
                self.occupations[main].label,
                self.occupations[main].uri,
                requirements=needs,
            )
