"""End-to-end tests of `reportgen run --debug`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Python imports sitecustomize at start-up, so this also injects the error into worker processes.
SITECUSTOMIZE = """
import os
import numpy

def raise_injected_error(*args, **kwargs):
    raise ZeroDivisionError(f"injected in process {os.getpid()}.")

numpy.linalg.qr = raise_injected_error
"""


@pytest.fixture
def run_with_injected_error(tmp_path):
    """Return a function that runs the command and returns its process id and stderr."""
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE)
    rows = (f"{x},{x + x * 7 % 5},{'ab'[x % 2]}\n" for x in range(30))
    (tmp_path / "data.csv").write_text("x,y,g\n" + "".join(rows))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}

    def run_command(config_text, *flags):
        (tmp_path / "s.yaml").write_text(f"data: data.csv\nresponse: y\n{config_text}")
        command = [sys.executable, "-m", "reportgen", "run", "s.yaml", "--format", "json", *flags]
        with subprocess.Popen(
            command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
        ) as process:
            _, stderr = process.communicate()
        assert process.returncode == 1
        return process.pid, stderr

    return run_command


def test_internal_error_without_debug_suggests_flag(run_with_injected_error):
    _, stderr = run_with_injected_error("predictor: x")
    [line] = stderr.splitlines()
    assert "ZeroDivisionError" in line
    assert "Rerun with --debug" in line


def test_debug_prints_traceback_of_single_run(run_with_injected_error):
    _, stderr = run_with_injected_error("predictor: x", "--debug")
    assert "Traceback" in stderr
    assert "in raise_injected_error" in stderr


def test_debug_prints_traceback_from_worker(run_with_injected_error):
    parent_pid, stderr = run_with_injected_error("predictor: x\nby: g", "--debug", "--jobs", "2")
    assert "in raise_injected_error" in stderr
    assert f"injected in process {parent_pid}." not in stderr


def test_debug_prints_no_traceback_for_user_error(run_with_injected_error):
    _, stderr = run_with_injected_error("predictor: absent", "--debug")
    assert 'no column "absent"' in stderr
    assert "Traceback" not in stderr
