import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

READ_CLIPBOARD = """async (type) => {
    const [item] = await navigator.clipboard.read();
    return (await item.getType(type)).text();
}"""


@pytest.fixture(scope="module")
def browser(require_program):
    chromium = shutil.which("chromium")
    require_program("chromium", chromium)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def path(create_context, write_report):
    return write_report(create_context(), "html")


@pytest.fixture
def page(browser, path):
    """The loaded page. Fails the test if it logs an error or requests any other file."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    errors = []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: request.url == path.as_uri() or errors.append(request.url))
    page.goto(path.as_uri())
    yield page
    context.close()
    assert errors == []


def click_copy_button(page, name):
    button = page.get_by_role("button", name=name).element_handle(timeout=5_000)
    button.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate(READ_CLIPBOARD, "text/html"), page.evaluate(READ_CLIPBOARD, "text/plain")


def test_page_shows_all_text(page, create_context, find_missing_lines, special_text):
    assert find_missing_lines(create_context().document, page.inner_text("body")) == []
    assert page.title() == f"Title {special_text}"
    assert "Cost $1 to $2 <b> & αβ" in page.text_content("#figure-fit svg")
    assert page.get_by_role("img").first.get_attribute("aria-label") == f"Alt {special_text}"


def test_ids_are_unique_and_links_resolve(page):
    ids = page.eval_on_selector_all("[id]", "nodes => nodes.map(node => '#' + node.id)")
    links = page.eval_on_selector_all("a, use", "all => all.map(a => a.hash ?? a.href.baseVal)")
    assert len(ids) == len(set(ids))
    assert set(links) <= set(ids)


@pytest.mark.parametrize(("width", "has_stacked_panels"), [(360, True), (1280, False)])
def test_page_fits_viewport(page, width, has_stacked_panels):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("#figure-panels .part").first.is_visible() == has_stacked_panels


def test_copy_methods_keeps_formatting(page, special_text):
    formatted, plain_text = click_copy_button(page, "Copy Methods")
    assert "<i>slanted</i>" in formatted
    assert "<sub>low</sub>" in formatted
    assert f"Prose {special_text}" in plain_text
    assert "2.5 × 10⁻⁵" in plain_text
    assert "Copy" not in formatted + plain_text


def test_copy_results_converts_figure_to_png(page):
    formatted, _ = click_copy_button(page, "Copy Results")
    assert 'src="data:image/png' in formatted
    assert "<table" in formatted
    assert "<svg" not in formatted


def test_copy_table_has_borders_and_tabs(page):
    formatted, plain_text = click_copy_button(page, "Copy Table 1")
    assert "1pt solid black" in formatted
    assert "Term\tb\tLower\tUpper\n" in plain_text
    assert "*Slope\t0.00319\t−0.5\t12\n" in plain_text
