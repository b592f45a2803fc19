import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from reportgen.batch.options import RunOptions
from reportgen.batch.pools import TaskPool
from reportgen.batch.run import run_reports

ROOT = Path(__file__).parents[2]


class Project:
    """A working directory with data.csv, which has responses y and z, predictors x and w, and
    groups g.
    """

    def __init__(self):
        self.output_directory = Path("out")
        self.processes = []
        self.write_data()

    def write_file(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, "utf-8")

    def write_data(self, name="data.csv", groups="ab", seed=0):
        rng = np.random.default_rng(seed)
        rows = ["g,x,y,z,w"]
        for slope, group in enumerate(groups):
            for x in range(1, 21):
                y, z, w = rng.normal([slope * x, 0.1 * x, 0]).round(3)
                rows.append(f'"{group}",{x},{y},{z},{w}')
        self.write_file(name, "\n".join(rows) + "\n")

    def run_batch(self, content=None, configs=("s.yaml",), formats=("json",), **overrides):
        """Run in this process, so that monkeypatching applies. `content` replaces s.yaml."""
        if content is not None:
            self.write_file("s.yaml", content)
        options = RunOptions(list(map(Path, configs)), self.output_directory, formats, **overrides)
        return run_reports(options)

    def run_and_read_index(self, content=None, **overrides):
        """Run the batch and return the rows of summary.csv by report name."""
        self.run_batch(content, **{"formats": ("html",)} | overrides)
        with (self.output_directory / "summary.csv").open(encoding="utf-8-sig") as file:
            return {row["report"]: row for row in csv.DictReader(file)}

    def read_results(self, name):
        return json.loads((self.output_directory / name / "results.json").read_bytes())

    def list_report_directories(self):
        return sorted(path.name for path in self.output_directory.iterdir() if path.is_dir())

    def read_files(self, directory="out"):
        """Return the content of each path under `directory`, or False for a subdirectory."""
        paths = Path(directory).rglob("*")
        return {path.relative_to(directory): path.is_file() and path.read_bytes() for path in paths}

    def start_process(self, *arguments, module="reportgen"):
        process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
        )
        self.processes.append(process)
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition was not met within 120 s"
            time.sleep(0.01)
        return value


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(RunOptions, "create_pool", lambda *_: TaskPool())
    yield (project := Project())
    for process in project.processes:
        with process:
            process.kill()
