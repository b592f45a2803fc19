"""Runs in subprocesses, with real signals."""

import json
import os
import signal
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from reportgen.batch.cluster import DaskPool
from reportgen.batch.internal_error import InternalError
from reportgen.batch.pools import ProcessPool
from reportgen.errors import ReportError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")

BASE_CONFIG = "data: data.csv\nresponse: y\npredictor: x\n"
HANGING_TEMPLATE = """{% extends model_template %}{% block results %}
{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}{% endblock %}"""
RUN_ARGUMENTS = ("run", "s.yaml", "--format", "html", "--jobs", "2", "--out")


@pytest.fixture
def batch_project(project):
    project.write_data(groups="abcdefghij")
    project.write_file("s.yaml", BASE_CONFIG + "by: g")
    return project


def build_reference_files(project):
    project.output_directory = Path("reference")
    assert not project.run_batch(formats=["html"]).all_errors
    return project.read_files("reference")


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_killed_run_resumes_with_identical_files(batch_project):
    process = batch_project.start_process(*RUN_ARGUMENTS, "out")
    assert process.stdout.readline().startswith("Wrote")
    workers = psutil.Process(process.pid).children()
    process.kill()
    batch_project.wait_until(lambda: all(map(has_exited, workers)))
    assert not Path("out/index.html").exists()
    output = batch_project.start_process(*RUN_ARGUMENTS, "out").communicate()[0]
    assert " written, " in output
    assert " up to date" in output
    assert batch_project.read_files() == build_reference_files(batch_project)


@pytest.mark.parametrize("step", [2, 12, "after the last"])
def test_rerun_recovers_from_kill_during_publish(project, step):
    """Kill the process at file move number `step`, which an external signal would rarely hit."""
    project.run_batch(BASE_CONFIG, formats=["html"])
    project.write_data(seed=1)
    project.write_file(
        "killed.py",
        "import itertools, os, pathlib, shutil\n"
        "from reportgen.cli import main\n"
        "steps, move = itertools.count(), pathlib.Path.replace\n"
        "die = lambda *_, **__: os.kill(os.getpid(), 9)\n"
        f"pathlib.Path.replace = lambda *a: die() if next(steps) == {step!r} else move(*a)\n"
        "shutil.rmtree = die\n"
        "main()\n",
    )
    assert project.start_process(*RUN_ARGUMENTS, "out", module="killed").wait() == -signal.SIGKILL
    assert not project.run_batch(formats=["html"]).all_errors
    assert project.read_files() == build_reference_files(project)


def test_sigint_stops_hung_batch_and_keeps_finished_reports(project):
    project.write_file("custom/custom.j2", HANGING_TEMPLATE)
    project.write_file(
        "s.yaml", BASE_CONFIG + "reports: [{name: hung, templates: custom}, {name: valid}]"
    )
    process = project.start_process(*RUN_ARGUMENTS, "out")
    process.stdout.readline()
    workers = psutil.Process(process.pid).children()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[0].startswith("Stopped.")
    assert (process.returncode, project.list_report_directories()) == (130, ["valid"])
    assert all(map(has_exited, workers))
    assert (
        not project.run_batch(BASE_CONFIG + "reports: [{name: valid}]", formats=["html"])
        .outcomes[0]
        .is_rebuilt
    )


def test_killed_worker_fails_only_its_report(project):
    project.write_file("custom/custom.j2", HANGING_TEMPLATE)
    entries = "[{name: a}, {name: hung, templates: custom}, {name: b}]"
    project.write_file("s.yaml", f"{BASE_CONFIG}reports: {entries}")
    process = project.start_process(
        "run", "s.yaml", "--format", "html", "--jobs", "1", "--out", "out"
    )
    process.stdout.readline()
    (worker,) = psutil.Process(process.pid).children()
    cpu_time = worker.cpu_times().user
    project.wait_until(lambda: worker.cpu_times().user > cpu_time + 0.05)
    worker.kill()
    assert "hung: the worker process was ended by a signal" in process.communicate()[0]
    assert (process.returncode, project.list_report_directories()) == (1, ["a", "b"])
    assert "the worker process was ended" in Path("out/index.html").read_text("utf-8")


