import re
import subprocess
import sys

import pikepdf
import pytest
import typst

from reportgen.plotting.rendering import fonts
from reportgen.writers import weasyprint_engine
from reportgen.writers.pdf import write_pdf


@pytest.fixture(params=["weasyprint", "typst"])
def engine(request, require_program):
    if request.param == "weasyprint":
        require_program("Pango", weasyprint_engine.is_available())
    return request.param


def test_pdf_has_all_text_and_vector_figures(
    create_context, save_output, extract_pages, run_program, find_missing_lines, engine
):
    context = create_context(pdf_engine=engine)
    output = write_pdf(context)
    path = save_output(context, output, "pdf")
    pdf_text = extract_pages(path)
    assert find_missing_lines(context.document, "".join(pdf_text)) == []
    assert "Cost $1 to $2 <b> & αβ" in "".join(pdf_text)
    assert run_program(path.parent, "pdfimages", "-list", path.name).splitlines()[2:] == []
    assert all(str(number) in page.split("\n") for number, page in enumerate(pdf_text, start=1))
    assert context.collect_warnings([output]) == []


def test_random_punctuation_is_escaped(
    random_text_context, create_context, write_report, extract_pages, find_missing_lines, engine
):
    context = create_context("<title/>", pdf_engine=engine)
    context = type(context)(random_text_context.document, {}, context.presentation)
    assert (
        find_missing_lines(context.document, "".join(extract_pages(write_report(context, "pdf"))))
        == []
    )


@pytest.mark.parametrize("row_count", [6, 26])
def test_page_break_keeps_heading_caption_and_note_with_table(
    create_context, write_report, extract_pages, engine, row_count
):
    """The gaps between the tables vary, so that a page break falls on every part of a table."""
    parts = (
        "<p>Filler</p>" * (n % 7)
        + f'<section id="s{n}"><h>Heading{n}.</h><table id="t{n}"><caption>Caption{n}.</caption>'
        + "<head><td>Top</td></head>"
        + "".join(f"<tr><td>Row{n}.{row}.</td></tr>" for row in range(row_count))
        + f"<note>Note{n}.</note></table></section>"
        for n in range(21)
    )
    markup = f'<title>T</title><section id="results"><h>R</h>{"".join(parts)}</section>'
    for page in extract_pages(write_report(create_context(markup, pdf_engine=engine), "pdf")):
        for n in range(21):
            first, last = f"Row{n}.0." in page, f"Row{n}.{row_count - 1}." in page
            assert (f"Heading{n}." in page) == (f"Caption{n}." in page) == first
            assert (f"Note{n}." in page) == last
            assert first == last or row_count > 24


def test_letter_paper_and_other_alphabets(create_context, save_output, extract_pages, engine):
    text = "Масса тела, μάζα, Việt, Łódź"
    markup = f"""<title>{text}</title><section id="a"><h>H</h><p><i>{text}</i> <b>{text}</b></p>
        <figure id="fit"><caption>C</caption></figure></section>"""
    context = create_context(markup, label=text, pdf_engine=engine, paper="Letter")
    output = write_pdf(context)
    path = save_output(context, output, "pdf")
    assert re.sub(r"\s", "", extract_pages(path)[0]).count(text.replace(" ", "")) == 4
    with pikepdf.open(path) as pdf:
        assert list(pdf.pages[0].mediabox) == [0, 0, 612, 792]
    assert context.collect_warnings([output]) == []


def test_missing_font_warning_names_characters(create_context, monkeypatch):
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", list)
    context = create_context(label="鳥類", pdf_engine="typst")
    output = write_pdf(context)
    assert output.files["report.pdf"].startswith(b"%PDF")
    [warning] = context.collect_warnings([output])
    assert '"類鳥"' in warning
    assert "fonts-noto-cjk" in warning


def test_typst_ignores_configured_figure_formats(create_context):
    context = create_context(pdf_engine="typst", figures={"formats": ["tiff"], "dpi": 72})
    output = write_pdf(context)
    assert output.files["report.pdf"].startswith(b"%PDF")
    assert set(context.collect_files([output])) == {
        "report.pdf",
        "figures/fit.tiff",
        "figures/panels.tiff",
    }


def test_typst_source_compiles_unmodified(
    create_context, write_report, extract_pages, find_missing_lines
):
    """With Typst's own fonts, as on a machine that has no others."""
    context = create_context()
    path = write_report(context, "typ")
    typst.compile(path, path.with_suffix(".pdf"), ignore_system_fonts=True)
    assert (
        find_missing_lines(context.document, "".join(extract_pages(path.with_suffix(".pdf")))) == []
    )


def test_missing_pango_falls_back_to_typst_with_one_warning(tmp_path):
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('no libpango')")
    (tmp_path / "d.csv").write_text("x,y\n1,2\n2,3.5\n3,4\n4,6\n5,6.5\n")
    (tmp_path / "c.yaml").write_text("data: d.csv\nresponse: y\npredictor: x\n")
    command = [sys.executable, "-m", "reportgen", "run", "c.yaml"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    [line] = process.stderr.splitlines()
    assert "Typst made the PDF" in line
    assert weasyprint_engine.get_install_command() in line
    assert "advice" not in process.stdout
    assert (tmp_path / "outputs/c/report.pdf").read_bytes().startswith(b"%PDF")


def test_line_does_not_break_after_first_word(create_context, write_report, extract_pages, engine):
    """Runs of every length near that of a line, each ending in a space before italics."""
    runs = (f"<p>Start {'word ' * 16}{'.' * n} and <i>p</i> value</p>" for n in range(40))
    markup = f'<title>T</title><section id="methods"><h>M</h>{"".join(runs)}</section>'
    text = "".join(extract_pages(write_report(create_context(markup, pdf_engine=engine), "pdf")))
    assert text.count("Start word") == 40


def test_number_without_leading_zero_is_not_split(
    create_context, write_report, extract_pages, engine
):
    text = " ".join(f"{'x' * (i % 7)} <nobr><i>p</i> = .{i}5</nobr>" for i in range(10, 400))
    markup = f'<title/><section id="results"><h>Results</h><p>{text}</p></section>'
    pdf_text = "".join(
        extract_pages(write_report(create_context(markup, pdf_engine=engine), "pdf"))
    )
    assert len(re.findall(r"\.\d+5", pdf_text)) == 390
