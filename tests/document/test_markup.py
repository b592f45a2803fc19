import pytest

from reportgen.document.markup import MarkupError, parse_markup
from reportgen.document.plain_text import to_plain_text


def create_section(content, name="results"):
    return f'<section id="{name}"><h>H</h>{content}</section>'


def create_table(name):
    return f'<table id="{name}"><caption>C</caption><tr><td>1</td></tr></table>'


def parse_paragraph_text(content):
    return to_plain_text(
        parse_markup(create_section(f"<p>{content}</p>")).sections[0].blocks[0].content
    )


def test_supplement_has_separate_numbering_and_forward_references_resolve():
    references = '<p><ref table="c"/>, <ref table="b"/>, <ref figure="f"/></p>'
    document = parse_markup(
        create_section(references + create_table("a") + create_table("b"))
        + create_section(create_table("c") + '<figure id="f"/>', "supplement")
    )
    assert to_plain_text(document.sections[0].blocks[0].content) == "Table S1, Table 2, Figure S1"
    assert document.restart_anchors == {"table-c", "figure-f"}


def test_reference_to_several_tables_is_plural():
    references = '<p><ref table="a b"/>; <ref table="a b c"/></p>'
    document = parse_markup(create_section(references + "".join(map(create_table, "abc"))))
    text = to_plain_text(document.sections[0].blocks[0].content)
    assert text == "Tables 1 and 2; Tables 1, 2 and 3"


def test_template_line_breaks_are_normalized():
    assert (
        parse_paragraph_text("\n  It rose\n  (\n  a lot\n )\n  , by\n  .05\n  .\n")
        == "It rose (a lot), by .05."
    )


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2 × 10<sup>−5</sup>", "2 × 10⁻⁵"),
        ("<i>F</i><sub>1,149</sub>", "F₁,₁₄₉"),
        ("x<sup>0.75</sup>", "x^(0.75)"),
        ("V<sub>max</sub>", "V_max"),
    ],
)
def test_plain_text_keeps_powers_and_subscripts(markup, text):
    assert parse_paragraph_text(markup) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<script/>", "<script> cannot stand in a section"),
        ('<table id="a"><row/></table>', "<row> cannot stand in a table"),
        ('<table id="a"/>', "needs a <head> or a <tr>"),
        (create_table("a") * 2, "twice"),
        (create_table("../a"), "plain letters and digits"),
        ('<p><ref table="a"/></p>', "which this report lacks"),
        ("loose", "must stand inside <p>"),
    ],
)
def test_invalid_markup_raises_error(content, message):
    with pytest.raises(MarkupError, match=message):
        parse_markup(create_section(content))


def test_empty_section_is_omitted():
    document = parse_markup(
        create_section("<p>Kept</p>") + create_section("<p> </p>", "discussion")
    )
    assert [section.anchor for section in document.sections] == ["results"]
