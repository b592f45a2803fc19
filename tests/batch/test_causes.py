"""The index gives a cause for each failure, without absolute paths or cells of the data."""

from pathlib import Path

import pytest

from reportgen.batch.causes import remove_directories
from reportgen.batch.ownership import SourceTracker

CONFIG = "data: data.csv\nresponse: y\npredictor: x\n"


def test_output_directory_omits_paths_and_cells_of_errors(project):
    rows = "".join(f"Secret{index},{index},{index % 7}\n" for index in range(30))
    project.write_file("data.csv", "person,x,y\n" + rows)
    entries = (
        "{name: identifier, predictor: person}",
        "{name: filter, where: {person: Secre}}",
        f"{{name: missing, data: '{Path('my data/none.csv').absolute()}'}}",
        "{name: pattern, data: '*.sav'}",
        "{name: invalid, titel: x}",
        "{name: small, where: {x: [1, 2]}}",
    )
    project.write_file("s.yaml", CONFIG + "reports:\n" + "".join(f"- {e}\n" for e in entries))
    options = {"configs": [Path("s.yaml").absolute()], "formats": ["html"]}
    printed = "\n".join(project.run_batch(**options).all_errors)
    stored = b"".join(filter(None, project.read_files().values())).decode()
    for text in ("Secret", Path.cwd().name):
        assert text in printed
        assert text not in stored
    causes = {name: row["cause"] for name, row in project.run_and_read_index(**options).items()}
    assert causes["identifier"].startswith("s.yaml:5: the report failed at `predictor`.")
    assert "The file none.csv does not exist" in causes["missing"]
    assert "titel" in causes["invalid"]
    assert "needs at least 3 complete rows" in causes["small"]


def test_output_directory_omits_absolute_data_path(project):
    config = CONFIG.replace("data.csv", f"'{Path('data.csv').absolute()}'") + "by: g"
    assert not project.run_batch(config, formats=["html"]).all_errors
    assert Path.cwd().name.encode() not in b"".join(filter(None, project.read_files().values()))
    assert not any(outcome.is_rebuilt for outcome in project.run_batch(formats=["html"]).outcomes)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("/home/a b/s.yaml:2: no /home/a b/d.csv here", "s.yaml:2: no d.csv here"),
        (r"C:\Users\A B\s.yaml or \\server\share\t.yaml", "s.yaml or t.yaml"),
        ('"../../home/a/d.csv" or ~/study/e.csv', '"d.csv" or e.csv'),
        ("data/d.csv: a * x / (b + x) / c in mg/l", "data/d.csv: a * x / (b + x) / c in mg/l"),
    ],
)
def test_remove_directories_keeps_file_names(message, expected):
    assert remove_directories(message) == expected


def test_stored_path_omits_home_directory(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "user"))
    config = tmp_path / "user/study/s.yaml"
    assert SourceTracker(tmp_path / "out").encode_path(config) == "~/study/s.yaml"
    assert SourceTracker(config.parent / "out").encode_path(config) == "../s.yaml"
