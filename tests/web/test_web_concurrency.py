from pathlib import Path


def test_twenty_clients_during_an_import_get_no_error_and_no_stale_or_mixed_result(own_site, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from web_clients import check

    batches = [[{"id": f"new-{round}-{n}", "skills": ["Java", "SQL"]} for n in range(20)] for round in range(4)]
    faults, answers, rounds = check(own_site.server.address, own_site.token, own_site.workspace, batches, pause=1)
    assert faults == []
    assert answers >= 40 and len(rounds) > 1
