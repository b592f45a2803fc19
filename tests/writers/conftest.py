"""Fixtures for a report with every node type, and text that resembles each format's markup."""

import random
import re
import shutil
import string
import subprocess
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from markupsafe import escape

from reportgen.config.presentation import Presentation
from reportgen.document import tree
from reportgen.document.bibliography import Work
from reportgen.document.markup import parse_markup
from reportgen.plotting.charts.chart import Axis, Chart, Line, Panel, Points
from reportgen.plotting.rendering.figure import RenderedFigure
from reportgen.writers.registry import WRITERS
from reportgen.writers.render_context import RenderContext

SPECIAL_TEXT = r"a_b_ 5% & #1 $x$ \end ~ ^2^ *c* | <b> [d](e) @f {{g}} `h` -- //i αβΔ Adélie Müller"
# Characters that a typesetter may substitute, mapped back to the originals.
SUBSTITUTIONS = str.maketrans("∆’", "Δ'")
BLOCK_MARKERS = (
    "1. one",
    "- dash",
    "+ plus",
    "= equals",
    "> quote",
    "# hash",
    "/ term: x",
    "[x] y",
)


def _create_row(name, numbers):
    return f"<tr><td>{name}</td>{''.join(f'<tn>{number}</tn>' for number in numbers)}</tr>"


def _create_markup():
    special = escape(SPECIAL_TEXT)
    names = [f"Measurement{letter}" for letter in "ABCDEFGHIJ"]
    matrix = "".join(
        _create_row(name, (f"−.{row}{column}7" for column in range(10)))
        for row, name in enumerate(names)
    )
    terms = "".join(
        _create_row(f"Level {n}", (f"{n}.25", f"{n},001.5", "&lt; .001")) for n in range(60)
    )
    return f"""
    <title>Title {special}</title><author>Author {special}</author>
    <section id="glance"><h>At a glance</h>
      <p role="aside">For the author.</p><p role="finding">Finding {special}</p>
      <table id="verdicts">
        <head><td>Assumption</td><td>Verdict</td><td>Evidence</td></head>
        <tr><td>Linearity</td><td verdict="violated">Violated</td><td>Cell {special}</td></tr>
      </table>
      <section id="steps"><h>Heading {special}</h><ul>
        <li><p>Item {special}</p><p>Then <code>{special}</code></p>
          <listing>variables:\n  y: {{label: "{special}"}}</listing></li>
        <li><p>[Second] item</p></li>
      </ul></section>
    </section>
    <section id="methods"><h>Methods</h>
      <p>Prose {special} (<cite keys="zar">Zar, 1999</cite>).</p>
      <equation><i>y</i><sub><i>i</i></sub> = β<sub>0</sub> + 2.5 × 10<sup>−5</sup> ε,</equation>
      <p role="continued">where <i>slanted</i>, <b>heavy</b>,
        x<sub>low</sub> and x<sup>high</sup>.</p>
      {"".join(f"<p>{escape(marker)}</p>" for marker in BLOCK_MARKERS)}
    </section>
    <section id="results"><h>Results</h>
      <p>See <ref table="main"/>, <ref figure="fit"/> and <ref table="long"/>:
        <nobr><i>t</i>(149) = −8.01</nobr>, <nobr>[0.240, 0.397]</nobr>.</p>
      <table id="main"><caption>Caption {special}</caption>
        <head><td span="2"/><td span="2">95% CI</td></head>
        <head><td>Term</td><td><i>b</i></td><td>Lower</td><td>Upper</td></head>
        {_create_row(f"[{special}", ("27.0", "24.1", "29.9"))}
        {_create_row("*Slope", ("0.00319", "−0.5", "12"))}
        <tr><td>Other</td><td span="3">Not estimated</td></tr>
        <note>Note {special}</note>
      </table>
      <figure id="fit"><caption>Legend {special}</caption><alt>Alt {special}</alt></figure>
    </section>
    <section id="supplement"><h>Supplement</h>
      <table id="wide"><caption>Wide</caption>
        <head><td>Variable</td>{"".join(f"<td>{name}</td>" for name in names)}</head>{matrix}
        <note>Below the wide one.</note>
      </table>
      <table id="long"><caption>Long</caption>
        <head><td>Coefficient</td><td>Value</td><td>Sum</td><td><i>p</i></td></head>{terms}
        <note>Below the long one.</note>
      </table>
      <figure id="panels"><caption>Panels</caption><alt>Two panels</alt></figure>
    </section>
    <section id="references"><h>References</h>
      <p role="reference">Zar, J. H. (1999). <i>Biostatistical analysis</i>. Prentice Hall.</p>
    </section>"""


