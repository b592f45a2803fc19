"""The data model of a chart: panels, axes and layers. It does not depend on matplotlib."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.arrays import FloatArray
from reportgen.data.factors import Factor, Variable
from reportgen.models.base import ModelFit
from reportgen.words import to_sentence_case

# Captions also use these limits. More than MAX_SCATTER_POINTS are drawn as a density image.
MAX_SCATTER_POINTS = 1_500
MAX_MARKED_POINTS = 100
MAX_PLOTTED_COEFFICIENTS = 30
MIN_SMOOTHER_POINTS = 8

StrokeName = Literal["fit", "other", "guide", "limit", "faint", "whisker", "median"]


class UnavailableChartError(Exception):
    """The analysis lacks the data that the chart requires."""


@dataclass(frozen=True)
class Axis:
    label: str
    is_log: bool = False
    has_integer_ticks: bool = False
    """Whether ticks are restricted to integers."""
    categories: tuple[str, ...] = ()
    """Tick labels for the positions 0, 1, 2 and so on."""
    lower_limit: float | None = None
    """A fixed lower limit, which replaces the margin below the data."""
    included_values: tuple[float, ...] = ()
    """Values to cover besides the panel's data, by which several panels share a scale."""

    @classmethod
    def from_variable(cls, variable: Variable) -> Axis:
        label = to_sentence_case(variable.label)
        label = f"{label} ({variable.unit})" if variable.unit else label
        if isinstance(variable, Factor):
            return cls(label, categories=variable.levels)
        return cls(label, is_log=variable.transform.log_of_base is not None)

    @classmethod
    def from_response(cls, fit: ModelFit) -> Axis:
        """Return the response axis of `fit`. It is linear under a link, since zeros are valid."""
        axis = cls.from_variable(fit.modelled_response)
        return replace(axis, is_log=False) if fit.link else axis


@dataclass(frozen=True, eq=False)
class Points:
    x: FloatArray
    y: FloatArray
    series: int | None = None
    """The series index, which selects the colour and the marker."""
    is_marked: bool = False
    legend: str | None = None
    is_faint: bool = False
    """Whether the points are drawn faintly, as a background to intervals."""


@dataclass(frozen=True, eq=False)
class Line:
    x: FloatArray
    y: FloatArray
    stroke: StrokeName = "fit"
    series: int | None = None
    legend: str | None = None
    sets_limits: bool = True
    """Whether the line counts towards the axis limits."""


@dataclass(frozen=True, eq=False)
class Band:
    x: FloatArray
    low: FloatArray
    high: FloatArray
    is_prediction: bool = False
    """Whether this is a prediction band, not a confidence band."""
    series: int | None = None
    legend: str | None = None


@dataclass(frozen=True, eq=False)
class Intervals:
    """Estimates with error bars at `positions`, vertical unless `is_horizontal`."""

    positions: FloatArray
    estimates: FloatArray
    low: FloatArray
    high: FloatArray
    is_horizontal: bool = False
    series: int | None = None
    legend: str | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    edges: FloatArray
    heights: FloatArray


@dataclass(frozen=True)
class ReferenceLine:
    """A line across the whole panel, at one value of x or of y."""

    x: float | None = None
    y: float | None = None
    stroke: StrokeName = "guide"


@dataclass(frozen=True, eq=False)
class PointLabels:
    """Text labels beside points, positioned so that none overlaps."""

    x: FloatArray
    y: FloatArray
    texts: tuple[str, ...]


@dataclass(frozen=True)
class PanelText:
    """Text at the centre of the panel."""

    text: str


@dataclass(frozen=True, eq=False)
class Trajectories:
    """Each subject's points, joined by a faint line. A missing value (NaN) breaks the line."""

    x: FloatArray
    """One position for each occasion."""
    y: FloatArray
    """One row for each subject, and one column for each occasion."""
    series: int | None = None


@dataclass(frozen=True)
class Node:
    """A box of a path diagram. `x` and `y` are its centre, as fractions of the panel."""

    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Arrow:
    source: Node
    target: Node
    text: str = ""
    is_dashed: bool = False


@dataclass(frozen=True)
class PathDiagram:
    """Boxes joined by labelled arrows. A panel that holds one is drawn without axes."""

    arrows: tuple[Arrow, ...]

    @property
    def nodes(self) -> list[Node]:
        return [*dict.fromkeys(n for arrow in self.arrows for n in (arrow.source, arrow.target))]


Layer = (
    Points
    | Line
    | Band
    | Intervals
    | Bars
    | ReferenceLine
    | PointLabels
    | PanelText
    | Trajectories
    | PathDiagram
)


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    title: str = ""
    category_letters: tuple[str, ...] = ()
    """Text above the panel for each category of `x`."""


@dataclass(frozen=True)
class Chart:
    panels: tuple[Panel, ...]
    column_count: int = 1
    is_matrix: bool = False
    """Whether columns share an x axis and rows a y axis, drawn only along the outer edge."""

    @property
    def texts(self) -> list[str]:
        texts = []
        for panel in self.panels:
            texts += [panel.title, panel.x.label, panel.y.label]
            texts += [*panel.x.categories, *panel.y.categories]
            for layer in panel.layers:
                texts += _list_layer_texts(layer)
        return texts


def _list_layer_texts(layer: Layer) -> list[str]:
    if isinstance(layer, PathDiagram):
        return [node.text for node in layer.nodes] + [arrow.text for arrow in layer.arrows]
    return [*layer.texts] if isinstance(layer, PointLabels) else [get_legend_text(layer) or ""]


def get_legend_text(layer: Layer) -> str | None:
    return layer.legend if isinstance(layer, Points | Line | Band | Intervals) else None
