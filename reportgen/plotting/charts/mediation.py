"""The path diagram of a mediation model."""

from itertools import batched

from reportgen.analysis import Analysis
from reportgen.data.factors import Factor, Variable
from reportgen.models.mediation import MediationFit, MediatorPaths
from reportgen.numbers import format_estimate
from reportgen.plotting.charts.chart import Arrow, Axis, Chart, Node, Panel, PathDiagram
from reportgen.stats.inference import Estimate
from reportgen.stats.reference_contrasts import get_coefficient_step
from reportgen.words import to_sentence_case


def build_path_chart(analysis: Analysis[MediationFit]) -> Chart:
    """Return a panel for each pair of mediators, since the arrows of more would overlap."""
    pairs = batched(analysis.fit.paths, 2, strict=False)
    return Chart(tuple(_build_panel(analysis, paths) for paths in pairs))


def _build_panel(analysis: Analysis[MediationFit], paths: tuple[MediatorPaths, ...]) -> Panel:
    """Return the diagram of one or two `paths`, per the predictor's step as in the text."""
    fit = analysis.fit
    step, is_parallel = get_coefficient_step(fit.predictor), len(paths) > 1
    source = _build_node(0, 0.5 * is_parallel, fit.predictor)
    target = _build_node(1, 0.5 * is_parallel, fit.sample.response)

    def build_arrow(start: Node, end: Node, symbol: str, value: Estimate) -> Arrow:
        text = f"{symbol} = {format_estimate(value.estimate, value.precision)}"
        return Arrow(start, end, text, is_dashed=not value.excludes_zero(analysis.config.alpha))

    arrows = [build_arrow(source, target, "c′", fit.direct.scale_by(step))]
    for path, height in zip(paths, (1, 0), strict=False):
        node = _build_node(0.5, height, path.mediator)
        arrows.append(build_arrow(source, node, "a", path.a.scale_by(step)))
        arrows.append(build_arrow(node, target, "b", path.b))
    return Panel(Axis(""), Axis(""), (PathDiagram(tuple(arrows)),))


def _build_node(x: float, y: float, variable: Variable) -> Node:
    text = to_sentence_case(variable.label)
    if isinstance(variable, Factor):
        text += f" ({variable.levels[1]} vs. {variable.levels[0]})"
    elif variable.is_transformed:
        text += f" ({variable.transform.name})"
    return Node(x, y, text)
