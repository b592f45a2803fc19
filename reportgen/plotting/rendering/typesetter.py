"""Compiles in-memory Typst sources to PDF."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import typst

from reportgen.errors import ReportError
from reportgen.plotting.rendering import fonts


def compile_typst(
    source: str, files: Mapping[str, bytes], use_system_fonts: bool, **options: Any
) -> bytes:
    """Return the PDF of `source`, which can read `files`. `options` go to `Compiler.compile`."""
    project: Any = {"main.typ": source.encode(), **files}
    try:
        pdf = _get_compiler(use_system_fonts).compile(project, **options)
    except typst.TypstError as error:
        raise ReportError(f"Typst could not set the PDF: {error.message}") from None
    assert isinstance(pdf, bytes)
    return pdf


def convert_svg_to_pdf(svg: bytes, use_system_fonts: bool) -> bytes:
    """Return `svg` as a vector PDF with TrueType text.

    matplotlib's PDF backend takes 30 times as long to embed its fonts.
    """
    source = (
        "#set document(date: none)\n#set page(width: auto, height: auto, margin: 0pt)\n"
        '#image("figure.svg")'
    )
    # pdflatex warns about an included PDF with a version above 1.5.
    return compile_typst(
        source, {"figure.svg": svg}, use_system_fonts, pdf_standards="1.5", pdf_tags=False
    )


@cache
def _get_compiler(use_system_fonts: bool) -> typst.Compiler:
    font_set = typst.Fonts(
        use_system_fonts, include_embedded_fonts=False, font_paths=[fonts.FONT_DIRECTORY]
    )
    return typst.Compiler(font_paths=font_set)
