import json
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen

CONFIGS = Path(__file__).parents[1] / "configs"


@pytest.fixture
def frame():
    return pd.read_csv(CONFIGS / "data/sparrows.csv")


def analyse_sparrows(frame, **keys):
    return reportgen.analyse(frame, **{"response": "wing", "predictor": "age"} | keys)


def test_analyse_and_run_give_same_coefficients(frame, tmp_path):
    [directory] = reportgen.run(CONFIGS / "sparrows.yaml", out=tmp_path, formats="json")
    written = json.loads((directory / "results.json").read_text("utf-8"))
    results = analyse_sparrows(frame).results
    assert results["coefficients"] == written["coefficients"]
    assert results["coefficients"]["age"]["estimate"] == pytest.approx(0.27023, abs=1e-5)


def test_frame_and_report_share_no_mutable_state(frame):
    before = frame.copy()
    keys = {"variables": {"wing": {"transform": "log"}}}
    report = analyse_sparrows(frame, **keys)
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[:, "wing"] = 1.0
    assert report.results_text == analyse_sparrows(before, **keys).results_text


def test_config_keys_accept_numpy_and_pandas_values(frame):
    report = analyse_sparrows(
        frame, confidence=np.float64(0.9), predict=pd.DataFrame({"age": [7, 13]})
    )
    fits = [prediction["fit"] for prediction in report.results["predictions"]]
    assert fits == pytest.approx([2.605, 4.226], abs=1e-3)
    assert "90% CI" in report.finding


def test_labels_are_escaped(frame):
    label = "<b>{{ 7*7 }}</b> & $x$ \\emph"
    report = analyse_sparrows(frame, variables={"age": {"label": label}}, title=label)
    assert label in report.methods_text
    page = unescape(re.fullmatch(r'(?s)<iframe [^<>]*srcdoc="([^"]*)".*', report._repr_html_())[1])
    assert "<h1>&lt;b&gt;{{ 7*7 }}&lt;/b&gt; &amp; $x$ \\emph</h1>" in page


@pytest.mark.parametrize("extension", ["html", "pdf", "docx", "json"])
def test_self_contained_format_saves_one_file(frame, tmp_path, extension):
    path = analyse_sparrows(frame, pdf_engine="typst", figures={"dpi": 72}).save(
        tmp_path / f"a.{extension}"
    )
    assert list(tmp_path.iterdir()) == [path]
    assert (
        path.read_bytes()[:1] == {"html": b"<", "pdf": b"%", "docx": b"P", "json": b"{"}[extension]
    )


@pytest.mark.parametrize("extension", ["md", "tex", "typ"])
def test_figures_are_saved_at_referenced_paths(frame, tmp_path, extension):
    text = (
        analyse_sparrows(frame, figures={"dpi": 72})
        .save(tmp_path / f"my wings.{extension}")
        .read_text()
    )
    figures = re.findall(r"figures/\w+\.\w+", text)
    assert "my-wings_files/" in text
    assert figures
    assert all((tmp_path / "my-wings_files" / figure).exists() for figure in figures)


def test_latex_macros_match_formatted_numbers(frame, tmp_path):
    analyse_sparrows(frame).save(tmp_path / "wings.tex")
    macros = (tmp_path / "wings_files/numbers.tex").read_text("utf-8")
    numbers = dict(re.findall(r"(?m)^\\reportnumber\{(.*?)\}\{(.*)\}$", macros))
    assert r"\def\reportname{wings}" in macros
    assert numbers.items() >= {
        ("n.used", "13"),
        ("n.missing", "0"),
        ("coefficients.age.estimate", "0.270"),
        ("coefficients.age.df", "11"),
        ("coefficients.age.p", r"\textless{}~.001"),
        ("fit.r2", ".97"),
        ("fit.r2.percent", r"97\%"),
    }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: analyse_sparrows(frame, response="wings"), 'Did you mean "wing"'),
        (lambda frame: analyse_sparrows(frame, styl="apa"), 'Did you mean "style"'),
        (lambda frame: analyse_sparrows(frame, data="a.csv"), "Leave out `data`"),
        (lambda frame: analyse_sparrows(frame, response=["wing"]), "once for each response"),
        (lambda frame: analyse_sparrows(frame.to_dict()), "not a dict"),
        (lambda frame: analyse_sparrows(frame).save("a.doc"), 'Did you mean "docx"'),
        (lambda frame: analyse_sparrows(frame).save(Path(__file__, "a.json")), "Could not write"),
        (lambda frame: reportgen.run(), "Name a config"),
    ],
)
def test_invalid_call_raises_report_error(frame, call, message):
    with pytest.raises(reportgen.ReportError, match=message):
        call(frame)


def test_invalid_config_does_not_stop_other_configs(tmp_path):
    with pytest.raises(reportgen.ReportError, match=r"none\.yaml"):
        reportgen.run(
            tmp_path / "none.yaml", CONFIGS / "minimal.yaml", out=tmp_path, formats="json"
        )
    assert (tmp_path / "minimal/results.json").exists()


def test_package_import_loads_no_libraries():
    code = "import reportgen, sys; print(*{'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_package_lists_and_resolves_public_names():
    assert set(reportgen.__all__) <= set(dir(reportgen))
    assert all(callable(getattr(reportgen, name)) for name in reportgen.__all__)


def test_variable_entries_differing_in_case_are_merged(example):
    def fit_slope(variables):
        keys = {"response": "dist", "predictor": "speed", "variables": variables}
        return reportgen.analyse(example("cars"), **keys).results["coefficients"]["speed"]

    logged = {"Dist": {"transform": "log"}}
    assert fit_slope(logged | {"dist": {"unit": "ft"}}) == fit_slope(logged) != fit_slope({})
    with pytest.raises(reportgen.ReportError, match="`transform` twice"):
        fit_slope(logged | {"dist": {"transform": "sqrt"}})


def test_frame_categories_booleans_and_row_numbers_are_preserved(example):
    frame = example("cars")
    frame["lane"] = pd.Categorical([1, 2, 3] * 16 + [1, 2], categories=[3, 1, 2, 4])
    frame["wet"] = frame.index % 2 == 0
    keys = {"response": "dist", "predictor": "lane", "where": {"wet": True}}
    results = reportgen.analyse(frame, **keys).results
    assert (list(results["means"]["lane"]), results["n"]["used"]) == (["3", "1", "2"], 25)

    frame_with_missing_row = frame[["speed", "dist"]].astype(float)
    frame_with_missing_row.iloc[3] = None
    results = reportgen.analyse(frame_with_missing_row, response="dist", predictor="speed").results
    assert (results["influence"]["max_cooks_row"], results["n"]["missing"]) == (49, 1)
