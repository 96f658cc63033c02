"""Matching and linking across languages, with the multilingual encoder.

python benchmarks/languages.py [talentclef] [talentclef-esco] [melo]
"""

import sys
import tempfile

import linking_data
import numpy as np
from data import DATA, ESCO, json_lines
from linking import reciprocal_rank

from hrmatch import Workspace

TALENTCLEF = DATA / "evaluation" / "talentclef"
MELO = {"de": "deu_q_de_c_de", "fr": "fra_q_fr_c_fr"}


def talentclef(workspace):
    """Romanian CVs, all ranked for each job, which is first in Romanian and then in English."""
    assert not workspace.add("cvs", json_lines(TALENTCLEF / "cvs_ro.jsonl.gz")).failed
    for language in ("ro", "en"):
        assert not workspace.add("jobs", json_lines(TALENTCLEF / f"jobs_{language}.jsonl")).failed
        found = workspace.evaluate(TALENTCLEF / "qrels.tsv", pool="all", baselines=["tfidf"], metrics="MAP")
        for system in found.systems:
            own = system.metrics["MAP"]
            print(
                f"jobs in {language}, {system.name}: MAP {own.mean:.3f} ({own.low:.3f} to {own.high:.3f})", flush=True
            )


def melo(workspace):
    """Titles against English ESCO alone, and then with ESCO's labels in their own language."""
    for source, labels in ((ESCO, "English labels"), (linking_data.ESCO_LANGUAGES, "own labels")):
        workspace.kb_add(source)
        for language, name in MELO.items():
            texts, right = zip(*linking_data.melo(name).items(), strict=True)
            linked = workspace.link("occupations", texts, k=100, written_in=language)
            ranks = np.array(list(map(reciprocal_rank, ([c.uri for c in own.concepts] for own in linked), right)))
            error = ranks.std() / len(ranks) ** 0.5
            print(f"MELO {language}, {len(texts)} titles, {labels}: MRR {ranks.mean():.3f} ± {error:.3f}", flush=True)


def main():
    for name in sys.argv[1:] or ["talentclef", "melo"]:
        with tempfile.TemporaryDirectory() as folder, Workspace(folder, encoder="multilingual") as workspace:
            if name == "talentclef-esco":
                workspace.kb_add(ESCO)
            (melo if name == "melo" else talentclef)(workspace)


if __name__ == "__main__":
    main()
