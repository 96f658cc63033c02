"""One run of `evaluate`: its judgements, its systems, and what is needed to repeat it."""

import hashlib
import platform
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any, cast

import msgspec

from hrmatch.encoding.encoder import OnnxEncoder
from hrmatch.errors import InputError
from hrmatch.evaluation import baselines
from hrmatch.evaluation.alignments import expected_links, judge_alignments
from hrmatch.evaluation.collection import TEXT_SECTIONS, Collection, self_match, without_section
from hrmatch.evaluation.judgements import Qrels, read_qrels, read_reference, split_jobs
from hrmatch.evaluation.options import CHOICES, Options
from hrmatch.evaluation.report import Evaluation
from hrmatch.evaluation.trial import System, Trial, criterion_ablations, model_ranker, random_ranker, text_systems
from hrmatch.extraction import EXTRACTOR_VERSION
from hrmatch.profiles import Kind, Profile, Record
from hrmatch.scoring.scorer import Scorer
from hrmatch.store.snapshot import Snapshot
from hrmatch.version import VERSION
from hrmatch.workspace.generations import reader_for
from hrmatch.workspace.session import Session, StrPath
from hrmatch.workspace.workers import Task

GivenQrels = StrPath | Mapping[str, Mapping[str, int]]

_PACKAGES = ("numpy", "scipy", "scikit-learn", "bm25s", "onnxruntime")
_PROXY = (
    "Self-match is a proxy: it asks whether a CV's skills find the rest of that CV, and not who suits a job. "
    "Use it to spot a broken setting, and judgements to choose between systems."
)


