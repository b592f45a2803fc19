"""Config keys that affect a report's presentation and none of its numbers."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.config.section import ConfigSection, NonEmptyStr, OneOrMore

Format = Literal["html", "pdf", "docx", "tex", "md", "typ", "json"]


class Figures(ConfigSection):
    formats: OneOrMore[Literal["pdf", "svg", "png", "tiff"]] = ()
    """Files to write for each figure, besides those that the report itself uses."""
    width: Annotated[float, Field(ge=40, le=300)] | None = None
    """In millimetres. By default 127 for one panel and 162 for several."""
    dpi: Annotated[int, Field(ge=72, le=1200)] = 300
    """The resolution of PNG and TIFF files, and of the figures in Word."""
    greyscale: bool = False
    """Draw without colour."""


class Presentation(ConfigSection):
    name: NonEmptyStr | None = None
    """The report's folder. By default, the config's file name."""
    title: NonEmptyStr | None = None
    """The report's title. By default it names the variables."""
    subtitle: NonEmptyStr | None = None
    """Follows the title, in brackets. A batch adds the group or file to it."""
    author: NonEmptyStr | None = None
    """Shown under the title."""
    style: Literal["apa", "biology"] = "apa"
    """How statistics are written."""
    formats: OneOrMore[Format] = ("html", "pdf")
    """What to write. `--format` overrides it."""
    paper: Literal["A4", "Letter"] = "A4"
    """The page size."""
    pdf_engine: Literal["weasyprint", "typst"] = "weasyprint"
    """What sets the PDF. Typst is faster, and is used anyway where WeasyPrint cannot load."""
    figures: Figures = Field(default_factory=Figures)
    """The figures' files, size and colour."""
    templates: NonEmptyStr | None = None
    """A folder of your own templates, such as `reportgen templates` writes."""
