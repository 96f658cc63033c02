import csv
import io
import math
import re
import zipfile
from itertools import pairwise

import lxml.html
import pytest

from hrmatch import Workspace
from hrmatch.scoring.explanation import question_about
from hrmatch.web.plots import losses
from hrmatch.web.wording import plainly

JOB = "warehouse-lead"
MARKUP = '<img src=x onerror="alert(1)">'


def tree(response):
    return lxml.html.fromstring(response.text)


def texts(response, path):
    return [" ".join(node.text_content().split()) for node in tree(response).xpath(path)]


def workbook_text(response):
    archive = zipfile.ZipFile(io.BytesIO(response.content))
    return "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))


def test_a_missing_workspace_leads_to_the_intake_page(serve):
    site = serve()
    for path in ("/", "/candidates", "/market", "/costs", "/queries", "/log", "/shortlist?job=j"):
        assert texts(site.page(path), "//h1") == ["Welcome to hrmatch"]
    assert not site.workspace.path.exists()


def test_every_page_has_an_empty_state_while_one_kind_of_record_is_missing(serve):
    site = serve()
    site.api("add", kind="jobs", records=[{"id": "j", "skills": ["Java"]}])
    for path in ("/candidates", "/courses", "/market", "/costs", "/log", "/shortlist", "/skyline", "/gaps"):
        assert texts(site.page(path, job="j"), "//*[contains(@class, 'empty')]"), path
    assert "Add files" in texts(site.page("/market/plan", 400, {"budget": 10}), "//*[@role='alert']")[0]


@pytest.mark.parametrize("subject", [{"job": JOB}, {"cv": "marta-kowal"}])
def test_a_shortlist_shows_the_scores_of_the_python_api(site, subject):
    query = {kind: site.pseudonym(id) if kind == "cv" else id for kind, id in subject.items()}
    page = site.page("/shortlist", hours="full-time", k=7, **query)
    expected = site.workspace.top(hours="full-time", k=7, **subject)
    assert list(map(float, tree(page).xpath("//data/@value"))) == [match.score for match in expected]
    for match, bar in zip(expected, tree(page).xpath("//svg[@class='bar']"), strict=True):
        drawn = sum(float(width.rstrip("%")) for width in bar.xpath("rect/@width"))
        assert drawn == pytest.approx(100 * (1 - match.score), abs=0.1)


def test_the_points_lost_are_in_proportion_to_the_penalties():
    first, second = losses({"pay": 0.1, "skills": 0.3, "role": 0})
    assert (first.criterion, second.start) == ("skills", first.points)
    assert (first.points, second.points) == pytest.approx((75 * (1 - math.exp(-0.4)), 25 * (1 - math.exp(-0.4))))
    assert losses({"skills": 0}) == []


def test_a_mistaken_filter_is_named_beside_the_form(site):
    page = site.page("/shortlist", 400, job=JOB, has="forklift certifcate")
    assert "forklift certificate" in texts(page, "//*[@role='alert']")[0]
    assert "`hrmatch" not in page.text and tree(page).xpath("//input[@name='has']/@value") == ["forklift certifcate"]


def test_an_unknown_constraint_is_a_question_until_it_is_answered(serve):
    site = serve()
    site.api("add", kind="jobs", records=[{"id": "j", "skills": ["Java"], "right_to_work": ["DE"]}])
    site.api(
        "add", kind="cvs", records=[{"id": "c", "skills": ["Java"], "place": {"name": "Ulm", "lat": 48, "lon": 10}}]
    )
    assert texts(site.page("/shortlist", job="j"), "//p[@class='question']") == [
        "Do they have the right to work there?"
    ]
    person = {"cv": site.pseudonym("c"), "names": "shown"}
    for name, value, was in (
        ("right_to_work", "DE", ""),
        ("pay", "28,000–32,000.50 EUR per year", ""),
        ("place", "Ulm", "Ulm"),
    ):
        page = site.page("/record/term", form={"name": name, "value": value, "was": was}, **person)
        assert value in tree(page).xpath("//input[@name='value']/@value")
    assert texts(site.page("/shortlist", job="j"), "//p[@class='question']") == [question_about("pay")]
    assert site.workspace.show("cv", "c").terms.place.lat == 48
    assert "Ulm" not in site.page("/record", cv=person["cv"]).text


