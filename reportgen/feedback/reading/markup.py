"""Readers of Markdown, notebooks, LaTeX and HTML. Nothing in them is run or fetched."""

import json
import re
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser

lazy from markdown_it import MarkdownIt
lazy from pylatexenc import latex2text

from reportgen.config.files import decode_text
from reportgen.feedback.reading.limits import MAX_CHARACTERS, validate_size
from reportgen.feedback.reading.structure import PICTURE, BlockKind, Chunk

_DATA_URL = re.compile(r"data:[\w/+.-]{1,40}(?:;[\w=-]{1,20})?[;,][\w+/=%,.-]{100,}+")
_FRONT_MATTER = re.compile(r"\A\s*---\n(?:\w[\w-]*:.*\n(?:[ \t].*\n|\n)*+)+---\n")
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\s*([^`]*)")
_HEADING = re.compile(r"#{1,6} *(\S.*)")
_MATH = re.compile(
    r"\$\$([^$]{1,400})\$\$|(?<!\w)\$(?!\s)([^$\n]{1,200})(?<!\s)\$(?!\w)|\\\((.{1,200}?)\\\)"
)
_SCRIPT = re.compile(r"<(su[bp])>([^<]{1,20})</\1>|(?<=\S)~([^\s~]{1,12})~")
_HTML_TABLE = re.compile(r"(<table\b(?:[^<]++|<(?!/?table))*+</table>)")
_IGNORED_TAG = re.compile(r"<!--[^>]{0,500}-->|</?(?:br|p|div|span|b|i|u|em|strong)\b[^<>]{0,200}>")
_VERBATIM = re.compile(r"\\(?:begin|end)\{(?:[vV]erbatim|lstlisting|minted|alltt)\}.*")


def _decode_source(content: bytes) -> str:
    return _DATA_URL.sub("", decode_text(content, "")[0])


def read_markdown(content: bytes) -> Iterator[Chunk]:
    return _split_markdown(_FRONT_MATTER.sub("", _decode_source(content)))


def _split_markdown(source: str) -> Iterator[Chunk]:
    """Split line by line, because output pasted without a fence is not valid Markdown."""
    validate_size(len(source), 2 * MAX_CHARACTERS)
    lines = source.split("\n")
    kind: BlockKind = "prose"
    start = 0
    for index, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        # knitr starts every line of output with ##, so a heading has no such neighbour.
        neighbours = [*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 2]]
        is_knitted = line.startswith("##") and any(n.split()[:1] == ["##"] for n in neighbours)
        heading = kind == "prose" and not is_knitted and _HEADING.fullmatch(line)
        if fence or heading:
            yield _convert_chunk(kind, "\n".join(lines[start:index]))
            start = index + 1
        if heading:
            yield _convert_chunk("heading", heading[1])
        elif fence and kind == "prose":
            kind = "output" if fence[1].strip() in ("", "text", "output") else "code"
        elif fence:
            kind = "prose"
    yield _convert_chunk(kind, "\n".join(lines[start:]))


def _convert_chunk(kind: BlockKind, text: str) -> Chunk:
    if kind in ("code", "output"):
        return Chunk(kind, text)
    text = _HTML_TABLE.sub(lambda match: "\n".join(c.text for c in _split_html(match[0])), text)
    text = re.sub(
        r"<img\b[^<>]{0,500}\bsrc=[\"'][^<>]{0,500}>", PICTURE, _IGNORED_TAG.sub("", text)
    )
    text = _MATH.sub(lambda match: _convert_latex(f"${match[match.lastindex or 0]}$"), text)
    text = _SCRIPT.sub(lambda m: f"{'^' if m[1] == 'sup' else '_'}{{{m[2] or m[3]}}}", text)
    text = text.replace(r"\times", "×").replace(r"\pm", "±")
    return Chunk(kind, "\n".join(map(_remove_inline_markup, text.split("\n"))))


def _remove_inline_markup(line: str) -> str:
    if not re.search(r"[*_`\\&\]]", line) or line.lstrip().startswith("##"):
        return line
    # Escape the subscript marker, which would otherwise open emphasis.
    tokens = _create_markdown_parser().parseInline(line.replace("_{", r"\_{"))[0].children or []
    return "".join(PICTURE if token.type == "image" else token.content for token in tokens)


@cache
def _create_markdown_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False})


