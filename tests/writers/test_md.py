from xml.etree.ElementTree import fromstring

import pytest

# Quarto reads pandoc's own Markdown.
DIALECTS = ["markdown", "gfm"]


def convert_to_html(run_program, path, dialect):
    page = run_program(path.parent, "pandoc", "-f", dialect, "-t", "html", "--wrap=none", path.name)
    return fromstring(f"<body>{page}</body>")


def get_element_texts(page, *tags):
    return ["".join(element.itertext()) for element in page.iter() if element.tag in tags]


@pytest.fixture(scope="module", params=DIALECTS)
def page(request, create_context, write_report, run_program):
    return convert_to_html(run_program, write_report(create_context(), "md"), request.param)


def test_round_trip_keeps_all_text(page, create_context, find_missing_lines):
    assert (
        find_missing_lines(
            create_context().document, "".join(page.itertext()).replace("x^high", "xhigh")
        )
        == []
    )


def test_round_trip_keeps_structure(page, special_text):
    assert get_element_texts(page, "h1") == [f"Title {special_text}"]
    assert get_element_texts(page, "h2") == [
        "At a glance",
        "Methods",
        "Results",
        "Supplement",
        "References",
    ]
    assert [len(list(table.iter("tr"))) for table in page.iter("table")] == [2, 4, 11, 61]
    assert len(list(page.iter("li"))) == 2
    assert "slanted" in get_element_texts(page, "em")
    assert get_element_texts(page, "sub") == ["low"]
    assert "2.5 × 10⁻⁵" in "".join(page.itertext())
    assert next(page.iter("img")).get("alt") == f"Alt {special_text}"


def test_cross_references_link_to_captions(page):
    captions = {f"#{span.get('id')}": "".join(span.itertext()) for span in page.iter("span")}
    links = [(link.text, captions[link.get("href")]) for link in page.iter("a")]
    assert links == [(name, f"{name}.") for name in ("Table 1", "Figure 1", "Table S2")]


def test_linked_figure_files_are_written(create_context, write_report, run_program):
    path = write_report(create_context(), "md")
    images = [image.get("src") for image in convert_to_html(run_program, path, "gfm").iter("img")]
    assert [(path.parent / image).read_bytes()[1:4] for image in images] == [b"PNG", b"PNG"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_punctuation_is_escaped(random_text_context, write_report, run_program, dialect):
    path = write_report(random_text_context, "md")
    actual = get_element_texts(
        convert_to_html(run_program, path, dialect), "h1", "h2", "p", "th", "td"
    )
    expected = [line for line in random_text_context.document.text.split("\n") if line]
    assert [text.split() for text in actual if text.strip()] == [line.split() for line in expected]
