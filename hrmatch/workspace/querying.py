"""The verbs of the graph: sparql, export, and the graphs of rdflib and networkx."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from msgspec import DecodeError
from msgspec.structs import replace

from hrmatch.errors import InputError, WorkspaceError
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Snapshot
from hrmatch.workspace.outputs import opened
from hrmatch.workspace.session import CostsName, Day, StrPath
from hrmatch.workspace.skylines import Skylines

if TYPE_CHECKING:
    import networkx
    import rdflib

    from hrmatch.rdf.answers import Answer
    from hrmatch.rdf.saved import SavedQuery

_SUFFIXES = {".ttl": "turtle", ".nt": "ntriples", ".jsonld": "jsonld", ".json": "jsonld", ".graphml": "graphml"}
_ATTEMPTS = 3
_LONGEST_TIMEOUT = 1_000_000


class Querying(Skylines):
    def sparql(
        self,
        query: "StrPath | SavedQuery",
        params: Mapping[str, Any] | None = None,
        *,
        best: int | None = None,
        personal: bool = False,
        timeout: float = 30,
        limit: int = 10_000,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> "Answer":
        """Run a SPARQL 1.1 query, given as text, a file or a saved name, with `params` bound as terms.

        `best` stores that many matches of each job and each CV as triples. `personal` adds names, texts
        and passages. `timeout` (seconds) and `limit` (rows) bound the query, not the building of the graph.
        """
        from hrmatch.rdf.engine import StoreError, run_query
        from hrmatch.rdf.functions import Functions
        from hrmatch.rdf.parameters import doubts, parameter_terms
        from hrmatch.rdf.query_text import Query
        from hrmatch.rdf.saved import find_query

        found = find_query(query)
        depth = found.best if best is None else best
        if not (0 < timeout <= _LONGEST_TIMEOUT and 0 < limit < 1 << 62) or depth < 0:
            raise InputError(f"Give a positive limit, a timeout of up to {_LONGEST_TIMEOUT} s, and best of 0 or more.")
        with self._as_stored(costs, as_of) as (snapshot, scorer):
            bound = Query(found.text, found.name, parameter_terms(found, params or {}, snapshot, scorer.as_of))
            warnings = list(doubts(bound, snapshot, personal, depth))
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                with self._published(costs, as_of, personal, depth) as (snapshot, scorer, folder):
                    answer = run_query(bound, folder, Functions(snapshot, scorer).by_iri(), timeout, limit)
                break
            except StoreError as error:
                if attempt == _ATTEMPTS:
                    raise self._unusable(error) from error
        if answer.truncated:
            warnings.append(f"The result is cut after {limit} rows, and there are more. Raise --limit to see them.")
        return replace(answer, warnings=tuple(warnings))

    @contextmanager
    def _as_stored(self, costs: CostsName, as_of: Day) -> Iterator[tuple[Snapshot, Scorer]]:
        """The graph has the stored labels, whatever language the user reads."""
        with self.store.reading() as shown:
            snapshot = shown.in_language(None)
            yield snapshot, self.scorer(snapshot.taxonomy, costs, as_of)

    @contextmanager
    def _published(
        self, costs: CostsName, as_of: Day, personal: bool, best: int
    ) -> Iterator[tuple[Snapshot, Scorer, Path]]:
        """A snapshot with its store. To build one, the lock is taken before the snapshot: no erasure comes between."""
        from hrmatch.rdf.stores import Stores

        with self._as_stored(costs, as_of) as (snapshot, scorer):
            if (folder := Stores(self.path, snapshot, scorer, personal, best).folder).exists():
                yield snapshot, scorer, folder
                return
        with ExitStack() as reading:
            with self.store.writing():
                snapshot, scorer = reading.enter_context(self._as_stored(costs, as_of))
                stores = Stores(self.path, snapshot, scorer, personal, best)
                try:
                    stores.build(self.progress)
                except (OSError, RuntimeError, DecodeError) as error:
                    raise self._unusable(error) from error
            yield snapshot, scorer, stores.folder

    def _unusable(self, error: Exception) -> WorkspaceError:
        return WorkspaceError(
            f"The graph cannot be used: {error}. Check the free space. Delete {self.path / 'derived'} to rebuild it."
        )

    def saved_queries(self) -> Sequence["SavedQuery"]:
        """The queries that `sparql` runs by name, with their parameters."""
        from hrmatch.rdf.saved import saved_queries

        return saved_queries()

    def export(
        self,
        output: StrPath | IO[bytes],
        *,
        format: str | None = None,
        only: str | Sequence[str] | None = None,
        best: int = 0,
        personal: bool = False,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> None:
        """Stream the graph to a file as "turtle", "ntriples" or "jsonld", or the taxonomy as "graphml".

        The format follows from the file's name unless given. `only` chooses among taxonomy, cvs, jobs and
        courses; `best` and `personal` are as in `sparql`. `add` reads the profiles back.
        """
        from hrmatch.rdf.export import parts_of, workspace_quads, write_quads

        format = format or (
            _SUFFIXES.get(Path(output).suffix.lower()) if isinstance(output, str | os.PathLike) else "turtle"
        )
        if format is None or format not in _SUFFIXES.values():
            raise InputError(
                f"End the file's name in {', '.join(_SUFFIXES)}, or give --format turtle, ntriples, jsonld or graphml."
            )
        parts = parts_of(only)
        if format == "graphml" and (best or personal or (only and parts != ("taxonomy",))):
            raise InputError(
                "GraphML holds only the taxonomy. Export profiles and matches as turtle, ntriples or jsonld."
            )
        with self._as_stored(costs, as_of) as (snapshot, scorer), opened(output) as file:
            if format == "graphml":
                import networkx

                networkx.write_graphml(self.networkx_graph(), file)
            else:
                write_quads(workspace_quads(snapshot, scorer, parts, personal, best, self.progress), file, format)

    def rdflib_graph(
        self,
        *,
        only: str | Sequence[str] | None = None,
        best: int = 0,
        personal: bool = False,
        costs: CostsName = None,
        as_of: Day = None,
    ) -> "rdflib.Graph":
        """What `export` writes, as a graph in memory with the usual prefixes bound."""
        from hrmatch.rdf.export import parts_of, rdflib_graph, workspace_quads

        with self._as_stored(costs, as_of) as (snapshot, scorer):
            return rdflib_graph(workspace_quads(snapshot, scorer, parts_of(only), personal, best, self.progress))

    def networkx_graph(self) -> "networkx.MultiDiGraph":
        """The taxonomy: nodes by URI with `label`, `facet`, `code` and `group`, and edges with their `relation`."""
        from hrmatch.rdf.concepts import taxonomy_network

        with self.store.reading() as snapshot:
            return taxonomy_network(snapshot.in_language(None).taxonomy)
