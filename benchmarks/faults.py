"""Kills, full disks and crowds. Afterwards nothing acknowledged may be lost, and every index agrees with the records.

    python benchmarks/faults.py kills [-n 240]        # SIGKILL at a random time, or at a random file or SQL operation
    python benchmarks/faults.py limit [-n 60]         # a random limit on the size of files
    python benchmarks/faults.py disk --folder FOLDER  # FOLDER is on a file system of its own, of about 256 MB
    python benchmarks/faults.py crowd [-n 30]         # two writers, an eraser, a builder and three readers

Each trial forks this process, so it needs POSIX. It exits with an error at the first fault.
"""

import argparse
import gc
import itertools
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import tarfile
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hrmatch import HrmatchError, Workspace
from hrmatch.resources import cache_folder
from hrmatch.store.index import is_intact
from hrmatch.workspace import generations, importing, relinking, workers

FORMAT_1 = Path(__file__).parents[1] / "tests" / "workspace" / "format-1.tar.xz"
DAY = "2024-02-29"
SKILLS = ("Java", "SQL", "Git", "Python", "Docker", "baking", "welding", "ZVX till")
JOB = {"id": "job", "skills": ["Java", "SQL", "Git", "till systems"]}
SECRET = {"id": "quillfeather", "name": "Ada Plimbrook", "text": "Skills\nJava, SQL, Git, Drazzle looms\n"}
TRACES = (b"quillfeather", b"plimbrook", b"drazzle")
FILE_EVENTS = ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "fcntl.flock")


def person(number, edition=0):
    return {
        "id": f"c{number:05}",
        "skills": [s for bit, s in enumerate(SKILLS) if (number * 7 + edition) % 255 + 1 >> bit & 1],
    }


def add(people):
    return lambda workspace: workspace.add("cvs", people, as_of=DAY)


@cache
def scenarios(folder):
    """By name, the workspace to start from, and commands. Each command is acknowledged by returning."""
    table = folder / "tills.csv"
    table.write_text("label,broader,synonyms\ntill systems,,\nZorvex,till systems,ZVX till\n")
    with Workspace(folder / "plain", encoder="none") as plain:
        plain.add("jobs", JOB, as_of=DAY)
        plain.add("cvs", [SECRET, *map(person, range(24))], as_of=DAY)
        plain.correct("cv", "c00003", add="Git")
        plain.top(job="job", k=100)
    with Workspace(shutil.copytree(plain.path, folder / "changed")) as changed:
        changed.encoder_use("default")
    with tarfile.open(FORMAT_1) as archive:
        archive.extractall(folder, filter="data")

    def correct(workspace):
        workspace.correct("cv", "c00001", add="SQL", months=7)

    def erase(workspace):
        workspace.erase("cv", SECRET["id"], "c00005")

    more = add([person(number, 1) for number in range(12, 48)])
    return {
        "import": (plain.path, [more, correct, add([person(number, 2) for number in range(40, 52)])]),
        "kb add": (plain.path, [lambda workspace: workspace.kb_add(table)]),
        "encoder use": (plain.path, [lambda workspace: workspace.encoder_use("default")]),
        "undo": (changed.path, [more, lambda workspace: workspace.encoder_use(undo=True), Workspace.encoder_drop]),
        "migration": (folder / "format-1", [lambda workspace: workspace.list("cvs"), correct]),
        "erasure": (changed.path, [erase]),
    }


def ranking(workspace):
    return {match.cv: match.score for match in workspace.top(job="job", k=10_000, as_of=DAY)}


class State(NamedTuple):
    """All that a user can see: by CV, its record, corrections, profile and score."""

    generation: tuple
    people: dict

    @classmethod
    def of(cls, workspace):
        scores = ranking(workspace)
        with workspace.store.reading() as view:
            assert sorted(scores) == view.ids("cv"), "the index and the records differ"
            people = {
                id: (view.stored("cv", id), view.corrections("cv", id), view.profile("cv", id), score)
                for id, score in scores.items()
            }
            return cls(view.generation[1:], people)


def forked(work, *arguments):
    child = os.fork()
    if not child:
        try:
            work(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return child


def watch_operations(notice):
    """Call `notice` before every file operation and SQL statement of this process."""
    connect, fsync = sqlite3.connect, os.fsync

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: notice(" ".join(sql.split()[:3]).partition("(")[0][:22]))
        return connection

    sqlite3.connect, os.fsync = traced, lambda descriptor: (notice("fsync"), fsync(descriptor))
    sys.addaudithook(lambda event, _: notice(event) if event in FILE_EVENTS else None)


