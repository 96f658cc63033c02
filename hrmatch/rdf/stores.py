"""Immutable pyoxigraph stores, one for each state of a workspace.

A new store starts as hard links to the files of the last, or to those of the taxonomy's store in the
user's cache, and loads only the profiles that differ. The caller holds the writer's lock while one is
built, so an erasure, which deletes them all, comes wholly before or wholly after.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock
from pyoxigraph import NamedNode, Quad, Store

from hrmatch.profiles import KINDS, Kind
from hrmatch.progress import Progress
from hrmatch.rdf.concepts import taxonomy_quads
from hrmatch.rdf.export import stored_quads
from hrmatch.rdf.matches import match_quads
from hrmatch.rdf.vocabulary import PREFIXES, profile_node
from hrmatch.resources import cache_folder
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Snapshot
from hrmatch.taxonomy.taxonomy import Taxonomy

_LAYOUT = 1  # raise it when the statements made of a concept, a profile or a match change
_KEPT = 3  # stores of each sort; a query may still be reading the one before the newest
_DIGESTS = "digests.msgpack"
_UNUSED_PHRASES = """DELETE { ?phrase ?p ?o } WHERE {
    ?phrase a hr:Phrase FILTER NOT EXISTS { ?part hr:concept ?phrase } ?phrase ?p ?o
}"""

Digests = dict[Kind, dict[str, bytes]]


class Stores:
    """The stores of one snapshot: its profiles, and those with the `best` matches under `scorer`."""

    def __init__(self, workspace: Path, snapshot: Snapshot, scorer: Scorer, personal: bool, best: int) -> None:
        self._snapshot, self._scorer, self._personal, self._best = snapshot, scorer, personal, best
        self._home = workspace / "derived" / "graph"
        self._family = f"profiles-{_LAYOUT}-{snapshot.taxonomy.version}-{'personal' if personal else 'plain'}"
        self._profiles = self._home / f"{self._family}-{snapshot.generation.number}-{snapshot.revision}"
        scoring = (scorer.costs.name, scorer.costs.version, scorer.as_of, scorer.classifier_version) if best else ()
        selection = repr((best, *scoring)).encode()
        matches = f"matches-{hashlib.sha256(selection).hexdigest()[:16]}-{self._profiles.name}"
        self.folder = self._home / matches if best else self._profiles

    def build(self, progress: Progress | None) -> None:
        for folder in (self._home.parent, self._home):
            folder.mkdir(mode=0o700, exist_ok=True)
        if not self._profiles.exists():
            self._build_profiles(progress)
        if not self.folder.exists():
            with _building(self.folder, self._profiles) as draft:
                _load(draft, match_quads(self._snapshot, self._scorer, self._best, progress))
        for sort in ("profiles", "matches"):
            for old in self._newest(sort)[_KEPT:]:
                if old not in (self._profiles, self.folder):
                    shutil.rmtree(old.rename(old.with_name(f"draft-{old.name}")))
        for leftover in self._home.glob("draft-*"):
            shutil.rmtree(leftover)

    def _newest(self, start: str) -> list[Path]:
        return sorted(self._home.glob(f"{start}-*"), key=lambda folder: -folder.stat().st_mtime_ns)

    def _build_profiles(self, progress: Progress | None) -> None:
        now = _digests(self._snapshot)
        base = next(iter(self._newest(self._family)), None)
        before = msgspec.msgpack.decode((base / _DIGESTS).read_bytes(), type=Digests) if base else {}
        gone = [(kind, id) for kind in before for id, digest in before[kind].items() if now[kind].get(id) != digest]
        if base is None or len(gone) > max(sum(map(len, now.values())) // 10, 20):
            base, before, gone = taxonomy_store(self._snapshot.taxonomy), {}, []
        new = [(kind, id) for kind in now for id, digest in now[kind].items() if before.get(kind, {}).get(id) != digest]
        with _building(self._profiles, base) as draft:
            _remove(draft, [profile_node(kind, id) for kind, id in gone])
            _load(draft, self._quads(new, progress), in_bulk=len(new) > 200 or not before)
            (draft / _DIGESTS).write_bytes(msgspec.msgpack.encode(now))

    def _quads(self, wanted: list[tuple[Kind, str]], progress: Progress | None) -> Iterator[Quad]:
        for done, (kind, id) in enumerate(wanted, 1):
            yield from stored_quads(self._snapshot, kind, [self._snapshot.profile(kind, id)], self._personal)
            if progress and len(wanted) > 200:
                progress("Building the graph", done, len(wanted))


def taxonomy_store(taxonomy: Taxonomy) -> Path:
    folder = cache_folder("graphs") / f"{taxonomy.version}-{_LAYOUT}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with _building(folder, None) as draft:
                _load(draft, taxonomy_quads(taxonomy))
    return folder


def _digests(snapshot: Snapshot) -> Digests:
    query = "SELECT kind, id, profile, digest, added FROM profiles JOIN records USING (kind, id) WHERE generation = ?"
    found: Digests = {kind: {} for kind in KINDS}
    for kind, id, profile, record, added in snapshot.connection.execute(query, (snapshot.generation.number,)):
        found[kind][id] = hashlib.sha256(profile + record + added.encode()).digest()[:16]
    return found


@contextmanager
def _building(folder: Path, base: Path | None) -> Iterator[Path]:
    """A draft that shares `base`'s files, and becomes `folder` whole or not at all."""
    draft = folder.with_name(f"draft-{folder.name}")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        if base:
            Store.read_only(str(base)).backup(draft)
        yield draft
        for path in (draft, *draft.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _load(draft: Path, quads: Iterator[Quad], in_bulk: bool = True) -> None:
    """Bulk loading leaves overlapping files, which are merged since every look-up would read them all."""
    store = Store(draft)
    (store.bulk_extend if in_bulk else store.extend)(quads)
    store.flush()
    if in_bulk:
        store.optimize()


def _remove(draft: Path, nodes: list[NamedNode]) -> None:
    """Profiles with their parts, and then the phrases that nobody uses any more."""
    if not nodes:
        return
    store = Store(draft)
    while nodes:
        node = nodes.pop()
        for quad in list(store.quads_for_pattern(node, None, None)):
            store.remove(quad)
            if isinstance(quad.object, NamedNode) and quad.object.value.startswith(f"{node.value}/"):
                nodes.append(quad.object)
    store.update(_UNUSED_PHRASES, prefixes=PREFIXES)
