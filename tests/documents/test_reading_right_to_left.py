import shutil
import subprocess

import pytest

from hrmatch.documents.directions import logical

LINES = [
    "الخبرة العملية",
    "محاسب في شركة الأمل للمقاولات، 2018 - 2022",
    "إعداد التقارير باستخدام Microsoft Excel و SQL (مستوى متقدم).",
    "من ٢٠١٥ إلى ٢٠١٨ براتب 1,500.50 دينار",
    "المهارات: C++، Java، C#",
]
COLUMNS = [["خباز في مخبز المدينة", "تدريب العمال الجدد", "إعداد العجين"], ["اللغات", "الإنجليزية B2", "رخصة قيادة"]]


@pytest.mark.parametrize(
    ("visual", "from_right", "read"),
    [
        ("2022 - 2018 زابخ", True, "خباز 2018 - 2022"),
        ("2022-2018 زابخ", True, "خباز 2018-2022"),
        ("03/2019 - 05/2021", True, "03/2019 - 05/2021"),
        ("(مدقتم) C++ ةغل", True, "لغة C++ (متقدم)"),
        ("Worked at رونلا ةكرش as a baker", False, "Worked at شركة النور as a baker"),
        ("Plain English, 2018.", True, "Plain English, 2018."),
    ],
)
def test_a_line_is_put_into_reading_order(visual, from_right, read):
    assert logical(visual, from_right) == read


def test_joined_letter_forms_become_plain_letters(desk):
    assert desk.record("cv.txt", "\ufea7\ufe92\ufe8e\ufeaf").text == "خباز"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium to print the page")
def test_an_arabic_pdf_gives_the_text_that_was_printed(desk):
    columns = "".join(f"<div style='width:50%'>{'<br>'.join(column)}</div>" for column in COLUMNS)
    body = f"<p>{'<p>'.join(LINES)}<div style='display:flex;break-before:page'>{columns}</div>"
    page = desk.write("cv.html", f"<meta charset=utf-8><body dir=rtl style='font-family:DejaVu Sans'>{body}")
    printed = desk.folder / "printed.pdf"
    options = ["--headless", "--no-sandbox", "--no-pdf-header-footer", f"--user-data-dir={desk.folder}/profile"]
    subprocess.run(["chromium", *options, f"--print-to-pdf={printed}", page], check=True, capture_output=True)
    assert desk.record("cv.pdf", printed.read_bytes()).text.splitlines() == LINES + COLUMNS[0] + COLUMNS[1]
