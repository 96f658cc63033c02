import pytest

WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def paragraph(text, run="", properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


def row(*cells):
    return f"<w:tbl><w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr></w:tbl>"


def docx(desk, body, **parts):
    members = {"word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>"}
    return desk.zip(members | {f"word/{name}.xml": f"<w:x {WORD}>{xml}</w:x>" for name, xml in parts.items()})


def test_docx_text_boxes_tables_and_headers_are_found_once(desk):
    box = f"<w:txbxContent>{paragraph('MIG welding')}</w:txbxContent>"
    body = (
        f"<w:p><w:r><w:t>Wel</w:t><mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent><w:t>der</w:t></w:r>"
        "<w:del><w:r><w:delText>pilot</w:delText></w:r></w:del></w:p>"
        + row(paragraph("2019"), paragraph("Fitter"))
        + row(paragraph("Baker") + paragraph("Cook"), paragraph("Polish B2"))
        + paragraph("ﬁrst aid", properties='<w:numPr><w:numId w:val="1"/></w:numPr>')
    )
    data = docx(desk, body, header1=paragraph("Ada Quill"), header2=paragraph("Ada Quill"))
    expected = "Ada Quill\nWelder\nMIG welding\n2019\tFitter\nBaker\nCook\nPolish B2\n- first aid"
    assert desk.record("cv.docx", data).text == expected


@pytest.mark.parametrize(
    "run", ['<w:color w:val="FFFFFF"/>', '<w:sz w:val="2"/>', "<w:vanish/>", '<w:rStyle w:val="Ghost"/>']
)
def test_docx_hidden_text_is_dropped_and_flagged(desk, run):
    styles = '<w:style w:styleId="Ghost"><w:rPr><w:color w:val="FEFEFE"/></w:rPr></w:style>'
    record = desk.record("cv.docx", docx(desk, paragraph("Baker") + paragraph("crane licence", run), styles=styles))
    assert record.text == "Baker"
    assert "hidden text (2 words" in record.warnings[0]


def test_docx_white_text_in_a_shaded_cell_is_kept(desk):
    cell = '<w:tcPr><w:shd w:val="clear" w:fill="203040"/></w:tcPr>' + paragraph("Skills", '<w:color w:val="FFFFFF"/>')
    record = desk.record("cv.docx", docx(desk, row(cell)))
    assert (record.text, record.warnings) == ("Skills", ())


def test_odt_gives_headers_lists_and_frames_without_hidden_text(desk):
    spaces = 'xmlns="urn:text" xmlns:s="urn:style"'
    content = f"""<content {spaces}><s:style s:name="T1"><s:text-properties s:color="#ffffff"/></s:style>
    <body><h>Skills<frame><text-box><p>Polish B2</p></text-box></frame></h>
    <list><list-item><p>MIG<s/>welding <span s:style-name="T1">crane</span></p></list-item></list></body></content>"""
    styles = f"<styles {spaces}><master-page><header><p>Ada Quill</p></header></master-page></styles>"
    record = desk.record("cv.odt", desk.zip({"content.xml": content, "styles.xml": styles}))
    assert record.text == "Ada Quill\nSkills\nPolish B2\n- MIG welding"
    assert "1 word" in record.warnings[0]


def test_rtf_gives_headers_cells_and_text_boxes_without_hidden_text(desk):
    source = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}{\header Ada Quill\par}B\'e4cker {\fs2 crane licence}\par "
        r"2019\cell Fitter\cell\row{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt MIG welding\par}}"
        r"{\shprslt MIG welding}}}"
    )
    record = desk.record("cv.doc", source)
    assert record.text == "Ada Quill\nBäcker\n2019\tFitter\nMIG welding"
    assert "2 words" in record.warnings[0]


def test_rtf_white_text_is_dropped(desk):
    source = r"{\rtf1{\colortbl;\red255\green255\blue255;}Baker {\cf1 crane licence}}"
    assert desk.record("cv.rtf", source).text == "Baker"


def test_html_gives_what_a_browser_shows(desk):
    page = """<html><head><title>CV</title><style>.x { color: #fff }</style></head><body><nav>Home</nav>
    <h1>Ada
      Quill</h1><ul><li><p>MIG <b>weld</b>ing</p></li></ul><script>go()</script><p class="x">crane</p>
    <p style="display:none">pilot</p><p class="x" style="background:navy">Polish<br>German</p></body></html>"""
    record = desk.record("cv.html", page)
    assert record.text == "Ada Quill\n- MIG welding\nPolish\nGerman"
    assert "2 words" in record.warnings[0]


def test_markdown_syntax_is_removed(desk):
    source = "# Ada\n**Baker** at [Loaf](https://example.org)\nsince 2019\n\n* C# and `SQL`\n\n|a|b|\n|-|-|\n|c|d|"
    assert desk.record("cv.md", source).text == "Ada\nBaker at Loaf\nsince 2019\n- C# and SQL\na\tb\nc\td"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_in_any_usual_encoding(desk, encoding):
    assert desk.record("cv.txt", "Bäcker in Köln\r\n• café".encode(encoding)).text == "Bäcker in Köln\n- café"


def test_mojibake_and_control_characters_are_repaired(desk):
    assert desk.record("cv.txt", "sautÃ©ed\x07 the chefâ€™s way").text == "sautéed the chef's way"


def test_a_text_that_lost_its_line_breaks_gets_them_back(desk):
    sentence = "Bake bread each morning" * 15
    assert desk.record("job.txt", f"Duties   {sentence}  •\tClean", "job").text == f"Duties\n{sentence}\n- Clean"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Köln", "cp1252"),
        ("São João", "cp1252"),
        ("Łódź, spawacz, doświadczenie", "cp1250"),
        ("مهندس برمجيات", "cp1256"),
    ],
)
def test_short_texts_in_legacy_encodings_are_intact(desk, text, encoding):
    assert desk.record("cv.txt", text.encode(encoding)).text == text