def attempt(path, steps, prepare):
    """Run the steps in a child. Returns how many it acknowledged, whether it was killed, and what else it wrote."""

    def work():
        prepare(pipe)
        with suppress(HrmatchError), Workspace(path) as workspace:
            for step in steps:
                step(workspace)
                os.write(pipe, b"done\n")

    reading, pipe = os.pipe()
    child = forked(work)
    os.close(pipe)
    with os.fdopen(reading) as said:
        lines = Counter(said.read().splitlines())
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), f"the command ended with {status}, and no clear error"
    return lines.pop("done", 0), bool(status), lines


class Scenario:
    def __init__(self, start, steps, path):
        self.start, self.steps, self.path = start, steps, path
        with Workspace(self.reset()) as workspace:
            self.states = [State.of(workspace), *((step(workspace), State.of(workspace))[1] for step in steps)]
        started = time.monotonic()
        done, _, operations = attempt(
            self.reset(), steps, lambda pipe: watch_operations(lambda name: os.write(pipe, f"{name}\n".encode()))
        )
        assert done == len(steps)
        self.seconds = time.monotonic() - started
        self.operations = {name: count for name, count in operations.items() if not name.startswith("SELECT")}

    def reset(self):
        shutil.rmtree(self.path, ignore_errors=True)
        return shutil.copytree(self.start, self.path)

    def kill(self, chance):
        """Every sort of operation is as likely as another, however rare it is."""
        if chance.random() < 0.4:
            delay = chance.uniform(0.001, self.seconds)
            return lambda _: kill_after(delay)
        sort = chance.choice(sorted(self.operations))
        left = itertools.count(chance.randrange(self.operations[sort]), -1)
        return lambda _: watch_operations(
            lambda name: os.kill(os.getpid(), signal.SIGKILL) if name == sort and not next(left) else None
        )

    def verify(self, done):
        before, after = self.states[done], self.states[min(done + 1, len(self.steps))]
        require_no_torn_files(self.path)
        with Workspace(self.path) as workspace:
            found = State.of(workspace)
            allowed = [own for own in (before, after) if own.generation == found.generation]
            for id in {*before.people, *after.people, *found.people}:
                is_relinked = (
                    found.generation != before.generation and id in found.people
                )  # before the step's own change
                assert any(own.people.get(id) == found.people.get(id) for own in allowed) or (
                    is_relinked and found.people[id][:2] == before.people[id][:2] != after.people[id][:2]
                ), f"{id} is neither as before the command nor as after it"
            if len(after.people) < len(before.people):
                assert found in (before, after), "the erasure was not atomic"
            assert workspace.check().repaired == ()
            if SECRET["id"] not in found.people:
                require_no_trace(self.path)
            for step in self.steps[done + (found == after) :]:
                step(workspace)
            assert State.of(workspace) == self.states[-1], "repeating the commands gave another result"
            assert workspace.check().repaired == ()
            named = {name for (name,) in workspace.store.connection.execute("SELECT name FROM segments")}
        assert {folder.name for folder in (self.path / "index").iterdir()} <= named
        assert not [path for path in self.path.rglob("*") if path.stat().st_mode & 0o077 and path.parent == self.path]


def kill_after(seconds):
    """From another process, so that the kill can fall inside SQLite or numpy."""
    victim = os.getpid()

    def wait():
        os.closerange(3, 1024)
        time.sleep(seconds)
        if os.getppid() == victim:
            os.kill(victim, signal.SIGKILL)

    forked(wait)


def require_no_torn_files(path):
    """Checked from outside, since opening the workspace would quietly rebuild them."""
    with closing(sqlite3.connect(path / "records.sqlite")) as database:
        if database.execute("PRAGMA user_version").fetchone()[0] > 1:
            live = "JOIN state ON number IN (state.generation, building, kept)"
            segments = f"SELECT 'index/' || name FROM segments JOIN generations ON number = segments.generation {live}"
            for (name,) in database.execute(
                f"{segments} UNION SELECT 'taxonomies/' || taxonomy FROM generations {live}"
            ):
                assert is_intact(path / name), f"{name} is named but damaged"


def require_no_trace(path):
    for file in (file for file in path.rglob("*") if file.is_file()):
        content = file.read_bytes().lower()
        assert not any(trace in content for trace in TRACES), f"{file.name} holds an erased person"


