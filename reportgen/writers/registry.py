"""The writer of each document format. results.json has no document, and is not listed."""

from collections.abc import Callable, Mapping

lazy from reportgen.writers.docx import write_docx
lazy from reportgen.writers.html import write_html
lazy from reportgen.writers.md import write_markdown
lazy from reportgen.writers.pdf import write_pdf
lazy from reportgen.writers.render_context import RenderContext, WriterOutput
lazy from reportgen.writers.tex import write_latex
lazy from reportgen.writers.typ import write_typst

type Writer = Callable[[RenderContext], WriterOutput]

# Each lambda defers its lazy import, so that a format loads only its own libraries.
WRITERS: Mapping[str, Writer] = frozendict(
    html=lambda context: write_html(context),
    pdf=lambda context: write_pdf(context),
    docx=lambda context: write_docx(context),
    tex=lambda context: write_latex(context),
    md=lambda context: write_markdown(context),
    typ=lambda context: write_typst(context),
)