def test_no_page_link_or_download_names_anyone_until_asked(own_site, monkeypatch):
    monkeypatch.setattr("hrmatch.reports.saving._charts", lambda *_: [])  # slow, and drawn from the same rows
    site, cv = own_site, own_site.pseudonym("marta-kowal")
    people = {tuple(own.id.split("-")[:2]) for own in site.workspace.list("cvs")}

    def named(text):
        """The demo's ids are its people's names."""
        return people.intersection(pairwise(re.findall("[a-z]+", text.lower())))

    site.page("/pair/letter", form={}, job=JOB, cv=cv)
    site.page("/pair/label", form={"accept": True}, job=JOB, cv=cv)
    tasks = [
        site.page("/market/plan", form={"budget": 500}),
        site.page("/market/assignment", form={"objective": "score"}),
    ]
    pages = [
        *tasks,
        *(
            site.page(path, **subject)
            for path in ("/shortlist", "/skyline", "/gaps")
            for subject in ({"job": JOB}, {"cv": cv})
        ),
        *(site.page(path, cv=cv) for path in ("/record", "/record/erase")),
        *(site.page(path) for path in ("/candidates", "/log", f"{tasks[1].url}?list=unplaced")),
        *(site.page(f"/log/{entry.number}") for entry in site.workspace.log()),
        site.page("/pair", job=JOB, cv=cv),
        site.page("/costs", job=JOB),
        site.page("/search", form={"kind": "cv", "words": "warehouse"}),
        site.page("/shortlist/download", job=JOB),
    ]
    books = [site.page("/shortlist/download", job=JOB, format="xlsx")]
    books += [site.page(f"{task.url}?download=xlsx") for task in tasks]
    for response, text in [*((own, own.text) for own in pages), *((own, workbook_text(own)) for own in books)]:
        assert not named(f"{response.url} {response.headers} {text}"), response.url
    asked = site.page("/record", cv=cv, names="shown")
    assert "Marta Kowal" in texts(asked, "//h1") and "marta.kowal@example.org" in asked.text
    assert named(asked.text) and not named(
        " ".join([*texts(asked, "//title"), *tree(asked).xpath("//@href | //@action")])
    )
    assert "marta-kowal" in site.page("/shortlist/download", job=JOB, names="shown").text


def test_a_search_finds_people_by_name_or_code_and_keeps_the_words_out_of_the_address(site):
    by_name = site.page("/search", form={"kind": "cv", "words": "Marta Kowal"})
    (label,) = texts(by_name, "//a[@class='whole']")
    assert "kowal" not in str(by_name.url).lower()
    site.service.names.forget()
    (link,) = tree(site.page("/search", form={"kind": "cv", "words": label})).xpath("//a[@class='whole']/@href")
    site.service.names.forget()
    assert texts(site.page(f"{link}&names=shown"), "//h1") == ["Marta Kowal"]


def test_the_pages_of_a_list_hold_every_record_once(site):
    titles, link = [], ["/"]
    while link:
        page = site.page(link[0])
        titles += texts(page, "//a[@class='whole']")
        link = tree(page).xpath("//a[@rel='next']/@href")
    assert titles == [job.title for job in site.workspace.list("jobs")]


def test_highlights_leave_the_text_whole_and_mark_each_passage(site):
    page, shown = site.page("/record", job=JOB), site.workspace.show("job", JOB)
    assert tree(page).xpath("//div[@class='text']")[0].text_content() == shown.text
    assert {"Forklift certificate", "Microsoft Excel"} <= set(texts(page, "//mark"))


def test_users_text_stays_text(serve):
    site, odd = serve(), f"=1+1/{MARKUP}?#&"
    for kind in ("jobs", "cvs"):
        site.api("add", kind=kind, records=[{"id": odd, "title": f"={MARKUP}", "skills": ["Java", MARKUP]}])
    pair = {"job": odd, "cv": site.pseudonym(odd), "names": "shown"}
    pages = [
        site.page("/intake", form={"kind": "cv"}, files={"files": (f"{MARKUP}.pdf", b"")}),
        site.page("/pair/label", form={"accept": True, "override": True, "reason": MARKUP}, **pair),
        site.page("/pair/letter", form={}, **pair),
        *(
            site.page(path, job=odd, names="shown")
            for path in ("/", "/shortlist", "/skyline", "/record", "/costs", "/log")
        ),
        site.page("/shortlist", 400, job=odd, has=f"zz{MARKUP}"),
    ]
    for page in pages:
        assert "onerror" in page.text and not tree(page).xpath("//*[@onerror]"), page.url
    download = site.page("/shortlist/download", job=odd, names="shown")
    row = next(csv.DictReader(io.StringIO(download.content.decode("utf-8-sig"))))
    assert (row["CV"], row["Title"]) == (f"'{odd}", f"'={MARKUP}")


def test_an_override_needs_a_reason_and_becomes_a_label_and_a_log_line(own_site):
    pair = {"job": JOB, "cv": own_site.pseudonym("dele-akande")}
    own_site.page("/pair/label", 400, {"accept": False, "override": True, "reason": " "}, **pair)
    own_site.page("/pair/label", form={"accept": False, "override": True, "reason": "Cannot do nights"}, **pair)
    ((label,), entry) = own_site.workspace.labels(), own_site.workspace.log()[0]
    assert (label.cv, label.accepted, label.reason) == ("dele-akande", False, "Cannot do nights")
    assert (entry.action, entry.cv) == ("override", "dele-akande")
    assert "went the other way" in own_site.page("/pair/letter", form={}, **pair).text