class Experiment:
    def __init__(self, session: Session, snapshot: Snapshot, scorers: Sequence[Scorer], options: Options) -> None:
        self._session, self._snapshot, self._options = session, snapshot, options
        self._scorers = list(dict.fromkeys(scorers))
        self._reader = reader_for(session, snapshot.generation)
        self._warnings: list[str] = []
        names = [scorer.costs.name for scorer in self._scorers]
        self._names = [
            f"{n} ({s.costs.version})" if names.count(n) > 1 else n for n, s in zip(names, self._scorers, strict=True)
        ]
        self._baselines = self._possible_baselines()

    def run(self, given: GivenQrels | None, reference: StrPath | None) -> Evaluation:
        options, snapshot = self._options, self._snapshot
        if given is not None and options.self_match:
            raise InputError("Self-match uses no judgements. Give qrels or --self-match, not both.")
        if given is None and reference is None and not options.self_match:
            raise InputError("There is nothing to measure against. Give qrels, --self-match or --alignment FILE.")
        if (options.self_match or "sections" in options.ablate) and snapshot.generation.extractor != EXTRACTOR_VERSION:
            raise InputError("Another version of hrmatch read these CVs. Run any `hrmatch add` to read them again.")
        expected = None if reference is None else expected_links(read_reference(reference, snapshot), snapshot)
        alignments = tuple(
            msgspec.structs.replace(judge_alignments(scorer, expected, snapshot), system=name)
            for name, scorer in zip(self._names, self._scorers, strict=True)
            if expected
        )
        if given is None and not options.self_match:
            return Evaluation((), (), (), alignments, False, (), self._settings({}, reference), self._versions())
        collection, qrels = self._judgements(given)
        trial = Trial(collection, qrels, options.pool == "all", options.relevant)
        for system in self._systems(trial):
            trial.run(system, self._progress(f"Ranking with {system.name}"))
        return Evaluation(
            tuple(trial.systems),
            tuple(trial.comparisons(options.metrics)),
            tuple(trial.queries),
            alignments,
            options.self_match,
            tuple(self._warnings),
            self._settings(qrels, reference),
            self._versions(),
        )

    def _possible_baselines(self) -> tuple[str, ...]:
        named = self._options.baselines
        if self._snapshot.taxonomy.dimensions:
            return CHOICES["baselines"] if named is None else named
        if named is None:
            self._warnings.append("The workspace has no encoder, so the embedding baseline is left out.")
            return tuple(name for name in CHOICES["baselines"] if name != "embedding")
        if "embedding" in named:
            raise InputError("The embedding baseline needs an encoder, and this workspace has none. Leave it out.")
        return named

    def _judgements(self, given: GivenQrels | None) -> tuple[Collection, Qrels]:
        options = self._options
        if given is None:
            self._warnings.append(_PROXY)
            collection, qrels = self_match(self._snapshot, options.sample, options.seed, self._reread)
        else:
            qrels = read_qrels(given, self._snapshot)
            collection = Collection.stored(self._snapshot, qrels)
        if options.split != "all":
            jobs = split_jobs(qrels, options.seed)[options.split]
            if not jobs:
                raise InputError(f"{len(qrels)} jobs are too few for a {options.split} split. Use --split all.")
            qrels = {job: qrels[job] for job in jobs}
        self._check_grades(qrels)
        return collection, qrels

    def _check_grades(self, qrels: Qrels) -> None:
        least, judged_only = self._options.relevant, self._options.pool == "judged"
        barren = [job for job, grades in qrels.items() if max(grades.values()) < least]
        if len(barren) == len(qrels):
            raise InputError(f"No CV has grade {least} or more, so none is relevant. Check the grades and --relevant.")
        if judged_only and all(len(set(grades.values())) == 1 for grades in qrels.values()):
            raise InputError(
                "Each job's judged CVs all have one grade, so every order of them is perfect. "
                "Pass --pool all to rank them among all CVs."
            )
        if judged_only and all(min(grades.values()) >= least for grades in qrels.values()):
            self._warnings.append("Every judged CV is relevant, so P, R, MRR and MAP say nothing. Try --pool all.")
        if barren:
            self._warnings.append(
                f"{len(barren)} of {len(qrels)} jobs, such as {barren[0]!r}, have no relevant CV. "
                "They are left out of the metrics that need one."
            )

    def _systems(self, trial: Trial) -> Iterator[System]:
        candidates, first = trial.collection.candidates, self._scorers[0]
        for name, scorer in zip(self._names, self._scorers, strict=True):
            yield System(name, "model", model_ranker(scorer, candidates))
        for name in self._baselines:
            yield from self._baseline(name, trial)
        if "criteria" in self._options.ablate:
            yield from criterion_ablations(first, candidates)
        for section in TEXT_SECTIONS if "sections" in self._options.ablate else ():
            started = time.perf_counter()
            shorter = without_section(self._snapshot, candidates, trial.ranked_ids, section, self._reread)
            name, seconds = f"{first.costs.name} without section {section}", time.perf_counter() - started
            yield System(name, "ablation", model_ranker(first, shorter), seconds)

    def _baseline(self, name: str, trial: Trial) -> Iterator[System]:
        options, collection = self._options, trial.collection
        wordings = ("published", "cut") if options.adverts == "both" else (options.adverts,)
        if name == "random":
            yield System(name, "baseline", random_ranker(options.seed))
        elif name == "embedding":
            yield from text_systems(name, partial(self._embedding, trial), wordings)
        elif name != "overlap":
            index = baselines.tfidf if name == "tfidf" else baselines.bm25
            yield from text_systems(name, partial(index, map(collection.text_of, collection.candidates.ids)), wordings)
        elif name not in self._names:
            scorer = self._session.scorer(self._snapshot.taxonomy, name, self._scorers[0].as_of)
            yield System(name, "baseline", model_ranker(scorer, collection.candidates))

    def _embedding(self, trial: Trial) -> baselines.Search:
        collection, ranked = trial.collection, set(trial.ranked_ids)
        texts = [collection.text_of(id) if id in ranked else "" for id in collection.candidates.ids]
        encoder = cast(OnnxEncoder, self._reader.extractor.linker.encoder)
        return baselines.embedding(texts, encoder, self._options.pooling, self._progress("Encoding whole CVs"))

    def _reread(self, kind: Kind, records: Sequence[Record]) -> list[Profile | None]:
        """Corrections still apply when a section is ablated. Self-match leaves them out: they may name the skills."""
        snapshot, on_progress = self._snapshot, self._progress("Reading parts of CVs")
        tasks = [
            Task(
                record,
                snapshot.stored("cv", record.id).added,
                () if self._options.self_match else snapshot.corrections("cv", record.id),
            )
            for record in records
        ]
        profiles: list[Profile | None] = []
        for profile in self._reader.profiles(kind, tasks):
            profiles.append(None if isinstance(profile, InputError) else profile)
            on_progress(len(profiles), len(tasks))
        if lost := [record.id for record, profile in zip(records, profiles, strict=True) if profile is None]:
            self._warnings.append(f"Part of {len(lost)} CVs, such as {lost[0]!r}, cannot be understood on its own.")
        return profiles

    def _progress(self, task: str) -> Callable[[int, int], None]:
        return partial(self._session.progress, task) if self._session.progress else lambda done, total: None

    def _settings(self, qrels: Qrels, reference: StrPath | None) -> dict[str, Any]:
        return msgspec.structs.asdict(self._options) | {
            "baselines": self._baselines,
            "costs": [scorer.costs.name for scorer in self._scorers],
            "as_of": self._scorers[0].as_of.isoformat(),
            "alignment": reference and str(reference),
            "jobs": list(qrels),
            "judgements": sum(map(len, qrels.values())),
            "judgements_digest": hashlib.sha256(msgspec.json.encode(qrels)).hexdigest()[:12],
            "cvs": self._snapshot.count("cv"),
        }

    def _versions(self) -> dict[str, Any]:
        generation = self._snapshot.generation
        return {
            "hrmatch": VERSION,
            **{package: version(package) for package in _PACKAGES},
            "python": platform.python_version(),
            "taxonomy": generation.taxonomy,
            "sources": [source.name for source in self._snapshot.taxonomy.summary.sources],
            "encoder": f"{generation.encoder} ({generation.fingerprint})",
            "extractor": generation.extractor,
            "records": self._snapshot.digest(),
            "costs": [scorer.costs.version for scorer in self._scorers],
        }
