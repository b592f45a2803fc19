import io
import json
from contextlib import ExitStack
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pikepdf
import pytest
import typst

from reportgen.errors import ReportError
from reportgen.feedback.reading import limits
from reportgen.feedback.reading.documents import read_submission
from reportgen.feedback.reading.submissions import collect_submissions


def read_file(directory, name, content):
    (directory / name).write_bytes(content)
    return read_submission(collect_submissions([directory / name], ExitStack(), [])[0])


def save_to_bytes(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def create_zip(entries):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_word_keeps_scripts_and_cells(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for text, script in ("F", ""), ("1,", "sub"), ("48", "sub"), (" = 2 × 10", ""), ("−5", "super"):
        run = paragraph.add_run(text)
        if script:
            setattr(run.font, f"{script}script", True)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Slope", "3.9"), strict=True):
        cell.text = text
    assert (
        read_file(tmp_path, "a.docx", save_to_bytes(document)).document.text
        == "F₁,₄₈ = 2 × 10⁻⁵\n\nSlope\t3.9"
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", b"We submissions *R*^2^ = **0.65**"),
        ("a.tex", rb"We submissions $R^2 = 0.65$ % a comment"),
        ("a.html", b"<script>x</script><p>We submissions R<sup>2</sup> = 0.65</p>"),
        ("a.txt", "We submissions R² = 0.65".encode("utf-16")),
    ],
)
def test_markup_is_removed(tmp_path, name, content):
    assert read_file(tmp_path, name, content).document.text.strip() == "We submissions R² = 0.65"


def test_pdf_text_is_read(tmp_path):
    assert (
        "slope was 3.93"
        in read_file(tmp_path, "a.pdf", typst.compile(b"The slope was 3.93.")).document.text
    )


def create_blank_pdf(pages):
    document = pikepdf.new()
    for _ in range(pages):
        document.add_blank_page()
    return save_to_bytes(document)


@pytest.mark.parametrize(
    ("name", "create_content", "reason"),
    [
        ("a.txt", lambda: b"", "empty"),
        ("a.docx", lambda: save_to_bytes(docx.Document()), "empty"),
        ("a.pdf", lambda: create_blank_pdf(1), "scanned"),
        ("a.pdf", lambda: b"%PDF-1.4 and no more", "corrupt"),
        ("a.docx", lambda: b"not a zip", "corrupt"),
        ("a.pdf", lambda: create_blank_pdf(limits.MAX_PAGES + 1), "oversized"),
        ("a.txt", lambda: b"word " * limits.MAX_CHARACTERS, "oversized"),
        ("a.docx", lambda: create_zip({"word/document.xml": b" " * 11_000_000}), "oversized"),
        ("a.pages", lambda: b"some words in here", "format"),
    ],
)
def test_unreadable_file_has_a_reason(tmp_path, name, create_content, reason):
    result = read_file(tmp_path, name, create_content())
    assert (result.document.text, result.unread_files) == ("", {name: reason})


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            [
                "Student A_101_assignsubmission_file_/x.txt",
                "Student A_101_assignsubmission_file_/y.txt",
            ],
            [("101", "Student A", 2)],
        ),
        (["studenta_LATE_202_99887_report.docx", "__MACOSX/._x"], [("202", "studenta", 1)]),
        (
            [
                "Lab_s303_attempt_2024-01-02-10-00-00_a.txt",
                "Lab_s303_attempt_2024-01-03-10-00-00_b.txt",
                "Lab_s303_attempt_2024-01-03-10-00-00.txt",
            ],
            [("s303", "", 1)],
        ),
        (["404-17 - Student B - Jan 5, 2024 - a.pdf"], [("404", "Student B", 1)]),
        (
            [
                "404-17 - Student B - Jan 5, 2024 1130 AM/a.pdf",
                "404-17 - Student B - Jan 5, 2024 126 PM/a.pdf",
                "404-17 - Student B - Jan 5, 2024 126 PM/b.pdf",
                "index.html",
            ],
            [("404", "Student B", 2)],
        ),
        (
            [f"Lab_{item}_one_attempt_2024-01-02-10-00-00_a.txt" for item in "ab"],
            [("Lab_a_one", "", 1), ("Lab_b_one", "", 1)],
        ),
        *(
            ([f"{stem}.md" for stem in stems], [(stem, "", 1) for stem in stems])
            for stems in (
                ["Lab_3_20261001_one", "Lab_3_20261002_two"],
                ["lab_3_20261001_one"],
                ["hw_4_20261003_three", "lab_3_20261001_one", "lab_3_20261002_two"],
                ["stat_101_5001_one", "stat_101_5002_two"],
                ["lab_3_5001_one", "lab_3_5002_two", "report_3_5003_three"],
            )
        ),
        (
            ["1group_11_5001_a.md", "1group_11_5002_b.md", "学生_12_link.html"],
            [("11", "1group", 2), ("12", "学生", 1)],
        ),
        (
            ["LATE_anon_x9Y2k_5003_a.md", "anon_aB3dE_5001_a.md", "anon_aB3dE_5002_b.md"],
            [("x9Y2k", "anon", 1), ("aB3dE", "anon", 2)],
        ),
        (["class/a.txt", "class/b.txt"], [("a", "", 1), ("b", "", 1)]),
    ],
)
def test_platform_file_names_identify_students(tmp_path, names, expected):
    (tmp_path / "all.zip").write_bytes(create_zip(dict.fromkeys(names, "text")))
    with ExitStack() as stack:
        submissions = collect_submissions([tmp_path / "all.zip"], stack, [])
    assert [(item.id, item.name, len(item.files)) for item in submissions] == expected


