"""What logging adds to a top ten: python benchmarks/logging_cost.py"""

import tempfile
from pathlib import Path

from timing import spread, timed

from hrmatch import Workspace
from hrmatch.store.log import record

with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "agency")) as agency:
    job = agency.demo()
    found = agency.top(job=job, k=10)
    with agency.scoring() as (snapshot, scorer):
        entry = (agency.store.journal, snapshot, scorer.costs, "top", found)
        seconds = [timed(record, *entry, job=job, k=10, as_of=scorer.as_of)[0] for _ in range(5000)]
    print(f"An entry of {len(found)} rows: {spread(seconds)}")
    print(f"Erasing a person whom all {len(seconds)} name: {timed(agency.erase, 'cv', found[0].cv)[0]:.1f} s")
