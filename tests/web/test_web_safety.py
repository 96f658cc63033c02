import logging
import re
import socket
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts

import hrmatch.web
from hrmatch import InputError
from hrmatch.web import guard
from hrmatch.web.settings import Settings

SECRET = "a-secret-that-is-long-enough"


def test_every_route_but_the_health_check_refuses_a_request_without_the_token(site):
    routes = {
        (method, own.path) for own in iter_route_contexts(site.server.config.app.routes) for method in own.methods
    }
    assert {("GET", "/"), ("POST", "/api/top"), ("GET", "/static/{name}"), ("GET", "/api/openapi.json")} < routes
    wrong = ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer"}, {"Authorization": site.token})
    open_to_all = {
        (method, path)
        for method, path in routes
        for headers in wrong
        if site.stranger.request(method, re.sub(r"{\w+}", "1", path), headers=headers).status_code != 401
    }
    assert open_to_all == {("GET", "/health")}
    assert site.stranger.get("/health").json() == {"status": "ok"}


def test_the_link_trades_its_token_for_a_cookie_and_an_address_without_it(serve):
    site = serve()
    assert site.stranger.get("/?token=wrong").status_code == 401
    assert site.stranger.get(site.server.link).headers["location"] == "/"
    response = site.stranger.get(f"/intake?kind=job&token={site.token}")
    assert (response.status_code, response.headers["location"]) == (303, "/intake?kind=job")
    cookie = response.headers["set-cookie"]
    assert site.token not in cookie and "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert site.stranger.get("/intake").status_code == 200
    site.stranger.post("/sign-out")
    assert site.stranger.get("/intake").status_code == 401


def test_signing_in_never_leads_to_another_host(serve):
    site = serve()
    for path in ("//example.org/", "/%5Cexample.org", "/%2F/example.org"):
        location = site.stranger.get(f"{site.server.address}{path}?token={site.token}").headers["location"]
        assert re.match(r"/[^/\\]", location)


def test_a_cookie_cannot_be_prolonged_and_expires(serve, monkeypatch):
    site = serve()
    ((name, value),) = site.stranger.get(site.server.link).cookies.items()
    site.stranger.cookies.clear()
    assert site.stranger.get("/intake", headers={"Cookie": f"{name}=9{value}"}).status_code == 401
    monkeypatch.setattr(guard, "SESSION_SECONDS", -1)
    site.stranger.get(site.server.link)
    assert site.stranger.get("/intake").status_code == 401


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.1@example.org", "localhost:x"])
def test_another_host_name_is_refused(site, host):
    assert site.client.get("/", headers={"Host": host}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_a_request_from_another_site_is_refused_even_with_the_token(site, headers):
    assert site.client.post("/api/count", json={"kind": "cvs"}, headers=headers).status_code == 403
    assert site.client.get("/", headers=headers).status_code == 403


def test_our_own_forms_and_links_from_elsewhere_pass(site):
    assert site.client.post("/api/count", json={"kind": "cvs"}, headers={"Origin": site.server.address}).is_success
    assert site.client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).is_success


def test_every_answer_has_a_strict_policy_and_is_not_cached(site):
    for response in (site.client.get("/"), site.client.get("/nothing"), site.stranger.get("/api/kb/show")):
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and not re.search(r"unsafe|\*|https?:", policy)
        assert response.headers["cache-control"] == "no-store"


def test_no_template_has_inline_code_or_names_another_host():
    folder = Path(hrmatch.web.__file__).parent
    banned = re.compile(r"""\s(style|on[a-z]+)=|<style|<script(?![^>]* src=)|https?://(?!www\.w3\.org/2000/svg")""")
    files = [*(folder / "templates").iterdir(), *(folder / "static").iterdir()]
    assert [file.name for file in files if banned.search(file.read_text("utf-8"))] == []


def test_an_upload_past_the_limit_is_refused_whether_or_not_it_states_its_size(serve):
    site = serve(max_upload=1)
    head = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n'
    body, headers = head + b"x" * (2**20 + 1), {"Content-Type": "multipart/form-data; boundary=b"}
    stated = site.client.post("/api/add/files?kind=cv", content=body, headers=headers)
    assert (stated.status_code, "limit of 1 MB" in stated.text) == (413, True)
    assert site.client.post("/api/add/files?kind=cv", content=iter([body]), headers=headers).status_code == 413
    assert not site.workspace.path.exists()


