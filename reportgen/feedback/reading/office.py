"""Readers of Word and PDF files. They mark a superscript with ^ and a subscript with _."""

import re
from contextlib import closing
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

lazy from docx import Document
lazy from pypdfium2 import PdfDocument
lazy from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

from reportgen.feedback.reading import limits
from reportgen.feedback.reading.structure import PICTURE, Chunk

_TAG_TEXT = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TAG_TEXT |= dict.fromkeys(("blip", "imagedata", "chart"), PICTURE)
_SCRIPT_MARKERS = {"superscript": "^", "sup": "^", "subscript": "_", "sub": "_"}
# Formatting, text deleted by a tracked change, and the second copy of a text box.
_IGNORED_TAGS = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
# Insert Symbol stores a position in the Symbol font.
_SYMBOLS = {"2D": "−", "3C": "<", "3D": "=", "3E": ">", "61": "α", "62": "β", "63": "χ"}
_SYMBOLS |= {"A3": "≤", "B1": "±", "B3": "≥", "B4": "×", "BB": "≈"}


def read_word(content: bytes) -> list[Chunk]:
    entries = ZipFile(BytesIO(content)).infolist()
    limits.validate_size(sum(entry.file_size for entry in entries), limits.MAX_UNPACKED_BYTES)
    xml_sizes = (entry.file_size for entry in entries if entry.filename.endswith((".xml", ".rels")))
    limits.validate_size(sum(xml_sizes), limits.MAX_XML_BYTES)
    text = _extract_text(Document(BytesIO(content)).element.body)
    # Word often splits one superscript into several runs.
    return [Chunk("prose", re.sub(r"\}([_^])\0\1\{|(?<=\})[_^]\0", "", text))]


def _extract_text(element: Element) -> str:
    """python-docx's own `text` leaves out equations, tracked insertions and text boxes."""
    tag = str(element.tag).rpartition("}")[2]
    if tag in _IGNORED_TAGS:
        return ""
    if tag == "t":
        return str(element.text or "")
    if tag == "sym":
        return _SYMBOLS.get(_get_attribute(element, "char")[-2:].upper(), " ")
    parts = [_extract_text(child) for child in element]
    text = _TAG_TEXT.get(tag, "") + "".join(parts)
    if tag == "r" and (align := element.find("{*}rPr/{*}vertAlign")) is not None:
        tag = _get_attribute(align, "val")
    if tag in _SCRIPT_MARKERS and text.strip():
        return f"{_SCRIPT_MARKERS[tag]}{{{text}}}{_SCRIPT_MARKERS[tag]}\0"
    if tag == "tc":
        return " ".join(text.split()) + "\t"
    if tag == "d":
        return f"({text})"
    return text + {"p": "\n\n", "tr": "\n", "tbl": "\n", "num": "/"}.get(tag, "")


def _get_attribute(element: Element, name: str) -> str:
    return next((str(v) for key, v in element.items() if key.endswith(f"}}{name}")), "")


def read_pdf(content: bytes) -> list[Chunk]:
    pages: list[str] = []
    picture_suffix = ""
    with closing(PdfDocument(content)) as document:
        limits.validate_size(len(document), limits.MAX_PAGES)
        for page in document:
            pages.append(_remove_page_number(page.get_textpage().get_text_range()))
            if any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                picture_suffix = f"\n\n{PICTURE}"
            limits.validate_size(sum(map(len, pages)), limits.MAX_CHARACTERS)
    # PDFium marks a hyphen at the end of a line, and often breaks the line around a script.
    text = "\n".join(pages).replace("\r\n", "\n")
    text = re.sub("[\ufffe\x02]", "", re.sub("[\ufffe\x02](?=\\d)", "-", text))
    text = re.sub(r"(?<=[ =<(\[e][.−-])\n(?=\.?\d)", "", text)
    text = re.sub(r"(?<=\b[Rrχ])\n2\b\n?|(?<=\b[Rrχ]2)\n", lambda m: m[0].strip() + " ", text)
    return [Chunk("prose", re.sub(r"(?<=\b10)\n(?=[-−]\d)", "", text) + picture_suffix)]


def _remove_page_number(page: str) -> str:
    return re.sub(r"\r\n\d{1,3}\s{0,4}\Z", "", page)