def read_notebook(content: bytes) -> Iterator[Chunk]:
    """Read the cells of an nbformat 4 notebook, with the outputs that were saved in it."""
    for cell in json.loads(content)["cells"]:
        source = _DATA_URL.sub("", "".join(cell["source"]))
        if cell["cell_type"] != "code":
            yield from _split_markdown(source)
            continue
        yield Chunk("code", source)
        for output in cell.get("outputs", ()):
            bundle = output.get("data", {})
            text = "".join(output.get("text") or bundle.get("text/plain", ""))
            # An object without a text form, such as a statsmodels table, prints as <class ...>.
            if text.startswith("<") and "text/html" in bundle:
                text = "\n".join(chunk.text for chunk in _split_html("".join(bundle["text/html"])))
            yield Chunk("output", text)


def read_latex(content: bytes) -> Iterator[Chunk]:
    validate_size(len(source := _decode_source(content)), MAX_CHARACTERS)
    body = source.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
    for index, part in enumerate(_VERBATIM.split(body)):
        yield Chunk("output", part) if index % 2 else Chunk("prose", _convert_latex(part))


def _convert_latex(source: str) -> str:
    # A newline in the source is a space. Only the end of a table row breaks the line.
    source = re.sub(r"(?<!\\)%.*", "", source)
    source = source.replace(r"\begin{tabular", "\n\n\\begin{tabular")
    source = re.sub(r"(?<!\n)\n(?!\n)", " ", source).replace("&=", "=")
    source = re.sub(r"([_^])(\{(?:[^{}]|\{[^{}]{0,20}\}){1,30}\})", r"\1\\{\2\\}", source)
    return re.sub(r" {2,}", " ", str(_create_latex_converter().latex_to_text(source)))


@cache
def _create_latex_converter() -> latex2text.LatexNodes2Text:
    # Commands that the library does not know are dropped, and their arguments kept.
    macros = {"textsuperscript": "^", "textsubscript": "_", "textless": "<", "textgreater": ">"}
    macros |= {"lt": "<", "gt": ">", "colon": ": ", "maketitle": "", "today": "", "item": "\n• "}
    macros |= {"ln": "ln ", "log": "log ", "percent": "%", "quad": " ", "qquad": " "}
    macros |= dict.fromkeys(("toprule", "midrule", "bottomrule", "hline", "caption"), "\n")
    specs = [latex2text.MacroTextSpec(name, text) for name, text in macros.items()]
    specs += [
        latex2text.MacroTextSpec(name, discard=False) for name in ("texttt", "textsf", "mbox")
    ]
    specs += [
        latex2text.MacroTextSpec(f"{'sub' * depth}section", "\n\n%(3)s\n\n") for depth in range(3)
    ]
    context = latex2text.get_default_latex_context_db()
    cells = [latex2text.SpecialsTextSpec("&", "\t")]
    context.add_context_category("reportgen", macros=specs, specials=cells, prepend=True)
    return latex2text.LatexNodes2Text(context, strict_latex_spaces="based-on-source")


def read_html(content: bytes) -> list[Chunk]:
    return _split_html(_decode_source(content))


def _split_html(source: str) -> list[Chunk]:
    parser = _HtmlTextParser()
    parser.feed(source)
    parser.close()
    parser.start_chunk("prose")
    return parser.chunks


class _HtmlTextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.chunks: list[Chunk] = []
        self._kind: BlockKind = "prose"
        self._parts: list[str] = []
        self._open_tags: set[str] = set()

    def start_chunk(self, kind: BlockKind) -> None:
        text = "".join(self._parts)
        if self._kind == "prose":  # MathJax and KaTeX render in the browser.
            text = _MATH.sub(lambda match: _convert_latex(f"${match[match.lastindex or 0]}$"), text)
        self.chunks.append(Chunk(self._kind, text))
        self._kind, self._parts = kind, []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_tags.add(tag)
        if tag == "pre":  # knitr and Quarto give a class to source code, and none to output.
            self.start_chunk("code" if dict(attrs).get("class") else "output")
        elif re.fullmatch(r"h\d", tag):
            self.start_chunk("heading")
        prefixes = {"sup": "^{", "sub": "_{", "br": "\n", "tr": "\n", "img": PICTURE}
        self._parts.append(prefixes.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._open_tags.discard(tag)
        if re.fullmatch(r"pre|h\d", tag):
            self.start_chunk("prose")
        elif tag in ("p", "div", "li", "table") and not self._open_tags & {"td", "th"}:
            self._parts.append("\n\n")
        self._parts.append({"sup": "}", "sub": "}", "td": "\t", "th": "\t"}.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self._open_tags & {"script", "style", "title"}:
            self._parts.append(data if "pre" in self._open_tags else re.sub(r"\s+", " ", data))