def test_no_request_can_name_a_file_on_the_server(own_site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"ours": "[employer]\nrole = 0", "query": "ASK {}", "ids": "marta-kowal"}.items():
        Path(name).write_text(text)
    for name in ("ours", str(tmp_path / "ours")):
        own_site.api("top", 404, job="warehouse-lead", costs=name)
        own_site.api("costs/diff", 404, before="default", after=name)
        own_site.api("costs/use", 404, costs=name)
        own_site.api("evaluate", 404, costs=[name], self_match=True)
        own_site.page("/costs/download", 404, costs=name)
        own_site.page("/shortlist", 400, job="warehouse-lead", costs=name)
    own_site.api("costs/show", 422, changes={"extends": {"ours": 1}})
    own_site.api("saved-queries/run", 404, name="query")
    assert own_site.client.get("/api/sparql", params={"query": "query"}).status_code == 400
    own_site.page("/queries", 400, {"text": "query"})
    own_site.api("top", 422, job="warehouse-lead", among="ids")
    own_site.api("add", 422, kind="cvs", records=["ids"])
    own_site.api("classify/predict", 422, records=["ids"])
    own_site.api("costs/learn", 422, labels="ids")
    own_site.api("audit", 422, groups="ids")
    own_site.api("letter", 422, job="warehouse-lead", cv="marta-kowal", template="ids")
    own_site.api("skyline", 422, job="warehouse-lead", plot="front.png")
    own_site.page("/static/..%2Fguard.py", 404)


def test_the_access_log_holds_no_token_and_nothing_that_was_asked(site, caplog, monkeypatch):
    def broken(**asked):
        raise ValueError(asked["cv"])

    monkeypatch.setattr(site.workspace, "explain", broken)
    person = "marta-kowal"
    with caplog.at_level(logging.INFO, "hrmatch.web"):
        site.stranger.get(site.server.link)
        site.stranger.cookies.clear()
        site.page("/marta-kowal", 404)
        assert person not in site.api("explain", 500, job="warehouse-lead", cv=person)["detail"]
        site.page("/shortlist", job="warehouse-lead", place="Leeds")
        site.page("/health")
    logged = "\n".join(record.getMessage() for record in caplog.records if not record.name.startswith("httpx"))
    assert "GET /shortlist 200" in logged and "ValueError at" in logged
    assert not re.search(f"{site.token}|marta|warehouse|Leeds", logged)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"host": "0.0.0.0"}, "HRMATCH_SECRET"),
        ({"host": "192.0.2.7"}, "HRMATCH_SECRET"),
        ({"allowed_hosts": ["jobs.example.org"]}, "HRMATCH_SECRET"),
        ({"secret": "short"}, "24 or more"),
        ({"host": "0.0.0.0", "secret": SECRET}, "--allow-host"),
        ({"allowed_hosts": ["*"], "secret": SECRET}, "--allow-host"),
        ({"root_path": "//example.org"}, "--root-path"),
    ],
)
def test_unsafe_settings_are_refused(settings, remedy):
    with pytest.raises(InputError, match=remedy):
        Settings(**settings)


def test_the_command_says_why_it_cannot_serve(run, workspace, monkeypatch):
    monkeypatch.delenv("HRMATCH_SECRET", raising=False)
    assert "HRMATCH_SECRET" in run(workspace, "serve", "--allow-host", "jobs.example.org", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run(workspace, "serve", "--port", taken.getsockname()[1], status=1).stderr


def test_behind_a_proxy_the_named_user_acts_and_links_keep_the_root(serve, demo):
    site = serve(demo, secret=SECRET, allowed_hosts=["jobs.example.org"], root_path="/hr", user_header="X-User")
    assert SECRET not in site.server.link
    site.client.headers.update({"Host": "jobs.example.org", "Origin": "https://jobs.example.org"})
    site.page("/", 403)
    assert site.client.get("/", headers=[("X-User", "a"), ("X-User", "b")]).status_code == 403
    assert site.stranger.get(f"/?token={SECRET}", headers={"X-User": "a"}).status_code == 401
    site.client.headers["X-User"] = "j.okafor"
    site.api("label", job="warehouse-lead", cv="marta-kowal", accept=True)
    site.api("assign")
    assert [entry.user for entry in site.workspace.log(limit=2)] == ["j.okafor"] * 2
    without_root = site.server.address.removesuffix("/hr")
    for address in (site.server.address, without_root):
        page = site.page(f"{address}/shortlist", job="warehouse-lead").text
        assert {link[:4] for link in re.findall(r'(?:href|src|action)="([^#][^"]*)"', page)} == {"/hr/"}
    assert site.client.get("/api/openapi.json").json()["servers"] == [{"url": "/hr"}]
