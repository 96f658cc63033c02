"""Many clients at once during an import: none may get an error, or a stale or mixed result.

Each round of the import rewrites ten marked CVs, adds one more, and adds some others, all in one transaction. A marked
CV shows its round twice: in its title, which comes from the records, and in its score, which comes from the index.
Rounds go in turn through the server and through another `Workspace`, as the command line's would.
"""

import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx

MARKED = 10
JOB = {"id": "marked", "title": "Zorvex fitter", "skills": [{"concept": "zorvex fitting", "months": 120}]}

_TLS = httpx.create_ssl_context()  # unused, but each client would spend time on its own


class Seen(NamedTuple):
    acknowledged: int  # the last round stored before the request was sent
    rows: list[tuple[int, float]]  # each marked CV's round and score
    pool: int | None  # how many CVs the page says that there are


def marked(round):
    skills = [{"concept": "zorvex fitting", "months": 60 + round}]
    return [{"id": f"marked-{n}", "title": f"Zorvex fitter {round}", "skills": skills} for n in range(MARKED + round)]


def from_api(client):
    found = client.post("/api/top", json={"job": JOB["id"], "k": 50}).raise_for_status().json()["results"]
    return [(int(row["title"].split()[-1]), row["score"]) for row in found if row["cv"].startswith("marked-")], None


def from_page(client):
    page = client.get("/shortlist", params={"job": JOB["id"], "k": 50}).raise_for_status().text
    rows = re.findall(r'<data value="([^"]+)">(?:(?!<data).)*?>Zorvex fitter (\d+)<', page, re.DOTALL)
    pool = re.search(r"of ([\d,]+) candidates", page)[1]
    return [(int(round), float(score)) for score, round in rows], int(pool.replace(",", ""))


def check(address, token, workspace, batches, clients=20, pause=0.0):
    """`batches` are lists of new CVs, and `pause` is each client's between two requests.

    Returns the faults, the number of answers, and the rounds that they showed.
    """
    headers, finished, scores, pools = {"Authorization": f"Bearer {token}"}, threading.Event(), [], []

    def connect():
        return httpx.Client(base_url=address, headers=headers, timeout=600, trust_env=False, verify=_TLS)

    def store(round, others):
        nonlocal acknowledged
        records = [*marked(round), *others]
        if round % 2:
            with connect() as client:
                failed = client.post("/api/add", json={"kind": "cvs", "records": records}).json()["failed"]
        else:
            failed = workspace.add("cvs", records).failed
        acknowledged = round
        assert not failed, failed
        scores.append(workspace.explain(job=JOB["id"], cv="marked-0").score)
        pools.append(workspace.count("cvs"))

    def ask(number):
        """Until the import ends, and once more."""
        read, seen, is_last = (from_api, from_page)[number % 2], [], False
        with connect() as client:
            while not is_last:
                is_last, before = finished.is_set(), acknowledged
                try:
                    seen.append(Seen(before, *read(client)))
                except httpx.HTTPError as error:
                    seen.append(f"error: {error}")
                finished.wait(pause * random.random())
        return seen

    acknowledged = 0
    workspace.add("jobs", JOB)
    store(0, [])
    with ThreadPoolExecutor(clients) as threads:
        asking = [threads.submit(ask, number) for number in range(clients)]
        try:
            for round, others in enumerate(batches, 1):
                store(round, others)
        finally:
            finished.set()
    answers = [seen for client in asking for seen in client.result()]
    assert len(set(scores)) == len(scores), "the rounds cannot be told apart"
    faults = [fault for seen in answers if (fault := fault_of(seen, scores, pools))]
    return faults, len(answers), {seen.rows[0][0] for seen in answers if isinstance(seen, Seen) and seen.rows}


def fault_of(seen, scores, pools):
    if isinstance(seen, str):
        return seen
    round = seen.rows[0][0] if seen.rows else 0
    if seen.rows != [(round, scores[round])] * (MARKED + round) or seen.pool not in (None, pools[round]):
        return f"mixed: {seen}"
    return f"stale: round {round} after {seen.acknowledged}" if round < seen.acknowledged else None
