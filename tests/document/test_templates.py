import re
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import reportgen
from reportgen.cli import app

SPARROWS = pd.read_csv(Path(__file__).parents[2] / "configs/data/sparrows.csv")
EXTENDS = "{% extends model_template %}\n"


def analyse_sparrows(**keys):
    return reportgen.analyse(SPARROWS, response="wing", predictor="age", **keys)


def override_results_block(text):
    return {"custom.j2": f"{EXTENDS}{{% block results %}}\n{text}\n{{% endblock %}}"}


@pytest.fixture
def analyse_with_templates(tmp_path):
    def analyse_with(templates):
        for name, text in templates.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")
        return analyse_sparrows(templates=tmp_path)

    return analyse_with


def test_one_block_is_replaced_and_the_rest_inherited(analyse_with_templates):
    report = analyse_with_templates(
        override_results_block("{{ super() }}<p>Mine: {{ s.r2(fit.statistics.r2) }}.</p>")
    )
    assert report.results_text == analyse_sparrows().results_text + "\n\nMine: R² = .97."
    assert report.methods_text == analyse_sparrows().methods_text


def test_custom_style_extends_original(analyse_with_templates):
    style = '{% extends "original/styles/apa.j2" %}{% block p_symbol %}<i>P</i>{% endblock %}'
    assert "P < .001" in analyse_with_templates({"styles/apa.j2": style}).results_text


def test_custom_references_are_cited_and_listed(analyse_with_templates, tmp_path):
    work = '[zar]\nauthors = ["Zar, J. H."]\nyear = 1999\ntitle = "Biostatistics"\npublisher = "P"'
    report = analyse_with_templates(
        override_results_block('<p>So {{ s.cite("zar") }}.</p>') | {"references/mine.toml": work}
    )
    assert report.results_text == "So (Zar, 1999)."
    assert "Zar, J. H. (1999). *Biostatistics*. P." in report.save(tmp_path / "a.md").read_text()


def test_custom_css_follows_builtin_css(analyse_with_templates, tmp_path):
    rule = "@media screen{#glance > p{color:red}}"
    page = (
        analyse_with_templates({"page/custom.css": rule})
        .save(tmp_path / "a.html")
        .read_text("utf-8")
    )
    assert f"{rule}\n</style>" in page


def test_copied_templates_give_same_report_and_keep_edits(tmp_path):
    assert CliRunner().invoke(app, ["templates", str(tmp_path)]).exit_code == 0
    assert analyse_sparrows(templates=tmp_path).results_text == analyse_sparrows().results_text
    (tmp_path / "custom.j2").write_text("edited")
    assert "Wrote 0 templates" in CliRunner().invoke(app, ["templates", str(tmp_path)]).output
    assert (tmp_path / "custom.j2").read_text() == "edited"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<p>{{ nope }}</p>", "'nope' is undefined"),
        ("<p>{{ sample.size|fixed }}</p>", "no attribute 'size'"),
        ("<p>{{ fit.statistics.r2 }}</p>", "rounding filter"),
        ("<p>{{ 1|nope }}</p>", "No filter named"),
        ("{% if %}", "Expected an expression"),
        ("{# open", "Missing end of comment"),
        ("<p>a < b</p>", "write &lt; for <"),
        ("<p>open", "<p> is not closed"),
        ("<p><em>x</em></p>", "Use <i>, <b>"),
        ('<figure id="fitt"/>', 'Did you mean "fit"'),
        ('<figure id="calibration"/>', "this kind of model has no figure"),
        ("bare", "must stand inside <p>"),
        ('<p>{{ s.cite("cook197") }}</p>', 'Did you mean "cook1977"'),
        ("<p>{{ ''.__class__ }}</p>", "unsafe"),
        ("<p>{{ spec.data.path.read_text() }}</p>", "unsafe"),
        ("<p>{{ y.raw.tobytes() }}</p>", "unsafe"),
        ('{% include "../pyproject.toml" %}', "no template called"),
    ],
)
def test_error_names_template_and_line(analyse_with_templates, text, cause):
    with pytest.raises(reportgen.ReportError, match=rf"custom\.j2, line 3: .*{re.escape(cause)}"):
        repr(analyse_with_templates(override_results_block(text)))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("custom.j2", EXTENDS + "{% block result %}{% endblock %}", 'line 2: .* mean "results"'),
        ("custom.j2", EXTENDS + "\n<p>Lost</p>", "line 3: text outside"),
        ("custom.j2", "{% block results %}{% endblock %}", "line 1: it must begin"),
        ("mine.j2", EXTENDS, "Put your changes in custom.j2"),
        ("notes.txt", "", "holds no templates"),
    ],
)
def test_ineffective_override_raises_error(analyse_with_templates, name, text, message):
    with pytest.raises(reportgen.ReportError, match=message):
        repr(analyse_with_templates({name: text}))


def test_apa_and_biology_styles_format_statistics():
    """R's lm gives b = 0.27023, SE 0.01349 and t = 20.027 on 11 df."""
    apa, biology = analyse_sparrows(), analyse_sparrows(style="biology")
    for expected in ("95% CI [0.241, 0.300]", "t(11) = 20.03", "p < .001", "R² = .97"):
        assert expected in apa.results_text
    for expected in (
        "0.270 ± 0.013",
        "95% CI 0.241 to 0.300",
        "t₁₁ = 20.03",
        "p < 0.001",
        "= 0.97",
    ):
        assert expected in biology.results_text
    assert "± one standard error" in biology.methods_text


def test_documented_examples_render(analyse_with_templates):
    manual = (Path(__file__).parents[2] / "docs/templates.md").read_text("utf-8")
    discussion, results, style = re.findall(r"(?s)```jinja\n(.*?)```", manual)
    page = analyse_with_templates({"custom.j2": discussion})._repr_html_()
    assert "All 13 observations came from one population." in page
    text = analyse_with_templates({"custom.j2": results, "styles/apa.j2": style}).results_text
    assert "Table 2 gives the estimates in brief." in text
    assert "95% CI (0.241, 0.300), t(11) = 20.03, P < .001" in text
