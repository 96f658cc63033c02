"""What a Dask cluster costs: the same work on this machine's cores, directly and through a scheduler on loopback.

    python benchmarks/cluster.py [--cvs 800] [--people 20000] [--workers 2]

Every verb first runs on a little data, so that loading models and compiling kernels is not timed. This process is
client and scheduler; its processor time bounds what any number of workers can reach. The results must be equal.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from data import ESCO, livecareer
from distributed import LocalCluster
from market import COSTS
from pools import Market, bulk_load
from timing import timed

from hrmatch import Workspace

DAY = "2024-02-29"


def profiles(workspace):
    with workspace.store.reading() as snapshot:
        return list(snapshot.profiles("cv"))


def fill_market(path, people):
    with Workspace(path) as workspace:
        workspace.kb_add(ESCO)
        with workspace.store.reading() as snapshot:
            taxonomy = snapshot.taxonomy
        bulk_load(workspace, "cv", Market(taxonomy, order_seed=0).people(people))
        bulk_load(workspace, "job", Market(taxonomy, order_seed=1).jobs(people // 10))


def measure(folder, name, scheduler, cvs):
    """By task: seconds, this process's processor seconds, and the result."""

    def clocked(work, *arguments, **options):
        start = time.process_time()
        seconds, result = timed(work, *arguments, **options)
        return seconds, time.process_time() - start, result

    with Workspace(folder / name, scheduler=scheduler) as texts:
        texts.kb_add(ESCO)
        texts.add("cvs", cvs[:40], as_of=DAY)
        found = {"import": (*clocked(texts.add, "cvs", cvs[40:], as_of=DAY)[:2], profiles(texts))}
        found["re-linking"] = (*clocked(texts.kb_add, folder / "ours.csv")[:2], profiles(texts))
    for size in ("small", "market"):
        with Workspace(folder / size, scheduler=scheduler) as market:
            found["gaps"] = clocked(market.gaps, costs=COSTS, as_of=DAY)
            found["assign"] = clocked(market.assign, costs=COSTS, as_of=DAY, log=False)
    return found


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--cvs", type=int, default=800)
    parser.add_argument("--people", type=int, default=20_000)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    os.environ["HRMATCH_WORKERS"] = str(options.workers)
    cvs = [{"id": cv["id"], "text": cv["text"]} for cv in livecareer()[::2][: 40 + options.cvs]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ours.csv").write_text("label,broader\ncrumb testing,baking\n")
        with Workspace(folder / "compiled") as compiled:
            compiled.kb_add(ESCO, folder / "ours.csv")
        fill_market(folder / "small", 400)
        fill_market(folder / "market", options.people)
        local = measure(folder, "local", None, cvs)
        with LocalCluster(
            n_workers=options.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as own:
            spread = measure(folder, "spread", own.scheduler_address, cvs)
            print(
                "Tasks by worker:", *own.get_client().run(lambda dask_worker: dask_worker.state.executed_count).values()
            )
    print(f"{options.cvs:,} CVs with text; {options.people:,} profiles and {options.people // 10:,} vacancies")
    for task, (seconds, _, result) in local.items():
        theirs, client, same = spread[task]
        assert same == result, f"the results of {task} differ"
        print(f"{task}: local {seconds:.1f} s, cluster {theirs:.1f} s ({theirs / seconds - 1:+.0%}); {client:.1f} here")


if __name__ == "__main__":
    main()
