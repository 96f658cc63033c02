"""The server on 100,000 CVs: a shortlist over HTTP beside one in process, and twenty clients during an import.

python benchmarks/top_text.py load                 # once
python benchmarks/web.py time [WORKSPACE]          # a name in the scratch folder; text-100000 by default
python benchmarks/web.py clients [WORKSPACE]       # works on a copy
"""

import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import httpx
import numpy as np
from data import livecareer
from pools import SCRATCH, esco_workspace
from timing import spread, timed
from web_clients import check

from hrmatch import Workspace

REPEATS, ROUNDS, BATCH = 3, 6, 50


@contextmanager
def served(path):
    """The address and the token of `hrmatch serve`, in a process of its own."""
    command = [sys.executable, "-m", "hrmatch", "-w", path, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip().split("/?token=")
        finally:
            server.terminate()


def time(name="text-100000"):
    workspace = esco_workspace(name)
    jobs = [job.id for job in workspace.list("jobs")]
    with served(workspace.path) as (address, token):
        client = httpx.Client(base_url=address, headers={"Authorization": f"Bearer {token}"}, timeout=600)

        def get(path, **query):
            return client.get(path, params=query).raise_for_status().text

        ways = {
            "in process": lambda job: workspace.top(job=job),
            "API": lambda job: client.post("/api/top", json={"job": job}).raise_for_status().json(),
            "page": lambda job: get("/shortlist", job=job),
        }
        runs = np.array([[[timed(way, job)[0] for way in ways.values()] for job in jobs] for _ in range(REPEATS + 1)])
        seconds = np.median(runs[1:], axis=0)
        print(f"a shortlist of {workspace.count('cvs'):,} CVs, for {len(jobs)} adverts")
        for way, own in zip(ways, seconds.T, strict=True):
            print(f"{way}: {spread(own)}; {np.median(own / seconds[:, 0]):.2f} times the in-process time")
        cv = re.search(r"cv=(\w+)", get("/shortlist", job=jobs[0]))[1]
        for path, query in {
            "/candidates": {"start": workspace.count("cvs") // 2},
            "/record": {"cv": cv},
            "/pair": {"cv": cv, "job": jobs[0]},
            "/skyline": {"job": jobs[0]},
            "/costs/preview": {"job": jobs[0], "insertion.skills": 2},
        }.items():
            print(f"{path}: {spread([timed(get, path, **query)[0] for _ in range(6)][1:])}")


def clients(name="text-100000"):
    cvs = [{"id": f"new-{cv['id']}", "text": cv["text"]} for cv in livecareer()[: ROUNDS * BATCH]]
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        workspace = Workspace(shutil.copytree(esco_workspace(name).path, f"{folder}/copy"))
        with served(workspace.path) as (address, token):
            faults, answers, rounds = check(address, token, workspace, [cvs[n::ROUNDS] for n in range(ROUNDS)])
    print(f"{answers:,} answers to twenty clients, showing {len(rounds)} states of the import: {len(faults)} faults")
    sys.exit("\n".join(faults[:10]) or None)


if __name__ == "__main__":
    {"time": time, "clients": clients}[sys.argv[1] if sys.argv[1:] else "time"](*sys.argv[2:])
