"""The stress tests' property: no input crashes, and most inputs give a valid report.

Seeds are consecutive integers, so the share of reports is the same in every run. Each
`min_share` is set below the measured share.
`pytest tests/stress --hypothesis-profile long` runs many more seeds.
"""

import html
import json

from hypothesis import settings

import reportgen
from reportgen import ReportError
from tests.proofreading import check_report_text

SEED_COUNT = settings().max_examples


def assert_valid_report(report, frame, config):
    """Assert that the results of `report` are strict JSON and its text passes proofreading."""
    json.dumps(report.results, allow_nan=False)
    check_report_text(html.unescape(report._repr_html_()))


def assert_most_inputs_give_reports(inputs, min_share, check_report=assert_valid_report):
    """Analyse each (seed, frame, config) of `inputs`; at least `min_share` must give a report.

    `check_report(report, frame, config)` runs on each report. Every other input must raise a
    `ReportError` whose message is a complete sentence.
    """
    report_count, error_messages = 0, []
    for seed, frame, config in inputs:
        try:
            try:
                report = reportgen.analyse(frame, **config)
            except ReportError as error:
                error_messages.append(str(error))
                assert error_messages[-1].endswith((".", "?")), error_messages[-1]
            else:
                check_report(report, frame, config)
                report_count += 1
        except Exception as failure:
            failure.add_note(f"seed={seed}, config={config}")
            raise
    input_count = report_count + len(error_messages)
    assert report_count / input_count >= min_share, (
        f"{report_count} of {input_count} inputs gave a report, below min_share={min_share}. "
        f"Errors: {error_messages}"
    )
