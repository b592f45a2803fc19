"""The legend above a figure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.plotting.charts.chart import (
    Band,
    Chart,
    Intervals,
    Layer,
    Line,
    Points,
    get_legend_text,
)
from reportgen.plotting.rendering import fonts
from reportgen.plotting.rendering.canvas import TICK_FONT_SIZE, Canvas
from reportgen.plotting.rendering.fonts import wrap_text
from reportgen.plotting.rendering.layers import draw_band

HANDLE_WIDTH = 18.0
ROW_HEIGHT = 13.0


@dataclass(frozen=True)
class Legend:
    chart: Chart
    width: float

    @property
    def height(self) -> float:
        return ROW_HEIGHT * len(self._rows)

    @cached_property
    def _rows(self) -> list[list[tuple[str, list[Layer]]]]:
        """The entries by row. Layers with one label share an entry, from the first such panel."""
        entries: dict[str, list[Layer]] = {}
        for panel in self.chart.panels:
            panel_entries: dict[str, list[Layer]] = {}
            for layer in panel.layers:
                if text := get_legend_text(layer):
                    panel_entries.setdefault(text, []).append(layer)
            entries |= {
                text: layers for text, layers in panel_entries.items() if text not in entries
            }
        rows: list[list[tuple[str, list[Layer]]]] = []
        remaining_width = 0.0
        for full_text, layers in sorted(
            entries.items(), key=lambda entry: isinstance(entry[1][-1], Band)
        ):
            text = wrap_text(full_text, self.width - HANDLE_WIDTH - 14, TICK_FONT_SIZE, 1)[0]
            if _measure_entry(text) > remaining_width:
                rows.append([])
                remaining_width = self.width
            rows[-1].append((text, layers))
            remaining_width -= _measure_entry(text)
        return rows

    def draw(self, canvas: Canvas, top: float) -> None:
        for index, row in enumerate(self._rows):
            x = (self.width - sum(_measure_entry(text) for text, _ in row) + 10) / 2
            for text, layers in row:
                _draw_entry(canvas, x, top - 7 - ROW_HEIGHT * index, text, layers)
                x += _measure_entry(text)


def _measure_entry(text: str) -> float:
    return HANDLE_WIDTH + 4 + fonts.measure_text(text, TICK_FONT_SIZE) + 10


def _draw_entry(canvas: Canvas, x: float, y: float, text: str, layers: list[Layer]) -> None:
    handle_x = np.array([x, x + HANDLE_WIDTH])
    handle_y = np.full(2, y)
    for layer in layers:
        match layer:
            case Points():
                canvas.draw_points([x + HANDLE_WIDTH / 2], [y], layer.series, layer.is_marked)
            case Intervals():
                canvas.draw_estimates([x + HANDLE_WIDTH / 2], [y], layer.series)
            case Line():
                canvas.draw_line(handle_x, handle_y, layer.stroke, layer.series)
            case Band():
                draw_band(canvas, layer, handle_x, handle_y - 3.5, handle_y + 3.5)
    canvas.draw_text(x + HANDLE_WIDTH + 4, y - 2.7, text, TICK_FONT_SIZE, "left")
