"""Job categories on the LiveCareer CVs, five-fold and without duplicates, and ISCO groups on the Hahu adverts.

    python benchmarks/categories.py [published] [untitled] [noisy] [isco] [fine-tuned]

`isco` also prints the figures from which `WORTH` in `hrmatch/scoring/isco.py` takes its own. `fine-tuned` needs
the `transformers` extra, and runs only when named.
"""

import csv
import gzip
import random
import sys
import tempfile

import numpy as np
from data import DATA, livecareer
from ranking import garbled
from scipy.optimize import minimize
from scipy.special import log_softmax

from hrmatch import Workspace
from hrmatch.learning.category_quality import calibration_error
from hrmatch.scoring.categories import softmax
from hrmatch.scoring.features import as_person
from hrmatch.scoring.isco import WORTH, isco_classifier

VARIANTS = {
    "published": lambda text, _: text,
    "untitled": lambda text, _: text.strip().partition("\n")[2],
    "noisy": garbled,
    "fine-tuned": lambda text, _: text,
}


def categories(name, workspace):
    generator = random.Random(0)
    cvs = [cv for cv in livecareer() if not cv["duplicate_of"]]
    workspace.add("cvs", [{"id": cv["id"], "text": VARIANTS[name](cv["text"], generator)} for cv in cvs])
    found = workspace.classify_train({cv["id"]: cv["category"] for cv in cvs}, fine_tune=name == "fine-tuned")
    print(
        f"{name}: {found.tested} CVs tested, macro-F1 {found.quality.macro_f1:.3f} "
        f"(TF-IDF {found.baseline.macro_f1:.3f}), accuracy {found.quality.accuracy:.3f} "
        f"(TF-IDF {found.baseline.accuracy:.3f}), calibration error {found.calibration_error:.3f}",
        flush=True,
    )


def fitted_worth(parts, truth):
    """Multinomial logistic regression on each kind of feature's own logits."""

    def loss(worth):
        return -log_softmax(parts @ worth, axis=1)[np.arange(len(truth)), truth].sum() + 0.05 * worth @ worth

    return minimize(loss, np.ones(len(WORTH)), bounds=[(0, None)] * len(WORTH)).x


def isco(workspace):
    with gzip.open(DATA / "evaluation" / "titles" / "hahu_adverts.csv.gz", "rt", encoding="utf-8", newline="") as file:
        adverts = {row["ID"]: row for row in csv.DictReader(file) if row["esco_code"][:4].isdecimal()}
    workspace.add(
        "jobs", [{"id": id, "title": row["title"], "text": row["description"]} for id, row in adverts.items()]
    )
    with workspace.scoring() as (snapshot, scorer):
        pool, taxonomy = scorer.pack(*map(as_person, snapshot.profiles("job"))), snapshot.taxonomy
        codes = [name[:2] for name in scorer.classifier.names]
    truth = np.array([codes.index(adverts[id]["esco_code"][:2]) for id in pool.ids])
    alone = (isco_classifier(taxonomy, tuple(worth)) for worth in np.eye(len(WORTH)))
    parts = np.stack([model.logits(pool, pool.rows, taxonomy) for model in alone], axis=2)
    held_out = np.zeros(parts.shape[:2])
    for unseen in (pool.rows % 5 == fold for fold in range(5)):
        held_out[unseen] = parts[unseen] @ fitted_worth(parts[~unseen], truth[~unseen])
    for name, logits in (("as shipped", parts @ WORTH), ("fitted five-fold", held_out)):
        accuracy, error = np.mean(logits.argmax(axis=1) == truth), calibration_error(softmax(logits), truth)
        print(f"isco, {name}: {len(truth)} adverts, accuracy {accuracy:.3f}, calibration error {error:.3f}")
    print(f"isco, the commonest group's share: {np.bincount(truth).max() / len(truth):.3f}")
    print(f"isco, worth fitted on all: {fitted_worth(parts, truth).round(1).tolist()}")


def main():
    for name in sys.argv[1:] or ["published", "untitled", "noisy", "isco"]:
        with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
            isco(workspace) if name == "isco" else categories(name, workspace)


if __name__ == "__main__":
    main()
