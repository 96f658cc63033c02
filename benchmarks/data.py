"""The public data that the benchmarks read, from the folder in HRMATCH_DATA."""

import csv
import gzip
import json
import os
from pathlib import Path

DATA = Path(os.environ.get("HRMATCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
ESCO = DATA / "taxonomies" / "esco-1.1.1"
CVS = DATA / "documents" / "cvs"
APPLICANTS = DATA / "evaluation" / "applicants"


def json_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def livecareer():
    return [cv for cv in json_lines(CVS / "livecareer.jsonl.gz") if cv["text"].strip()]


def new_york_postings():
    with gzip.open(DATA / "documents" / "jobs" / "nyc-jobs.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = {row["Job ID"]: row for row in csv.DictReader(file)}
    return [
        {
            "id": f"nyc-{key}",
            "title": row["Business Title"],
            "text": f"{row['Job Description']}\n\nMinimum qualifications\n{row['Minimum Qual Requirements']}"
            f"\n\nPreferred skills\n{row['Preferred Skills']}",
        }
        for key, row in rows.items()
    ]
