"""The figures of the index: forest plots of comparable estimates, and each group's fitted line."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.batch.summary import Estimand, FittedLine, Quantity, ReportMetadata, ReportStatistics
from reportgen.plotting.charts.chart import (
    Axis,
    Chart,
    Intervals,
    Layer,
    Line,
    Panel,
    Points,
    ReferenceLine,
)
from reportgen.words import to_sentence_case

MAX_FIGURES = 12
MAX_LABELLED_ROWS = 60
MAX_LABELLED_LINES = 14


@dataclass(frozen=True)
class PlottedReport:
    name: str
    metadata: ReportMetadata
    statistics: ReportStatistics


@dataclass(frozen=True)
class ForestPlot:
    estimand: Estimand
    confidence: float
    rows: list[tuple[PlottedReport, Quantity]]

    @property
    def has_labels(self) -> bool:
        return len(self.rows) <= MAX_LABELLED_ROWS

    @property
    def violation_flags(self) -> list[bool]:
        return ["violated" in report.statistics.verdicts.values() for report, _ in self.rows]

    def build_chart(self, estimate_label: str, rank_label: str) -> Chart:
        """Build the chart. The template supplies `estimate_label` and `rank_label` for the axes."""
        values = np.array(
            [(quantity.estimate, quantity.low, quantity.high) for _, quantity in self.rows],
            dtype=float,
        )
        estimates, low, high = values.T
        positions = np.argsort(np.argsort(estimates, kind="stable")) * 1.0
        is_violated = np.array(self.violation_flags)
        null_value = self.estimand.null_value
        layers: list[Layer] = [] if null_value is None else [ReferenceLine(x=null_value)]
        if self.has_labels:
            labels = _choose_labels([report for report, _ in self.rows])
            groupings = {report.metadata.grouping for report, _ in self.rows}
            is_labelled_by_group = labels == [report.metadata.group for report, _ in self.rows]
            title = (
                to_sentence_case(groupings.pop())
                if is_labelled_by_group and len(groupings) == 1
                else ""
            )
            y_axis = Axis(title, categories=tuple(labels[index] for index in np.argsort(positions)))
            for series, rows in enumerate((~is_violated, is_violated)):
                intervals = estimates[rows], low[rows], high[rows]
                layers.append(
                    Intervals(positions[rows], *intervals, is_horizontal=True, series=series)
                )
        else:
            y_axis = Axis(rank_label, has_integer_ticks=True)
            positions = positions + 1
            # NaN separates the intervals, so that one line draws them all.
            gaps = np.full(len(positions), np.nan)
            x_values, y_values = (
                np.c_[low, high, gaps].ravel(),
                np.c_[positions, positions, gaps].ravel(),
            )
            layers.append(Line(x_values, y_values, "guide"))
            layers += [
                Points(estimates[mask], positions[mask], series)
                for series, mask in enumerate((~is_violated, is_violated))
            ]
        return Chart((Panel(Axis(estimate_label), y_axis, tuple(layers)),))


@dataclass(frozen=True)
class LinePlot:
    rows: list[tuple[PlottedReport, FittedLine]]

    @property
    def has_labels(self) -> bool:
        return len(self.rows) <= MAX_LABELLED_LINES

    @property
    def metadata(self) -> ReportMetadata:
        return self.rows[0][0].metadata

    @property
    def nonlinearity_flags(self) -> list[bool]:
        return [
            report.statistics.verdicts.get("linearity") == "violated" for report, _ in self.rows
        ]

    def build_chart(self) -> Chart:
        x, y = (Axis(label, log) for label, log in self.rows[0][1].axes)
        if self.has_labels:
            layers = tuple(
                Line(
                    np.array(fitted_line.x),
                    np.array(fitted_line.y),
                    series=series,
                    legend=report.metadata.group or report.metadata.data,
                )
                for series, (report, fitted_line) in enumerate(self.rows)
            )
        else:
            x_values, y_values = np.hstack(
                [
                    ((*fitted_line.x, np.nan), (*fitted_line.y, np.nan))
                    for _, fitted_line in self.rows
                ]
            )
            layers = (Line(x_values, y_values, "guide"),)
        return Chart((Panel(x, y, layers),))


def build_forest_plots(reports: Sequence[PlottedReport]) -> list[ForestPlot]:
    """Group `reports` by estimand in the data's units, then the remainder by standardised slope."""
    unstandardised = _group_comparable_estimates(
        [(report, report.statistics.headline, report.statistics.estimand) for report in reports]
    )
    plotted_names = {report.name for forest in unstandardised for report, _ in forest.rows}
    remaining = (report for report in reports if report.name not in plotted_names)
    return unstandardised + _group_comparable_estimates(
        [
            (report, *report.statistics.standardised)
            for report in remaining
            if report.statistics.standardised
        ]
    )


def _group_comparable_estimates(
    estimates: list[tuple[PlottedReport, Quantity, Estimand]],
) -> list[ForestPlot]:
    groups: dict[Estimand, list[tuple[PlottedReport, Quantity]]] = defaultdict(list)
    for report, quantity, estimand in estimates:
        if quantity.estimate is not None:
            groups[estimand.get_comparison_key()].append((report, quantity))
    return [
        ForestPlot(estimand, rows[0][0].statistics.confidence, rows)
        for estimand, rows in groups.items()
        if rows[1:]
    ]


def build_line_plots(reports: Sequence[PlottedReport]) -> list[LinePlot]:
    """Return one plot for each series of two or more `reports` whose lines share their axes."""
    groups: dict[object, list[tuple[PlottedReport, FittedLine]]] = defaultdict(list)
    for report in reports:
        if fitted_line := report.statistics.fitted_line:
            groups[
                report.metadata.series_name,
                fitted_line.axes,
                fitted_line.origin,
                fitted_line.is_partial,
            ].append((report, fitted_line))
    return [LinePlot(rows) for rows in groups.values() if rows[1:]]


def _choose_labels(reports: list[PlottedReport]) -> list[str]:
    """Return the shortest kind of label that is unique across `reports`."""
    options = (
        (report.metadata.group, report.metadata.response, report.metadata.label)
        for report in reports
    )
    for texts in zip(*options, strict=True):
        labels = [text or report.name for text, report in zip(texts, reports, strict=True)]
        if len(set(labels)) == len(labels):
            return labels
    return [report.name for report in reports]
