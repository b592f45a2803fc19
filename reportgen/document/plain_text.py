"""Converts document nodes to plain text that keeps exponents: 10⁻⁵ does not become 10−5."""

import re
from collections.abc import Iterable

from reportgen.document import tree
from reportgen.document.tree import Block, Inline, Inlines

SCRIPT_CHARACTERS = {
    "sub": dict(zip("0123456789+−-(),.ijk", "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎,.ᵢⱼₖ", strict=True)),
    "sup": dict(zip("0123456789+−-()*†ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾*†ⁿⁱ", strict=True)),
}


def to_unicode_script(span: tree.Span) -> str | None:
    """Return `span` in Unicode subscript or superscript characters, or None if one is missing."""
    text = tree.extract_text(span.content)
    script = SCRIPT_CHARACTERS[span.kind]
    return "".join(map(script.__getitem__, text)) if set(text) <= script.keys() else None


def to_plain_text(content: Inlines) -> str:
    """Return `content` as plain text, with _ or ^ where Unicode lacks a script character."""
    return "".join(map(_convert_inline, content))


def _convert_inline(node: Inline) -> str:
    match node:
        case tree.Span("sub" | "sup" as kind, content):
            text = to_plain_text(content)
            mark = "_" if kind == "sub" else "^"
            is_single_token = text.isalnum() or re.fullmatch(r"\(\w+\)", text)
            return to_unicode_script(node) or (mark + (text if is_single_token else f"({text})"))
        case tree.Span(content=content) | tree.Citation(content=content):
            return to_plain_text(content)
    return tree.extract_text((node,))


def extract_prose(blocks: Iterable[Block]) -> str:
    """Return the paragraphs, equations and subheadings in `blocks` as plain text."""
    return "\n\n".join(
        to_plain_text(block.title if isinstance(block, tree.Section) else block.content)
        for block in tree.walk_blocks(blocks)
        if isinstance(block, tree.Section | tree.Paragraph | tree.Equation)
    )
