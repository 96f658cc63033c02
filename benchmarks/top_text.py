"""Default `top` over CVs with text, beside scoring every pair and bm25s; and `top` as a whole process.

python benchmarks/top_text.py load                 # once; imports the real CVs and mixes them
python benchmarks/top_text.py
python benchmarks/top_text.py process PYTHON       # PYTHON has sentence-transformers installed
"""

import math
import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
from data import APPLICANTS, json_lines, livecareer, new_york_postings
from pools import bulk_load, esco_workspace
from timing import memory, spread, timed

from hrmatch.encoding.frequencies import emphasis_of
from hrmatch.encoding.words import stems, word_keys
from hrmatch.extraction.merging import merged_items
from hrmatch.profiles import Profile
from hrmatch.scoring.pool import chunk_arrays

SIZES = {"text-100000": 100_000, "text-10000": 10_000}
PARENTS = 3


def parts_of(profile):
    """Each chunk with its vector, its words and the items that it is the evidence for."""
    items = defaultdict(list)
    for item in profile.items:
        owner = next((c.text for c in profile.chunks if c.text == item.evidence), None)
        titles = (c.text for c in profile.chunks if c.section == "title" and c.text in item.evidence)
        items[owner or next(titles, profile.chunks[-1].text)].append(item)
    pairs = zip(profile.chunks, chunk_arrays(profile)[0], strict=True)
    return [
        (chunk, vector.tobytes(), word_keys(stems(chunk.text)).tolist(), items[chunk.text]) for chunk, vector in pairs
    ]


def mixed(categories, count):
    """Each CV takes a third of the chunks of three real ones of one category."""
    random, groups = np.random.default_rng(0), list(categories.values())
    shares = np.array([len(group) for group in groups]) / sum(map(len, groups))
    for number, group in enumerate(random.choice(len(groups), count, p=shares)):
        parents = [groups[group][pick] for pick in random.choice(len(groups[group]), PARENTS, replace=False)]
        parts = [own[p] for _, own in parents for p in random.permutation(len(own))[: math.ceil(len(own) / PARENTS)]]
        counts = sorted(Counter(key for part in parts for key in part[2]).items())
        keys, counts = np.array(counts, np.int64).reshape(-1, 2).T
        yield Profile(
            f"c{number:06}",
            items=merged_items(item for part in parts for item in part[3]),
            chunks=tuple(part[0] for part in parts),
            vectors=b"".join(part[1] for part in parts),
            words=keys.astype(np.uint32).tobytes(),
            emphasis=emphasis_of(np.log1p(counts), np.zeros(len(keys), int)).tobytes(),
            seniority=parents[0][0].seniority,
        )


def load():
    real, cvs = esco_workspace("real"), livecareer()
    real.add("cvs", [{"id": cv["id"], "text": cv["text"]} for cv in cvs])
    category, categories = {cv["id"]: cv["category"] for cv in cvs}, defaultdict(list)
    with real.store.reading() as snapshot:
        for profile in (profile for profile in snapshot.profiles("cv") if profile.chunks):
            categories[category[profile.id]].append((profile, parts_of(profile)))
    adverts = {job["id"]: job for job in json_lines(APPLICANTS / "jobs.jsonl") + new_york_postings()[::40]}
    for name, size in SIZES.items():
        workspace = esco_workspace(name)
        bulk_load(workspace, "cv", mixed(categories, size), batch=12_500)
        workspace.add("jobs", adverts.values())


def search():
    workspace = esco_workspace("text-100000")
    jobs = [job.id for job in workspace.list("jobs")]
    for job in jobs[:2]:
        workspace.top(job=job, exact=job == jobs[0])
    fast = [timed(workspace.top, job=job) for job in jobs]
    print(f"top of 100,000 for {len(jobs)} adverts: {spread([s for s, _ in fast])}; {memory()}", flush=True)
    full = [timed(workspace.top, job=job, exact=True) for job in jobs]
    pairs = list(zip(fast, full, strict=True))
    ratio = np.median([slow / quick for (quick, _), (slow, _) in pairs])
    recall = np.mean([len({m.cv for m in ours} & {m.cv for m in true}) / len(true) for (_, ours), (_, true) in pairs])
    print(f"every pair: {spread([s for s, _ in full])}; {memory()}")
    print(f"{ratio:.0f} times faster, {recall:.1%} of the true top ten")
    return workspace, jobs


def bm25(workspace, jobs):
    import bm25s

    with workspace.store.reading() as snapshot:
        texts = [" ".join(chunk.text for chunk in profile.chunks) for profile in snapshot.profiles("cv")]
    index = bm25s.BM25(backend="numba")
    index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    queries = [bm25s.tokenize(workspace.show("job", job).text, return_ids=False, show_progress=False) for job in jobs]
    print(f"bm25s: {spread([timed(index.retrieve, query, k=10, show_progress=False)[0] for query in queries][1:])}")


def process(other_python):
    workspace = esco_workspace("text-10000")
    top = [sys.executable, "-m", "hrmatch", "-w", workspace.path, "top", "--job", workspace.list("jobs")[0].id]
    commands = {
        "top": top,
        "--help": [*top[:3], "--help"],
        "import": [other_python, "-c", "import sentence_transformers"],
    }
    runs = {name: [] for name in commands}
    for name in list(commands) * 6:
        runs[name].append(timed(subprocess.run, commands[name], capture_output=True, check=True)[0])
    medians = {name: np.median(seconds[1:]) for name, seconds in runs.items()}
    print(
        ", ".join(f"{name} {s:.2f} s" for name, s in medians.items()),
        f"; ratio {medians['top'] / medians['import']:.2f}",
    )


if __name__ == "__main__":
    steps = {"load": load, "process": process, "hrmatch": search, "all": lambda: bm25(*search())}
    steps[sys.argv[1] if sys.argv[1:] else "all"](*sys.argv[2:])
