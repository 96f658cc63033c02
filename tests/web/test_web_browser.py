"""The main journeys, in Chromium."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

ADVERT = "Baker\n\nRequirements\n- Bread baking\n- Food hygiene certificate\n- Cake decorating\n"
CV = "Ines Varga\nines@example.org\n\nExperience\nBaker, Mill Lane, 2018 - 2023\n- Bread baking\n\nSkills\nJava\n"
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  dataTransfer.items.add(new File(["not a document"], "broken.pdf"));
  document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(chromium):
    """visit(site) opens the start-up link. An error in the console, or a request to another host, fails the test."""
    faults, contexts = [], []

    def open_link(site, **options):
        contexts.append(chromium.new_context(base_url=site.server.address, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(site.server.address) or faults.append(request.url))
        page.goto(site.server.link)
        assert site.token not in page.url
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def test_from_an_empty_folder_to_a_corrected_shortlist_and_an_erasure(serve, visit):
    site = serve()
    page = visit(site)
    expect(page.locator("h1")).to_have_text("Welcome to hrmatch")
    page.evaluate(DROP, ["ines-varga.txt", CV])
    press(page, "Add the files")
    expect(page.get_by_role("row").filter(has_text="broken.pdf")).to_be_visible()
    press(page, "Add more")
    page.get_by_role("radio", name="Vacancies").check()
    page.set_input_files("[type=file]", {"name": "baker.txt", "mimeType": "text/plain", "buffer": ADVERT.encode()})
    press(page, "Add the files")
    press(page, "See the vacancies")
    press(page, "Baker")
    before = float(page.locator("data").get_attribute("value"))
    page.locator(".whole").click()
    press(page, "CV")
    expect(page.locator(".text")).not_to_contain_text("Varga")
    page.locator("mark", has_text="Java").click()
    page.locator("details[open]").get_by_label("Read as").fill("cake decorating")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Corrected")
    assert site.workspace.top(job="baker")[0].score > before
    assert "Java" not in [item.label for item in site.workspace.show("cv", "ines-varga").items]
    press(page, "Erase")
    press(page, "Erase for good")
    expect(page.get_by_role("heading", name="No candidates yet")).to_be_visible()


def test_a_shortlist_is_filtered_judged_and_answered_by_keyboard(own_site, visit):
    page = visit(own_site)

    def enter(locator):
        """Reach it with Tab, and press Enter."""
        expect(locator).to_be_visible()
        for _ in range(60):
            if locator.evaluate("own => own === document.activeElement"):
                with page.expect_navigation():
                    return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        pytest.fail("Tab does not reach it")

    page.goto("/shortlist?job=warehouse-lead")
    page.get_by_label("Must have").fill("first aid certificate")
    enter(page.get_by_role("button", name="Apply"))
    best = own_site.workspace.top(job="warehouse-lead", has=["first aid certificate"], log=False)[0]
    with page.expect_download() as download:
        press(page, "CSV")
    assert str(best.score) in download.value.path().read_text("utf-8").splitlines()[1]
    enter(page.locator(".whole").first)
    expect(page.locator(".path").first).to_contain_text("›")
    enter(page.get_by_role("button", name="Good match"))
    assert [(label.cv, label.accepted) for label in own_site.workspace.labels()] == [(best.cv, True)]
    enter(page.get_by_role("button", name="Write the letter"))
    expect(page.locator("#letter")).to_contain_text(own_site.service.names.name("cv", best.cv))


def test_the_shortlist_follows_the_costs_and_they_are_saved(own_site, visit):
    page = visit(own_site)
    page.goto("/costs?job=warehouse-lead")
    page.locator("[type=range]").nth(4).fill("5")
    expect(page.locator("#preview")).to_contain_text("Up ")
    press(page, "Show names")
    expect(page.locator("#preview")).to_contain_text("Marta Kowal")
    page.get_by_label("Name", exact=True).fill("ours")
    page.get_by_label("Use it for everyone").check()
    shown = page.locator("#preview data").evaluate_all("all => all.map(own => Number(own.value))")
    press(page, "Save")
    expect(page.get_by_role("row").filter(has_text="ours@1")).to_contain_text("In use")
    assert own_site.workspace.costs_show().insertion.licences == 5
    assert [match.score for match in own_site.workspace.top(job="warehouse-lead")] == shown


def test_the_market_and_queries_work_on_a_phone_and_no_page_is_wider_than_it(site, visit):
    page, cv = visit(site, viewport={"width": 360, "height": 740}), site.pseudonym("marta-kowal")

    def fits(text):
        expect(page.get_by_text(text).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url

    press(page, "Market")
    fits("Skills worth teaching")
    press(page, "Who goes where")
    press(page, "Place people")
    fits("Openings filled")
    page.goto("/queries?saved=who-has")
    page.get_by_label("Skill, occupation or licence").fill("forklift certificate")
    page.get_by_label("The query").press("Control+Enter")
    fits("Candidate ")
    for path, text in {
        "/shortlist?job=warehouse-lead": "The best 10",
        "/skyline?job=warehouse-lead": "The skyline",
        f"/pair?job=warehouse-lead&cv={cv}": "Your decision",
        f"/record?cv={cv}": "What was understood",
        "/costs": "When something is missing",
        "/intake": "Drop files here",
    }.items():
        page.goto(path)
        fits(text)
