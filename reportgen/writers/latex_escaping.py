"""Escapes text for pdflatex, XeLaTeX and LuaLaTeX, without any symbol package."""

import re
import unicodedata
from functools import cache

ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\`{}",
    "\N{NO-BREAK SPACE}": "~",
    **dict.fromkeys("\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}", r"\,"),
    **dict.fromkeys("\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-"),
}
GREEK_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega"
)
MATH_COMMANDS = (
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ϵepsilon ϕphi ϑvartheta "
    "∆Delta ±pm ∓mp ×times ÷div ⋅cdot ∙cdot ∗ast ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≪ll ≫gg "
    "∝propto ∞infty √surd ∑sum ∏prod ∫int ∂partial ∇nabla ∈in ∩cap ∪cup ⊥perp ∣mid ℓell ⋯cdots "
    "→rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow ⟨langle ⟩rangle "
    "⌊lfloor ⌋rfloor"
)
MATH_SYMBOLS = {
    **{chr(ord("α") + index): f"\\{name}" for index, name in enumerate(GREEK_COMMANDS.split())},
    **{entry[0]: f"\\{entry[1:]}" for entry in MATH_COMMANDS.split()},
    **{
        greek: rf"\mathrm{{{latin}}}"
        for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
    },
    **{"ο": "o", "−": "-", "′": "'", "″": "''"},
}
# The characters that LaTeX reads directly from UTF-8 in the T1 and TS1 encodings.
NATIVE_CHARACTER = re.compile(r"[ -~¡-±´-¸º-ÿĀ-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•…‰‹›€™]")
# The text-mode and math-mode accent commands for each combining mark.
ACCENTS = {
    "\u0300": ("`", "grave"),
    "\u0301": ("'", "acute"),
    "\u0302": ("^", "hat"),
    "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"),
    "\u0306": ("u", "breve"),
    "\u0307": (".", "dot"),
    "\u0308": ('"', "ddot"),
    "\u030c": ("v", "check"),
    "\u0323": ("d", None),
}
SCRIPT_COMMANDS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
# Matches a character, with its combining marks, that is not plain ASCII or that could form a
# ligature with the next.
NEEDS_ESCAPE = re.compile(r"""[^\n][\u0300-\u036f]+|[^ -~]|[#$%&_{}\\^~<>|"`]|([-',])(?=\1)""")
CYRILLIC_LETTER = re.compile("[Ё-ЌЎ-яё-ќўџҐґ]")
MISSING_GLYPH = re.compile(r"\\reportchar\{\w+\}\{(.)\}")


def escape_latex(text: str) -> str:
    """Return `text` as LaTeX. Characters that pdflatex has no font for go in \\reportchar."""
    composed = unicodedata.normalize("NFC", text)
    return NEEDS_ESCAPE.sub(
        lambda match: match[1] + "{}" if match[1] else _escape_grapheme(match[0]), composed
    )


@cache
def _escape_grapheme(grapheme: str) -> str:
    if grapheme in ESCAPES:
        return ESCAPES[grapheme]
    if grapheme in MATH_SYMBOLS:
        return rf"\ensuremath{{{MATH_SYMBOLS[grapheme]}}}"
    if NATIVE_CHARACTER.fullmatch(grapheme) or grapheme in "¼½¾":
        return grapheme
    if CYRILLIC_LETTER.fullmatch(grapheme):
        return rf"\reportcyrillic{{{ord(grapheme):04X}}}{{{grapheme}}}"
    if accented := _format_accented(grapheme):
        return accented
    if len(grapheme) > 1:
        return "".join(map(_escape_grapheme, grapheme))
    if grapheme.isspace() or unicodedata.category(grapheme) == "Cf":
        return " " if grapheme.isspace() else ""
    decomposition = unicodedata.decomposition(grapheme)
    normalized = unicodedata.normalize("NFKC", grapheme)
    if script := SCRIPT_COMMANDS.get(decomposition.partition(" ")[0]):
        return rf"\{script}{{{escape_latex(normalized)}}}"
    return (
        escape_latex(normalized)
        if normalized != grapheme
        else rf"\reportchar{{{ord(grapheme):04X}}}{{{grapheme}}}"
    )


def _format_accented(grapheme: str) -> str | None:
    """Return `grapheme` written with accent commands, or None if LaTeX has none for it."""
    base, *marks = list(unicodedata.normalize("NFD", grapheme))
    if not marks or not set(marks) <= ACCENTS.keys():
        return None
    if base.isascii() and base.isalpha():
        for mark in marks:
            base = rf"\{ACCENTS[mark][0]}{{{base}}}"
        return base
    if base in MATH_SYMBOLS and len(marks) == 1 and (accent := ACCENTS[marks[0]][1]):
        return rf"\ensuremath{{\{accent}{{{MATH_SYMBOLS[base]}}}}}"
    return None
