"""The verb that measures ranking quality: evaluate."""

from collections.abc import Mapping, Sequence

from hrmatch.evaluation.report import Evaluation
from hrmatch.workspace.session import CostsName, Day, Session, StrPath, day_of


class Evaluating(Session):
    def evaluate(
        self,
        qrels: StrPath | Mapping[str, Mapping[str, int]] | None = None,
        *,
        costs: CostsName | Sequence[CostsName] = None,
        baselines: str | Sequence[str] | None = None,
        adverts: str = "both",
        pooling: str = "mean",
        pool: str = "judged",
        relevant: int = 1,
        metrics: str | Sequence[str] = "nDCG@10",
        split: str = "all",
        seed: int = 0,
        ablate: str | Sequence[str] = (),
        self_match: bool = False,
        sample: int = 200,
        alignment: StrPath | None = None,
        as_of: Day = None,
    ) -> Evaluation:
        """Compare cost models and baselines on `qrels`: a TREC file, a spreadsheet or `{job: {cv: grade}}`.

        The first of `costs` is the one that is ablated, and tested on `metrics` against every other system.
        `baselines` are all that the workspace can run, unless named. docs/evaluation.md explains each option.
        """
        from hrmatch.evaluation.options import Options, chosen
        from hrmatch.workspace.experiment import Experiment

        options = Options(
            baselines=None if baselines is None else chosen("baselines", baselines),
            adverts=chosen("adverts", adverts)[0],
            pooling=chosen("pooling", pooling)[0],
            pool=chosen("pool", "all" if self_match else pool)[0],
            relevant=relevant,
            metrics=chosen("metrics", metrics),
            split=chosen("split", split)[0],
            seed=seed,
            ablate=chosen("ablate", ablate),
            self_match=self_match,
            sample=sample,
        )
        models = [costs] if isinstance(costs, str) or not isinstance(costs, Sequence) else costs
        with self.store.reading() as shown:
            snapshot = shown.in_language(None)
            scorers = [self.scorer(snapshot.taxonomy, model, day_of(as_of)) for model in models or [None]]
            return Experiment(self, snapshot, scorers, options).run(qrels, alignment)