def test_pool_survives_timeouts_crashes_and_stdout_output():
    with closing(ProcessPool(1, timeout=60)) as pool:
        assert pool.call(print, "not an answer") is None
        os.kill(first_pid := pool.call(os.getpid), signal.SIGKILL)
        os.waitid(os.P_PID, first_pid, os.WEXITED | os.WNOWAIT)
        assert pool.call(os.getpid) != first_pid
        with pytest.raises(ReportError, match="with status 3"):
            pool.call(os._exit, 3)
        with pytest.raises(ReportError, match="reportgen itself failed"):
            pool.call(int, "x")
    with (
        closing(ProcessPool(1, timeout=0.5)) as pool,
        pytest.raises(ReportError, match=r"over 0\.5 s"),
    ):
        pool.call(time.sleep, 600)


def test_watch_rebuilds_on_changes_and_recovers_from_errors(project):
    project.write_file("s.yaml", BASE_CONFIG + "formats: [html, md]")
    process = project.start_process("run", "s.yaml", "--watch", "--out", "out")
    assert "Watching" in process.stdout.readline()
    assert "Wrote" in process.stdout.readline()
    project.write_file("s.yaml", BASE_CONFIG + "titel: Draft")
    assert any("s.yaml:4" in line for line in process.stdout)
    project.write_data("new.csv")
    project.write_file(
        "s.yaml", BASE_CONFIG.replace("data.csv", "new.csv") + "title: Draft\nformats: [html, md]"
    )
    assert "Wrote" in process.stdout.readline()
    assert "Draft" in Path("out/s/report.html").read_text("utf-8")
    project.write_data("new.csv", groups="abc")
    assert any("rows used: was 40, now 60" in line for line in process.stdout)
    project.wait_until(Path("out/s/report.md").exists)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[0]
    assert process.returncode == 0


def test_cluster_survives_killed_worker_and_keeps_tracebacks(batch_project, monkeypatch, tmp_path):
    # The cluster starts in a directory with none of the project's files.
    (cluster_directory := tmp_path / "cluster").mkdir()
    monkeypatch.chdir(cluster_directory)
    loopback_options = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    )
    scheduler = batch_project.start_process(
        "scheduler", "--port", "0", *loopback_options, module="dask"
    )
    address = next(line for line in scheduler.stdout if "Scheduler at" in line).split()[-1]
    assert address.startswith("tcp://127.0.0.1:")
    options = (
        address,
        "--no-nanny",
        "--nthreads",
        "1",
        "--local-directory",
        ".",
        *loopback_options,
    )
    workers = [batch_project.start_process("worker", *options, module="dask") for _ in range(2)]
    for worker in workers:
        assert any("Registered to" in line for line in worker.stdout)
    monkeypatch.chdir(tmp_path)

    process = batch_project.start_process(*RUN_ARGUMENTS, "out", "--scheduler", address)
    assert process.stdout.readline().startswith("Wrote")
    assert psutil.Process(process.pid).children() == []
    next(worker for worker in workers if psutil.Process(worker.pid).children()).kill()
    assert "Reports: 10 written" in process.communicate(timeout=120)[0]
    assert batch_project.read_files() == build_reference_files(batch_project)

    with closing(DaskPool(address, 60)) as pool, pytest.raises(InternalError) as raised:
        pool.call(json.loads, "{")
    assert "in raw_decode" in raised.value.traceback_text


def test_killed_scheduler_fails_reports_without_traceback(batch_project):
    options = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = batch_project.start_process("scheduler", "--port", "0", *options, module="dask")
    address = next(line for line in scheduler.stdout if "Scheduler at" in line).split()[-1]
    assert address.startswith("tcp://127.0.0.1:")
    worker_options = ("--no-nanny", "--nthreads", "1", "--local-directory", ".", *options)
    batch_project.start_process("worker", address, *worker_options, module="dask")
    process = batch_project.start_process(*RUN_ARGUMENTS, "out", "--scheduler", address)
    assert process.stdout.readline().startswith("Wrote")
    scheduler.kill()
    output = process.communicate(timeout=120)[0]
    assert "Traceback" not in output
    assert "distributed." not in output
    assert "did not return the report" in output
    assert process.returncode == 1
    assert Path("out/index.html").exists()