def test_a_preview_is_the_shortlist_of_the_changed_model_and_is_not_logged(site):
    named = {"new_concept": "first aid certificate", "new_table": "insertion.concepts", "new_cost": 9}
    before = site.workspace.log(limit=1)
    page = site.page("/costs/preview", job=JOB, **{"deletion.skills": 0.2}, **named)
    assert site.workspace.log(limit=1) == before
    model = site.workspace.costs_show().changed(
        deletion={"skills": 0.2}, insertion={"concepts": {named["new_concept"]: 9}}
    )
    assert list(map(float, tree(page).xpath("//data/@value"))) == [
        m.score for m in site.workspace.top(job=JOB, costs=model)
    ]
    for wrong in ("", "nan", "-1", "1e9"):
        assert texts(site.page("/costs/preview", job=JOB, **{"insertion.skills": wrong}), "//*[@role='alert']")


def test_the_untouched_form_saves_the_model_as_it_is(own_site):
    fields = dict(tree(own_site.page("/costs", costs="hops")).get_element_by_id("dials").form_values())
    own_site.page("/costs/save", 400, fields | {"name": "default"})
    own_site.page("/costs/save", form=fields | {"name": "our team", "use": "on"})
    used = own_site.workspace.costs_show()
    assert (used.name, used.version) == ("our-team@1", own_site.workspace.costs_show("hops").version)
    own_site.page("/costs/use", form={"back": True})
    assert own_site.workspace.costs_show().name == "default"


def test_costs_are_learned_from_thumbs_and_can_be_kept(own_site):
    workspace = own_site.workspace
    assert "`hrmatch" not in own_site.page("/costs/learn", 400, {}).text
    for job in workspace.list("jobs", limit=5):
        for match in workspace.top(job=job.id, k=8):
            workspace.label(job=job.id, cv=match.cv, accept=len(match.missing) < 2)
    page = own_site.page("/costs/learn", form={})
    learned = workspace.costs_learn()
    assert texts(page, "//p[contains(@class, 'note')]")[0] == plainly(learned.verdict)
    own_site.page(tree(page).xpath("//main//form/@action")[0], form={"name": "learned"})
    assert workspace.costs_show("learned").version == learned.costs.version
    assert len(texts(own_site.page("/costs/suggest", form={}), "//a[@class='whole']")) == 20


def test_a_market_result_is_reused_until_the_records_change_and_goes_with_an_erasure(own_site):
    first = own_site.page("/market")
    assert own_site.page("/market").url == first.url and "have changed" not in first.text
    own_site.workspace.add("cvs", {"id": "new", "skills": ["Java"]})
    assert "have changed" in own_site.page(first.url).text
    second = own_site.page("/market")
    assert texts(second, "//dd")[0] == str(own_site.workspace.count("cvs"))
    cv = own_site.pseudonym("new")
    assert "Erased from every file" in own_site.page("/record/erase", form={}, cv=cv).text
    own_site.page(second.url, 404)
    own_site.page("/record", 404, cv=cv)


def test_a_querys_result_hides_people_and_goes_when_another_program_erases_one(serve):
    site = serve()
    site.api("add", kind="cvs", records=[{"id": id, "skills": ["Java"]} for id in ("ines varga", "leaves")])
    site.api("add", kind="jobs", records=[{"id": "j", "skills": ["Java"]}])
    parts = "# best: 2\nSELECT * { ?match hr:cv ?cv . ?cv hr:id ?id ; hr:item ?item BIND(STR(?match) AS ?text) }"
    results = site.page("/queries", form={"text": parts}).url
    site.workspace.add("cvs", {"id": "comes", "skills": ["Java"]})
    for download in ({}, {"download": "csv"}):
        assert "varga" not in site.page(results, **download).text
        assert "ines varga" in site.page(results, names="shown", **download).text
    with Workspace(site.workspace.path) as other:
        other.erase("cv", "leaves")
    site.page(results, 404)


def test_a_mistaken_query_stays_in_the_editor_with_its_place(site):
    page = site.page("/queries", 400, {"text": "SELECT ?a {\r\n ?a ?b }"})
    assert texts(page, "//textarea") == ["SELECT ?a { ?a ?b }"] and "line 2" in texts(page, "//pre")[0]
    (first,) = tree(site.page("/queries")).xpath("//textarea/text()")
    assert len(tree(site.page("/queries", form={"text": first})).xpath("//tbody/tr")) == 10


def test_the_reference_lists_every_operation(site):
    paths = site.client.get("/api/openapi.json").json()["paths"]
    assert len(texts(site.page("/reference"), "//summary/code")) == sum(map(len, paths.values()))
