"""An internal error keeps its traceback, which is printed only with `debug` and never stored."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from reportgen.batch.console import ConsoleListener
from reportgen.batch.internal_error import InternalError
from reportgen.batch.options import RunOptions
from reportgen.batch.pools import ProcessPool, TaskPool
from reportgen.batch.run import run_reports

CONFIG = "data: data.csv\nresponse: y\npredictor: x\nby: g\nwhere: {g: a}"


def raise_injected_error(*_):
    raise ZeroDivisionError("injected")


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize(
    "target",
    [
        "reportgen.batch.run.run_report_task",
        "reportgen.batch.run.find_groups",
        "reportgen.batch.index._render_index",
        "reportgen.batch.combine._combine_docx",
    ],
)
def test_traceback_is_printed_only_with_debug(project, monkeypatch, capsys, target, debug):
    monkeypatch.setattr(target, raise_injected_error)
    project.write_file("s.yaml", CONFIG)
    options = RunOptions(
        [Path("s.yaml")], project.output_directory, ["html"], ["docx"], debug=debug
    )
    run_reports(options, ConsoleListener(strict=False))
    stderr = capsys.readouterr().err
    assert "ZeroDivisionError('injected')). Rerun with --debug" in stderr
    assert stderr.count("Traceback") == stderr.count("in raise_injected_error") == int(debug)
    stored_contents = [content for content in project.read_files().values() if content]
    assert stored_contents
    assert not any(b"raise_injected_error" in content for content in stored_contents)


def assert_pool_keeps_traceback(pool):
    with closing(pool), pytest.raises(InternalError, match="--debug") as raised:
        pool.call(json.loads, "{")
    assert "in raw_decode" in raised.value.traceback_text
    assert "raw_decode" not in str(raised.value)


def test_local_pools_keep_traceback():
    assert_pool_keeps_traceback(TaskPool())
    assert_pool_keeps_traceback(ProcessPool(1, 60))
