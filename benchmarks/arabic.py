"""Twelve model-written Arabic CVs against the demo's twelve English adverts. Each CV has the id of its own advert.

python benchmarks/arabic.py [ENCODER]
"""

import sys
import tempfile
from pathlib import Path

from data import json_lines

from hrmatch import Workspace
from hrmatch.resources import shipped

CVS = Path(__file__).with_name("arabic_cvs.jsonl")


def main(encoder="multilingual"):
    ids = [cv["id"] for cv in json_lines(CVS)]
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder) / "agency", encoder=encoder) as agency:
        agency.add("jobs", shipped("kb", "demo", "jobs-written.jsonl"))
        agency.add("cvs", CVS)
        scores = {(m.job, m.cv): m.score for job in ids for m in agency.top(job=job, k=len(ids)).results}
    for own in ids:
        print(f"{own:22} {scores[own, own]:.3f}, best other CV {max(scores[own, cv] for cv in ids if cv != own):.3f}")
    best_cv = sum(max(ids, key=lambda cv: scores[own, cv]) == own for own in ids)
    best_job = sum(max(ids, key=lambda job: scores[job, own]) == own for own in ids)
    print(f"The right CV is first for {best_cv} of {len(ids)} adverts, and the right advert for {best_job} CVs.")


if __name__ == "__main__":
    main(*sys.argv[1:])
