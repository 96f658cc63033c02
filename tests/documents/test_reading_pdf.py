import io

import pypdfium2
import pytest

from hrmatch.documents import ocr, parsing, reading
from hrmatch.documents.margins import without_margins

SIDEBAR = ["Languages", "Polish B2", "German A2", "Driving licence"]
MAIN = ["Experience", "Baker 2018-2022", "Shaped sourdough by hand", "Trained two apprentices"]
EUROPASS = """<SkillsPassport><LearnerInfo><WorkExperienceList><WorkExperience>
<Period><From year="2018"/><To year="2022"/></Period><Position><Label>{}</Label></Position>
</WorkExperience></WorkExperienceList></LearnerInfo></SkillsPassport>"""


def text(words, x=50, y=700, size=11, style="0 g"):
    return f"q BT {style} /F1 {size} Tf {x} {y} Td ({words}) Tj ET Q\n"


def column(lines, x):
    return [text(line, x, 700 - 16 * row) for row, line in enumerate(lines)]


def pdf(*drawing, page=""):
    content = "".join(drawing)
    font = "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{page}/Contents 4 0 R/Resources<</Font<</F1 {font}>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def with_attachment(data, xml):
    document, saved = pypdfium2.PdfDocument(data), io.BytesIO()
    document.new_attachment("cv.xml").set_data(xml.encode())
    document.save(saved)
    return saved.getvalue()


def test_words_drawn_without_spaces_are_kept_apart(desk):
    drawing = "BT /F1 11 Tf 50 700 Td [(head) -170 (of) -170 (the) -170 (bakery)] TJ ET"
    assert desk.record("cv.pdf", pdf(drawing)).text == "head of the bakery"


def test_a_letter_spaced_heading_stays_whole(desk):
    assert desk.record("cv.pdf", pdf(text("WORK HISTORY", style="2 Tc"))).text == "WORK HISTORY"


@pytest.mark.parametrize("row_by_row", [False, True])
def test_columns_are_read_in_turn(desk, row_by_row):
    left, right = column(MAIN, 50), column(SIDEBAR, 400)
    drawing = [part for row in zip(left, right, strict=True) for part in row] if row_by_row else left + right
    assert desk.record("cv.pdf", pdf(*drawing)).text.splitlines() == MAIN + SIDEBAR


def test_a_column_of_dates_stays_with_its_rows(desk):
    drawing = column(["2018 - 2022", "May 2015 - June 2018", "2012"], 50) + column(["Baker", "Cook", "Porter"], 200)
    lines = desk.record("cv.pdf", pdf(*drawing)).text.splitlines()
    assert lines == ["2018 - 2022\tBaker", "May 2015 - June 2018\tCook", "2012\tPorter"]


def test_text_on_a_turned_page_is_read_along_its_lines(desk):
    data = pdf("0 1 -1 0 800 0 cm\n", *column(MAIN, 50), page="/Rotate 90")
    assert desk.record("cv.pdf", data).text.splitlines() == MAIN


@pytest.mark.parametrize("how", [{"style": "1 g"}, {"size": 1}, {"style": "3 Tr"}, {"x": 900}])
def test_hidden_text_is_dropped_and_flagged(desk, how):
    record = desk.record("cv.pdf", pdf(text("Baker"), text("crane licence", y=600, **how)))
    assert record.text == "Baker"
    assert "hidden text (2 words" in record.warnings[0]


def test_white_text_on_a_dark_band_is_kept(desk):
    record = desk.record("cv.pdf", pdf("0.2 g 0 680 595 50 re f\n", text("crane licence", style="1 g")))
    assert (record.text, record.warnings) == ("crane licence", ())


def test_a_word_broken_over_two_lines_is_mended(desk):
    lines = ["Led the wood-", "working shop and its main-", "tenance, and boiler maintenance"]
    assert desk.record("cv.pdf", pdf(*column(lines, 50))).text.splitlines() == [
        "Led the wood-working",
        "shop and its maintenance,",
        "and boiler maintenance",
    ]


def test_scans_and_images_are_refused_naming_ocr_when_it_is_missing(desk, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    monkeypatch.setattr(reading, "parse_apart", parsing.parse)
    scan = pdf("q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n", text("Scanned by phone"))
    assert "hrmatch[ocr]" in desk.refusal("scan.pdf", scan)
    assert "hrmatch[ocr]" in desk.refusal("scan.png", b"\x89PNG")


@pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")
def test_a_scan_is_read_by_ocr(desk):
    picture = pypdfium2.PdfDocument(pdf(text("Forklift driver", size=20)))[0].render(2, crop=(0, 650, 200, 80))
    saved = io.BytesIO()
    picture.to_pil().save(saved, "PDF")
    record = desk.record("scan.pdf", saved.getvalue())
    assert (record.text, record.warnings) == ("Forklift driver", (ocr.WARNING,))


def test_attached_europass_data_is_used_only_if_the_pages_agree(desk):
    pages = pdf(text("Baker from 2018 until 2022"))
    agreeing = desk.record("a.pdf", with_attachment(pages, EUROPASS.format("Baker")))
    assert agreeing.text == "Experience\nBaker, 2018 - 2022"
    differing = desk.record("b.pdf", with_attachment(pages, EUROPASS.format("Crane operator")))
    assert differing.text == "Baker from 2018 until 2022"
    assert "differs" in differing.warnings[0]


def test_a_damaged_pdf_is_refused(desk):
    assert "damaged" in desk.refusal("cv.pdf", b"%PDF-1.4 and no more")


def test_what_follows_a_grid_comes_after_both_its_columns(desk):
    after = [text("References", y=600), text("On request", y=584)]
    drawing = column(["Skills", "Kneading dough"], 50) + column(["Piping cream", "Glazing"], 300) + after
    assert desk.record("cv.pdf", pdf(*drawing)).text.splitlines()[2:] == [
        "Piping cream",
        "Glazing",
        "References",
        "On request",
    ]


def test_a_period_beside_the_first_bullet_joins_its_role(desk):
    drawing = [*column(["Baker, Rye Mill", "• Shaped sourdough"], 50), text("2018 - 2022", 450, 684)]
    assert desk.record("cv.pdf", pdf(*drawing)).text == "Baker, Rye Mill\t2018 - 2022\n- Shaped sourdough"


def test_page_numbers_go_and_a_running_header_is_given_once():
    pages = [["Ada Holt", "Baker", "03/2019", "1 / 2"], ["Ada Holt", "Cook, level 2", "Seite 2 von 2"]]
    assert without_margins(pages) == [["Ada Holt", "Baker", "03/2019"], ["Cook, level 2"]]
    assert without_margins([["English\t5"]]) == [["English\t5"]]
