"""Reports are neither lost nor left stale when runs share an output directory."""

import shutil
from pathlib import Path

import pikepdf
import pytest

from reportgen.batch.lock import lock_output_directory

CONFIG = "data: data.csv\nresponse: y\npredictor: x\n"


def get_rebuilt_names(result):
    assert not result.all_errors
    return [outcome.name for outcome in result.outcomes if outcome.is_rebuilt]


def test_run_waits_for_lock_before_reading_or_writing(project):
    project.write_file("s.yaml", CONFIG)
    with lock_output_directory(Path("out")):
        process = project.start_process("run", "s.yaml", "--format", "json", "--out", "out")
        assert process.stdout.readline().startswith("Waiting for another run")
        project.write_data(groups="abc")
        assert project.list_report_directories() == []
    assert process.wait() == 0
    assert project.read_results("s")["n"]["used"] == 60


def test_invalid_config_creates_no_output_directory(project):
    assert project.run_batch("data: [").all_errors
    assert not Path("out").exists()


def test_changed_shared_data_marks_other_report_stale(project):
    project.write_data("other.csv")
    project.write_file("b.yaml", CONFIG)
    project.write_file("c.yaml", CONFIG.replace("data.csv", "other.csv"))
    options = {"configs": ("s.yaml", "b.yaml", "c.yaml"), "combine": ["pdf"]}
    for name in "bc":
        project.write_file(f"{name}.yaml", Path(f"{name}.yaml").read_text() + "pdf_engine: typst")
    project.run_and_read_index(CONFIG + "pdf_engine: typst", **options)
    project.write_data(seed=1)
    rows = project.run_and_read_index(formats=["html", "pdf"])
    assert [row["stale"] for row in rows.values()] == ["false", "true", "false"]
    assert rows["b"]["p"] == rows["b"]["p_adjusted"] == ""
    low, high = sorted(float(rows[name]["p"]) for name in "sc")
    assert min(float(rows[name]["p_adjusted"]) for name in "sc") == min(2 * low, high)
    assert "Run b.yaml again" in Path("out/index.html").read_text("utf-8")
    with pikepdf.open("out/combined.pdf") as combined:
        assert len(combined.open_outline().root) == 2
    rows = project.run_and_read_index(configs=["b.yaml"])
    assert [row["stale"] for row in rows.values()] == ["false"] * 3


def test_changed_config_marks_its_report_stale_until_restored(project):
    project.write_file("b.yaml", CONFIG)
    project.run_and_read_index(CONFIG, configs=("s.yaml", "b.yaml"))
    project.write_file("b.yaml", CONFIG + "confidence: 0.9")
    assert project.run_and_read_index()["b"]["stale"] == "true"
    project.write_file("b.yaml", CONFIG)
    assert project.run_and_read_index()["b"]["stale"] == "false"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", ["study", "study-2024"]),
        ("name: x", ["x", "x-2024"]),
        ("by: g", ["study-a", "study-a-2024", "study-b", "study-b-2024"]),
    ],
)
def test_config_with_same_name_gets_own_directory(project, keys, expected):
    for year in (2023, 2024):
        project.write_data(f"{year}/data.csv", seed=year)
        project.write_file(f"{year}/study.yaml", CONFIG + keys)
    project.run_batch(configs=["2023/study.yaml"])
    first_files = project.read_files(f"out/{expected[0]}")
    notes = project.run_batch(configs=["2024/study.yaml"]).notes
    assert notes[0].endswith(f"is in {expected[1]}.")
    assert project.list_report_directories() == expected
    assert project.read_files(f"out/{expected[0]}") == first_files
    for year in (2023, 2024):
        assert get_rebuilt_names(project.run_batch(configs=[f"{year}/study.yaml"])) == []


def test_invalid_config_with_same_name_leaves_index_row_current(project):
    project.write_file("t.yaml", CONFIG)
    project.run_and_read_index(CONFIG, configs=("s.yaml", "t.yaml"))
    project.write_file("new/s.yaml", "data: [")
    assert project.run_and_read_index(configs=["new/s.yaml"])["s"]["stale"] == "false"


def test_moved_config_keeps_its_directory(project):
    project.run_batch(CONFIG)
    Path("moved").mkdir()
    for name in ("s.yaml", "data.csv"):
        shutil.move(name, "moved")
    project.run_batch(configs=["moved/s.yaml"])
    assert project.list_report_directories() == ["s"]


def test_moved_project_is_up_to_date(project, monkeypatch):
    project.run_batch(CONFIG)
    Path("moved").mkdir()
    for name in ("s.yaml", "data.csv", "out"):
        shutil.move(name, "moved")
    monkeypatch.chdir("moved")
    assert get_rebuilt_names(project.run_batch()) == []


@pytest.mark.parametrize(
    ("name", "content", "backups"),
    [
        ("s-a/report.html", "", []),
        ("s-a/report.html", "<!DOCTYPE", ["report-edited-1.html"]),
        ("s-a/figures/fit.svg", "", []),
        ("s-a/.reportgen.json", "", []),
        ("index.html", "", []),
    ],
)
def test_damaged_file_is_restored(project, name, content, backups):
    project.run_batch(CONFIG + "by: g", formats=["html"])
    expected = Path("out", name).read_bytes()
    project.write_file(f"out/{name}", content)
    assert not project.run_batch(formats=["html"]).all_errors
    assert Path("out", name).read_bytes() == expected
    assert [path.name for path in Path("out").rglob("*edited*")] == backups


def test_edited_file_skipped_by_one_rebuild_is_backed_up_by_next(project):
    project.run_batch(CONFIG, formats=["docx"])
    project.write_file("out/s/report.docx", "edited")
    project.write_data(seed=1)
    assert any("report.docx had been edited" in note for note in project.run_batch().all_notes)
    assert get_rebuilt_names(project.run_batch(formats=["docx"])) == ["s"]
    assert Path("out/s/report-edited-1.docx").read_text() == "edited"