def _create_context(markup=None, label="Cost $1 to $2 <b> & αβ", **keys):
    presentation = Presentation(name="specimen", **keys)
    document = replace(
        parse_markup(markup or _create_markup()),
        works=(Work("zar", ["Zar, J. H."], 1999, "Biostatistical analysis", publisher="P & H"),),
        numbers=(("n.used", ("151",)), ("coefficients.mass_g.p", ("< .001",))),
    )
    x = np.arange(10.0)
    panel = Panel(Axis(label), Axis("y"), (Points(x, x**2), Line(x, 9 * x, legend="Fit")), "Part")
    charts = {"fit": Chart((panel,)), "panels": Chart((panel, panel), column_count=2)}
    names = (figure.name for figure in document.figures)
    rendered_figures = {
        name: RenderedFigure(name, charts[name], presentation.figures) for name in names
    }
    return RenderContext(document, rendered_figures, presentation)


@pytest.fixture(scope="session")
def special_text():
    return SPECIAL_TEXT


@pytest.fixture(scope="session")
def create_context():
    """Return a function that builds a new render context from `markup` and presentation keys."""
    return _create_context


@pytest.fixture(scope="session")
def save_output(tmp_path_factory):
    """Return a function that saves a writer's output and returns the path of its main file."""

    def save(context, output, file_format):
        directory = tmp_path_factory.mktemp(file_format)
        (directory / "figures").mkdir()
        for name, content in context.collect_files([output]).items():
            (directory / name).write_bytes(content)
        return directory / f"report.{file_format}"

    return save


@pytest.fixture(scope="session")
def write_report(save_output):
    """Return a function that writes one format to disk and returns the path of its main file."""
    return lambda context, file_format: save_output(
        context, WRITERS[file_format](context), file_format
    )


@pytest.fixture(scope="session")
def run_program(require_program):
    """Return a function that runs a program in a directory and returns its standard output."""

    def run(directory, name, *arguments):
        require_program(name, shutil.which(name))
        process = subprocess.run(
            [name, *arguments], cwd=directory, capture_output=True, timeout=120, input=b""
        )
        stdout = process.stdout.decode(errors="replace")
        assert process.returncode == 0, stdout[-2000:] + process.stderr.decode(errors="replace")
        return stdout

    return run


@pytest.fixture(scope="session")
def extract_pages(run_program):
    """Return a function that extracts the text of each page of a PDF, in content order."""
    return lambda pdf: run_program(pdf.parent, "pdftotext", "-raw", pdf.name, "-").split("\f")[:-1]


@pytest.fixture(scope="session")
def find_missing_lines():
    """Return a function that lists the lines of a document that a text lacks, ignoring spaces."""

    def normalize_text(text):
        return re.sub(r"\s", "", unicodedata.normalize("NFKC", text).translate(SUBSTITUTIONS))

    def find(document: tree.Document, text):
        text = normalize_text(text)
        return [line for line in document.text.split("\n") if normalize_text(line) not in text]

    return find


@pytest.fixture(scope="session")
def random_text_context(create_context):
    """A report of random punctuation, beside and inside spans, in paragraphs and in cells."""
    rng = random.Random(6)
    pieces = [*string.punctuation, *"a1é ", "--", "...", "http://", "www.", "&amp;", ":a:", "Table"]

    def generate_text():
        return escape("".join(rng.choices(pieces, k=rng.randint(1, 5))))

    def generate_line():
        tag = rng.choice(["i", "b", "code", "nobr"])
        return (
            f"{generate_text()}<{tag}>{generate_text()}x{generate_text()}</{tag}>{generate_text()}"
            if rng.random() < 0.5
            else generate_text()
        )

    paragraphs = "".join(f"<p>{generate_line()}</p>" for _ in range(400))
    rows = "".join(
        f"<tr><td>{generate_line()}</td><td>{generate_line()}</td></tr>" for _ in range(100)
    )
    table = f'<table id="t"><head><td>A</td><td>B</td></head>{rows}</table>'
    return create_context(
        f'<title>T</title><section id="methods"><h>M</h>{paragraphs}{table}</section>'
    )
