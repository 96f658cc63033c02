"""A short run of schemathesis. docs/web.md has the command for a long one."""

import schemathesis
from hypothesis import Phase, given, settings
from schemathesis import GenerationMode


def test_schemathesis_finds_no_server_error(serve):
    site = serve()
    for kind, id in (("jobs", "j"), ("cvs", "c")):
        site.api("add", kind=kind, records=[{"id": id, "skills": ["Java", "SQL"]}])
    description = schemathesis.openapi.from_dict(site.client.get("/api/openapi.json").json())
    checks = [schemathesis.checks.not_a_server_error, schemathesis.checks.response_schema_conformance]
    headers, called = {"Authorization": f"Bearer {site.token}"}, set()
    for found in description.get_all_operations():

        @given(found.ok().as_strategy(GenerationMode.POSITIVE))
        @settings(max_examples=2, phases=[Phase.generate])
        def call(case):
            case.call_and_validate(base_url=site.server.address, headers=headers, checks=checks)
            called.add(case.operation.label)

        call()
    assert len(called) == sum(map(len, description.raw_schema["paths"].values()))
