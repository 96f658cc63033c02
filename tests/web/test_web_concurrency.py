from pathlib import Path


def test_twenty_clients_during_an_import_get_no_error_and_no_stale_or_mixed_result(serve, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from web_clients import check

    site = serve()
    batches = [[{"id": f"new-{round}-{n}", "skills": ["Java", "SQL"]} for n in range(20)] for round in range(3)]
    faults, answers, rounds = check(site.server.address, site.token, site.workspace, batches, pause=2)
    assert faults == []
    assert answers >= 20 and len(rounds) > 1