def trial(mode, scenario, chance):
    """Whether the fault struck before the commands were through."""
    gc.collect()  # a removed file takes up room while it is mapped
    path, ballast = scenario.reset(), scenario.path.with_name("ballast")
    room = int(2 ** chance.uniform(12, 24 if "plain" in scenario.start.name and len(scenario.steps) == 1 else 19.5))
    if mode == "disk":
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(path).free - room)
    prepare = {
        "kills": scenario.kill(chance),
        "limit": lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        "disk": lambda _: None,
    }[mode]
    done, killed, _ = attempt(path, scenario.steps, prepare)
    ballast.unlink(missing_ok=True)
    if killed and chance.random() < 0.25:
        attempt(path, [Workspace.check], scenario.kill(chance))  # the recovery may be killed too
    scenario.verify(done)
    return killed or done < len(scenario.steps)


@cache
def rehearsed(folder, place):
    return {name: Scenario(*own, place / "trial") for name, own in scenarios(folder).items()}


def strike(mode, count, folder, place, chance):
    all_of_them, struck = rehearsed(folder, place), Counter()
    gc.collect()
    gc.freeze()
    for name in itertools.islice(itertools.cycle(all_of_them), count):
        while not trial(mode, all_of_them[name], chance):
            pass
        struck[name] += 1
    print(
        f"{mode}: {count} struck, and no fault ({', '.join(f'{name} {own}' for name, own in struck.items())})",
        flush=True,
    )


def crowd(rounds, folder):
    """Writers add people in fours, so a reader must see whole fours, each with its final score under one encoder."""
    path, stop = shutil.copytree(scenarios(folder)["import"][0], folder / "crowd"), folder / "stop"
    fours = [[person(100 + 4 * group + place) for place in range(4)] for group in range(2 * rounds)]
    with Workspace(shutil.copytree(path, folder / "alone")) as alone:
        alone.add("cvs", itertools.chain(*fours), as_of=DAY)
        finals = [ranking(alone), (alone.encoder_use("default"), ranking(alone))[1]]
        alone.erase("cv", SECRET["id"])
        expected = State.of(alone)

    def write(groups):
        for group in groups:
            assert Workspace(path).add("cvs", group, as_of=DAY).added == 4
            assert group[0]["id"] in ranking(Workspace(path))

    def read():
        workspace, most = Workspace(path), 0
        while not stop.exists():
            seen = ranking(workspace)
            assert any(seen.items() <= final.items() for final in finals), "a mixed or wrong score"
            added = sum("c00100" <= id < "d" for id in seen)
            assert added % 4 == 0 and added >= most, "half a batch, or a stale state"
            most = added

    readers = [forked(read) for _ in range(3)]
    writers = [
        forked(write, fours[::2]),
        forked(write, fours[1::2]),
        forked(lambda: Workspace(path).encoder_use("default")),
        forked(lambda: (time.sleep(0.3), Workspace(path).erase("cv", SECRET["id"]))),
    ]
    statuses = [os.waitpid(child, 0)[1] for child in writers]
    stop.touch()
    assert not any([*statuses, *(os.waitpid(child, 0)[1] for child in readers)])
    require_no_trace(path)
    with Workspace(path) as workspace:
        assert State.of(workspace) == expected and workspace.check().repaired == ()
    print(f"crowd: {len(fours)} imports by two writers, an erasure, a change of encoder and three readers; no fault")


def stay_warm():
    """Small batches, and one extractor and one compilation for each taxonomy in place of one for each trial."""
    importing._BATCH = relinking._BATCH = 12
    gc.set_threshold(200_000)
    extractor, compiled = cache(workers._extractor.__wrapped__), cache(generations.compile_taxonomy)
    workers._extractor = lambda reader: extractor(
        reader._replace(taxonomy=cache_folder("taxonomies") / reader.taxonomy.name, stamp="")
    )
    generations.compile_taxonomy = lambda sources, encoder, _: compiled(tuple(sources), encoder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("modes", nargs="+", choices=["kills", "limit", "disk", "crowd"])
    parser.add_argument("-n", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    if "disk" in options.modes and not (options.folder and shutil.disk_usage(options.folder).total < 1e9):
        parser.error("`disk` fills the file system of --folder. Give one of less than 1 GB.")
    os.umask(0)
    os.environ["HRMATCH_WORKERS"] = "1"
    stay_warm()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(dir=options.folder) as place:
        for mode in options.modes:
            count = options.n or {"kills": 240, "crowd": 30}.get(mode, 60)
            if mode == "crowd":
                crowd(count, Path(folder))
            else:
                strike(mode, count, Path(folder), Path(place), random.Random(options.seed))


if __name__ == "__main__":
    main()
