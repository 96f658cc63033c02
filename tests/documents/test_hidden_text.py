"""In each file "Baker" shows, and "crane licence" shows only where a test says so."""

import pytest
from hostile import zipped
from test_reading_pdf import pdf, text

CLAIM = text("crane licence", y=600)
PICTURE = "q 200 0 0 60 40 580 cm BI /W 32 /H 1 /BPC 8 /CS /G ID " + "!~" * 16 + " EI Q\n"
WHITE_RUN = '<w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>crane licence</w:t></w:r>'


def page(body, sheet=""):
    return f"<style>{sheet}</style><p>Baker</p>{body}"


def styled(style):
    return page(f'<p style="{style}">crane licence</p>')


def docx(content):
    body = f"<w:p><w:r><w:t>Baker</w:t></w:r></w:p><w:p>{content}</w:p>"
    return zipped({"word/document.xml": f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'})


def run(properties):
    return docx(f"<w:r><w:rPr>{properties}</w:rPr><w:t>crane licence</w:t></w:r>")


def shape(fill, content="", behind=0):
    box = content and f"<w:txbxContent><w:p>{content}</w:p></w:txbxContent>"
    return f'<w:anchor behindDoc="{behind}"><w:wsp><w:spPr>{fill}</w:spPr>{box}</w:wsp></w:anchor>'


def solid(colour):
    return f'<w:solidFill><w:srgbClr val="{colour}"/></w:solidFill>'


def odt(properties, content):
    style = f'<style name="s"><text-properties {properties}/></style>'
    return zipped({"content.xml": f"<d>{style}<body><p>Baker</p>{content}</body></d>"})


def rtf(content):
    return r"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue90;}\pard Baker\par " + content + "}"


HIDDEN = {
    "black on black.pdf": pdf(text("Baker"), "0 g 0 580 595 50 re f\n", CLAIM),
    "under a white box.pdf": pdf(text("Baker"), CLAIM, "1 g 0 580 595 50 re f\n"),
    "under a picture.pdf": pdf(text("Baker"), CLAIM, PICTURE),
    "unpainted on a picture.pdf": pdf(text("Baker"), PICTURE, text("crane licence", y=600, style="3 Tr")),
    "clipped.pdf": pdf(text("Baker"), "0 0 1 1 re W n\n", CLAIM),
    "squeezed.pdf": pdf(text("Baker"), text("crane licence", y=600, style="8 Tz")),
    "descendant rule.html": page("<div id=a><p>crane licence</p></div>", "#a > p {color: snow}"),
    "important.html": page('<p class=a style="color:red">crane licence</p>', ".a {color: #fff !important}"),
    "screen rule.html": page("<b>crane licence</b>", "@media screen { b {display: none} }"),
    "off screen.html": styled("position: absolute; left: -9999px"),
    "no height.html": styled("height: 0; overflow: hidden"),
    "faint.html": styled("opacity: 0.01"),
    "see-through.html": styled("color: rgb(0 0 0 / 0)"),
    "hsl.html": styled("color: hsl(0, 0%, 100%)"),
    "shorthand.html": styled("font: bold 1pt/12pt serif"),
    "scaled.html": styled("transform: scale(0)"),
    "black on black.html": styled("background: black"),
    "white.md": "Baker\n\n<span style='color:white'>crane licence</span>",
    "squeezed.docx": run('<w:w w:val="1"/>'),
    "no fill.docx": run("<w:textFill><w:noFill/></w:textFill>"),
    "black on black.docx": run('<w:color w:val="000000"/><w:highlight w:val="black"/>'),
    "clear box.docx": docx(shape("<w:noFill/>", WHITE_RUN)),
    "white box.docx": docx(shape(solid("FFFFFF"), WHITE_RUN)),
    "beside a clear shape.docx": docx(shape("<w:noFill/>", behind=1) + WHITE_RUN),
    "frame.odt": odt('color="#ffffff"', '<frame><text-box><p style-name="s">crane licence</p></text-box></frame>'),
    "relative size.odt": odt('font-size="5%"', '<p style-name="s">crane licence</p>'),
    "section.odt": odt("", '<section display="none"><p>crane licence</p></section>'),
    "outside a shaded table.rtf": rtf(r"\trowd\clcbpat2\pard\intbl\cell\row\pard\cf1 crane licence"),
    "squeezed.rtf": rtf(r"\charscalex1 crane licence"),
}
SHOWN = {
    "on a picture.pdf": pdf(text("Baker"), PICTURE, CLAIM),
    "dark parent.html": page("<div><p>crane licence</p></div>", "body > div {background: navy} div p {color: white}"),
    "print rule.html": page("<b>crane licence</b>", "@media print { b {display: none} }"),
    "on hover.html": page("<b>crane licence</b>", "b:hover {color: white} b::after {display: none}"),
    "nudged.html": styled("position: relative; left: -4px; max-height: 200px; overflow: hidden"),
    "dark box.docx": docx(shape(solid("102050"), WHITE_RUN)),
    "shaded cell.rtf": rtf(r"\trowd\clcbpat2\pard\intbl\cf1 crane licence\cell\row"),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_not_credited_and_is_flagged(desk, name):
    record = desk.record(name, HIDDEN[name])
    assert record.text == "Baker" and record.warnings[0].startswith("hidden text")


@pytest.mark.parametrize("name", SHOWN)
def test_text_that_shows_is_kept(desk, name):
    record = desk.record(name, SHOWN[name])
    assert (record.text, record.warnings) == ("Baker\ncrane licence", ())


def test_white_text_that_may_lie_on_a_shape_is_kept_and_flagged(desk):
    record = desk.record("cv.docx", docx(shape(solid("102050"), behind=1) + WHITE_RUN))
    assert "crane licence" in record.text and record.warnings[0].startswith("white text (2 words)")


def test_the_words_beneath_a_scan_are_kept(desk):
    scan = PICTURE.replace("200 0 0 60 40 580", "595 0 0 842 0 0")
    words = "Baker with ten years of work in large bakeries"
    assert desk.record("cv.pdf", pdf(text(words), scan)).text == words
