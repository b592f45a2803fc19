"""The review on the class page, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from reportgen.feedback.course import grade_class
from reportgen.feedback.questions import load_questions

ASSIGNMENT = Path(__file__).parents[2] / "configs/assignment"
MARKUP = "</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
FORMULA_ID = "=1+1, 'é'"
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def page(require_program):
    require_program("chromium", shutil.which("chromium"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page()
        errors = []
        page.on("console", errors.append)
        page.on("pageerror", errors.append)
        yield page
        assert errors == []


def read_scores(page):
    cells = page.eval_on_selector_all(
        "tr[data-student]",
        "rows => rows.map(row => [row.dataset.student, row.querySelector('.total').textContent])",
    )
    return {student_id: None if text == "—" else float(text) for student_id, text in cells}


def press_keys(page, student_id, label, *keys):
    page.locator(f'[data-label="{label}"] [data-student="{student_id}"]').focus()
    for key in keys:
        page.keyboard.press(key)


def test_review_survives_reload_and_is_applied_by_next_run(page, tmp_path):
    submissions, output_directory = tmp_path / "class", tmp_path / "out"
    shutil.copytree(ASSIGNMENT / "submissions", submissions)
    text = (submissions / "b-slips.txt").read_text("utf-8")
    (submissions / "copy.txt").write_text(text, "utf-8")
    escaped_markup = MARKUP.replace("<", "&lt;")
    (submissions / f"{FORMULA_ID}.html").write_text(f"<p>{escaped_markup}. {text}</p>", "utf-8")
    (submissions / "off.txt").write_text("Penguins live in the south, and eat krill.")
    output_directory.mkdir()
    corrections_path = output_directory / "corrections.csv"
    corrections_path.write_text(f"id,change,value,note\na-sound,fit,1,\na-sound,comment,{MARKUP}\n")
    questions = load_questions(ASSIGNMENT / "gentoo.yaml")

    def run_feedback(*paths):
        results, notes = grade_class(questions, paths, output_directory)
        assert notes == []
        page.goto((output_directory / "index.html").as_uri())
        return {result.submission.id: result.score for result in results}

    expected = run_feedback(submissions)
    assert read_scores(page) == expected
    assert (expected["a-sound"], expected["copy"], expected["off"]) == (19, 14, None)
    assert page.locator("img").count() == 0
    assert MARKUP in page.inner_text('tr[data-student="a-sound"]')
    assert MARKUP in " ".join(page.locator("blockquote").all_inner_texts())
    card = page.locator('[data-label="wrong_value:slope_se"] [data-student="copy"]')
    assert card.locator("mark").inner_text() == "1093"
    assert "Expected 5.028" in card.inner_text()

    # One rejection, and then an acceptance for the rest of the class.
    press_keys(page, "copy", "causal_claim", "r")
    press_keys(page, "b-slips", "causal_claim", "Shift+A")
    press_keys(page, "b-slips", "wrong_value:r2", "r", "k", "u")
    press_keys(page, "copy", "wrong_value:r2", "r")
    press_keys(page, "off", "model_not_reported", "a")
    press_keys(page, "b-slips", "p_zero", "n")
    page.keyboard.type('Say "p < .001", rather.')
    page.fill('tr[data-student="e-empty"] [name=score]', "7.5")
    page.fill('tr[data-student="e-empty"] [name=comment]', "On paper")
    page.fill('tr[data-student="c-swapped"] [name=score]', "21")
    expected |= {"b-slips": 12, FORMULA_ID: 12, "copy": 16, "off": 0, "e-empty": 7.5}
    assert read_scores(page) == expected
    page.reload()
    assert read_scores(page) == expected
    assert page.inner_text('tr[data-student="copy"] .status') == "final"
    page.select_option("#filter", "dismissed")
    assert page.locator(".entry:visible").count() == 2

    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == "corrections.csv"
    download.value.save_as(corrections_path)
    # A decision that is changed after saving must outlast the next run.
    press_keys(page, "copy", "causal_claim", "a")
    assert run_feedback() == expected
    assert read_scores(page) == expected | {"copy": 14}
    assert page.inner_text("#progress").endswith(" 1 to apply")
    assert ".001&#34;, rather." in (output_directory / "b-slips/feedback.html").read_text("utf-8")
    assert "On paper" in (output_directory / "e-empty/feedback.html").read_text("utf-8")