@pytest.mark.parametrize(
    ("uploads", "expected_indices", "skipped_count"),
    [
        (["5 October, 2026 803 PM - a.md", "12 October, 2026 900 AM - a.md"], [1], 0),
        (["Sept 30, 2026 1159 PM/a.docx", "Oct 1, 2026 1201 AM/a.pdf"], [1], 0),
        (["5 Oct 2026 2003/a.md", "5 Oct 2026 0900/a.md"], [0], 0),
        (["Oct 5, 2026 803 PM - a.pdf", "Oct 5, 2026 805 PM - a.R"], [0, 1], 0),
        (
            ["Oct 5, 2026 803 PM/a.pdf", "Oct 6, 2026 805 PM/a.Rmd", "Oct 7, 2026 805 PM/a.Rmd"],
            [0, 2],
            0,
        ),
        (["Oct 5, 2026 803 PM/report.pdf", "Oct 5, 2026 805 PM/appendix.pdf"], [1], 1),
        (["5 août 2026 2003 - a.md", "6 août 2026 2003 - a.md"], [1], 1),
    ],
)
def test_last_brightspace_write_up_counts(tmp_path, uploads, expected_indices, skipped_count):
    files = {f"404-17 - Student B - {upload}": str(i) for i, upload in enumerate(uploads)}
    (tmp_path / "all.zip").write_bytes(create_zip(files))
    with ExitStack() as stack:
        (submission,) = collect_submissions([tmp_path / "all.zip"], stack, [])
        assert [int(file.read()) for file in submission.files] == expected_indices
    assert len(submission.skipped_files) == skipped_count


def test_empty_or_missing_path_is_rejected(tmp_path):
    for path, message in (tmp_path, "holds no submissions"), (tmp_path / "x", "does not exist"):
        with pytest.raises(ReportError, match=message):
            collect_submissions([path], ExitStack(), [])


def test_receipt_gives_full_id_and_typed_answer(tmp_path):
    def format_receipt(student_id, typed):
        return f"Name: Student ({student_id})\n\nSubmission Field:\n{typed}\n\nComments:\nNone\n"

    no_text = "There is no student submission text data for this assignment."
    files = {
        "Lab_1_a_one_attempt_2024-01-02-10-00-00.txt": format_receipt(
            "a_one", "<p>The slope is 2.</p>"
        ),
        "Lab_1_b_one_attempt_2024-01-02-10-00-00.txt": format_receipt("b_one", no_text),
        "Lab_1_b_one_attempt_2024-01-02-10-00-00_work.txt": "The slope is 3.",
        "Lab_1_c_attempt_2024-01-02-10-00-00.txt": format_receipt("c", no_text),
    }
    (tmp_path / "all.zip").write_bytes(create_zip(files))
    with ExitStack() as stack:
        texts = {
            item.id: read_submission(item).document.text
            for item in collect_submissions([tmp_path / "all.zip"], stack, [])
        }
    assert texts == {"a_one": "The slope is 2.", "b_one": "The slope is 3.", "c": ""}


def list_blocks(directory, name, content):
    document = read_file(directory, name, content.encode()).document
    return [(block.kind, document.get_text(block.span).strip()) for block in document.blocks]


EXPECTED_BLOCKS = [
    ("heading", "Question 2"),
    ("code", "fit <- lm(y ~ x)"),
    ("output", "[1] 0.65"),
    ("prose", "The slope is 3.9."),
]
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["## Question 2"]},
        {
            "cell_type": "code",
            "source": ["fit <- lm(y ~ x)"],
            "outputs": [{"data": {"text/plain": ["[1] 0.65"]}}, {"data": {"image/png": "AAAA"}}],
        },
        {"cell_type": "markdown", "source": "The slope is **3.9**."},
    ]
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ipynb", json.dumps(NOTEBOOK)),
        (
            "knitted.md",
            "---\ntitle: Lab\n---\n## Question 2\n``` r\nfit <- lm(y ~ x)\n```\n\n"
            "    ## [1] 0.65\n\nThe slope is 3.9.",
        ),
        (
            "quarto.html",
            '<h2>Question 2</h2><pre class="sourceCode r"><code>fit &lt;- lm(y ~ x)</code></pre>'
            "<pre><code>[1] 0.65</code></pre><p>The slope is 3.9.</p>",
        ),
        ("unmarked.txt", "Question 2\n\nfit <- lm(y ~ x)\n[1] 0.65\nThe slope is 3.9."),
    ],
)
def test_text_is_split_into_headings_code_output_and_prose(tmp_path, name, content):
    assert list_blocks(tmp_path, name, content) == EXPECTED_BLOCKS


def test_notebook_table_without_text_form_is_read_from_html(tmp_path):
    bundle = {
        "text/plain": "<class 'Table'>",
        "text/html": "<table><tr><th>x</th><td>3.9</td><td>0.4</td></tr></table>",
    }
    cell = {"cell_type": "code", "source": "", "outputs": [{"data": bundle}]}
    blocks = list_blocks(tmp_path, "a.ipynb", json.dumps({"cells": [cell]}))
    assert blocks == [("output", "x\t3.9\t0.4")]
