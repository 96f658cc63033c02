"""A real scheduler and two worker processes on loopback. The workers have caches and folders of their own."""

import datetime
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import msgspec
import pytest
from agency import BAKER, CODER, JOB, environment, files_holding, person, write

from hrmatch import EncoderError, HrmatchError, Workspace
from hrmatch.profiles import Record
from hrmatch.workspace.generations import reader_for
from hrmatch.workspace.workers import Task, cluster_at, mapped

pytest.importorskip("distributed")

DAY = "2024-02-29"
EAGER_TO_SPILL = {"DASK_DISTRIBUTED__WORKER__MEMORY__TARGET": 1e-9, "DASK_DISTRIBUTED__WORKER__MEMORY__SPILL": 1e-9}
PEOPLE = [
    *(person(number) | {"id": f"quillfeather{number}"} for number in range(60)),
    *({"id": f"text{n}", "text": f"Ada Plimbrook\n{(CODER, BAKER)[n % 2]}Zorvexian tills {n}\n"} for n in range(30)),
]
JOBS = [JOB, *({"id": f"j{n}", "skills": person(n)["skills"], "openings": 1 + n % 3} for n in range(2, 60, 5))]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def dask(folder, *arguments):
    folder.mkdir()
    variables = environment(HRMATCH_CACHE=folder / "cache", TMPDIR=folder, **EAGER_TO_SPILL)
    command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (folder / "log").open("wb") as log, subprocess.Popen(command, env=variables, cwd=folder, stderr=log) as own:
        try:
            yield own
        finally:
            own.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, _own_environment):
    from distributed import Client

    folder, address = tmp_path_factory.mktemp("cluster"), free_address()
    worker = ("worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", "1")
    with ExitStack() as running:
        running.enter_context(dask(folder / "scheduler", "scheduler", "--host", address))
        workers = [running.enter_context(dask(folder / name, *worker)) for name in "ab"]
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        running.callback(cluster_at(address).client.close)
        yield SimpleNamespace(address=address, workers=workers, folder=folder)


def results(workspace):
    with workspace.store.reading() as snapshot:
        profiles = [list(snapshot.profiles(kind)) for kind in ("cv", "job")]
    markets = [
        workspace.gaps(as_of=DAY),
        workspace.assign(as_of=DAY),
        workspace.assign(objective="stable", forbid=[("quillfeather6", "job")], as_of=DAY),
        workspace.plan(budget=5, curve=False, as_of=DAY),
    ]
    return profiles, msgspec.to_builtins(markets)


def test_errors_reach_the_client_and_no_log(cluster, plain, monkeypatch):
    with pytest.raises(HrmatchError, match=r"(?s)The work failed.*plimbrook"):
        list(mapped(int, ["plimbrook"], True, cluster.address))
    plain.add("cvs", person(1))
    plain.encoder_use("default")
    reader = reader_for(plain, plain.store.generations().current)._replace(scheduler=cluster.address, encoder="none")
    with pytest.raises(EncoderError, match=r"On a worker.*not the one"):
        list(reader.profiles("cv", [Task(Record("plimbrook", CODER), datetime.date.today())]))
    monkeypatch.setattr("hrmatch.workspace.cluster.EXTRACTOR_VERSION", 0)
    with pytest.raises(HrmatchError, match="Install the same everywhere"):
        list(mapped(str, ["plimbrook"], True, cluster.address))
    assert files_holding(cluster.folder, "plimbrook") == []


def test_with_a_worker_killed_in_mid_run_the_results_equal_the_local_ones(cluster, tmp_path):
    document = write(tmp_path / "cv.rtf", r"{\rtf1 Ada Plimbrook\par Skills\par Java, SQL, Git\par}")
    client, found = cluster_at(cluster.address).client, []
    victim, doomed = cluster.workers[0], []

    def kill_when_busy(address):
        while not (busy := client.processing()[address]):
            time.sleep(0.01)
        victim.kill()
        doomed.extend(busy)

    for name, scheduler in (("spread", cluster.address), ("local", None)):
        with Workspace(tmp_path / name, encoder="none", scheduler=scheduler) as own:
            own.add("jobs", JOBS, as_of=DAY)
            assert own.add("cvs", PEOPLE, document, as_of=DAY).added == 91
            if scheduler:
                assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
                address = {pid: worker for worker, pid in client.run(os.getpid).items()}[victim.pid]
                threading.Thread(target=kill_when_busy, args=(address,), daemon=True).start()
            own.encoder_use("default")
            found.append(results(own))
    assert found[0] == found[1]
    assert doomed and len(client.nthreads()) == 1
    for secret in ("quillfeather", "plimbrook", "zorvexian"):
        assert files_holding(cluster.folder, secret) == []


def test_workers_spill_nothing_and_keep_nothing_afterwards(cluster, staffed):
    staffed.scheduler, client, spilled = cluster.address, cluster_at(cluster.address).client, []
    staffed.progress = lambda *_: spilled.append(list(cluster.folder.rglob("storage/*")))
    assert staffed.assign().results
    assert spilled == [[]]
    deadline = time.monotonic() + 20
    while client.who_has() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert client.who_has() == {}


def test_an_unreachable_scheduler_or_a_missing_extra_is_named(staffed, run, monkeypatch):
    monkeypatch.setattr("hrmatch.workspace.cluster._CONNECT_SECONDS", 0.2)
    address = free_address()
    for command in (["assign"], ["encoder", "use", "default"]):
        assert (
            f"No Dask scheduler answers at {address}" in run(staffed, "--scheduler", address, *command, status=1).stderr
        )
    assert len(staffed.encoder_show().generations) == 1
    monkeypatch.delattr("hrmatch.workspace.cluster")
    monkeypatch.delitem(sys.modules, "hrmatch.workspace.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "hrmatch[cluster]" in run(staffed, "gaps", "--scheduler", address, status=1).stderr
