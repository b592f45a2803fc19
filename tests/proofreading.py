"""Assertions that apply to the text of every report."""

import html
import re

from scipy import stats

NUMBER_PATTERN = r"−?[\d,]*\.?\d+"
TEST_PATTERN = re.compile(
    rf"\b(t|F|χ2|z)(?:\(([\d., ]+)\))? = ({NUMBER_PATTERN}), p ([<>=]) ({NUMBER_PATTERN})"
)
INTERVAL_PATTERN = re.compile(rf"CI \[({NUMBER_PATTERN})%?, ({NUMBER_PATTERN})%?\]")
TYPO_PATTERN = re.compile(
    r"\b(nan|None(?! of)|inf)\b|\de[-+]\d|−0(\.0*)?(?![\d.,])"  # numbers
    r"|[,;:] ?[,;.](?!\d)|\.\.|\( *\)|\( | [,;)]| \.(?!\d)"  # punctuation
    r"|\b([a-z]{2,}) \3\b"  # a doubled word
)


def extract_passages(page):
    """Return the text of each paragraph, cell and caption of the HTML report `page`."""
    body = re.sub(r"<(svg|style|script|pre|nav|button)\b.*?</\1>", "", page, flags=re.S)
    pieces = re.split(r"</?(?:p|li|t[dh]|h\d|div|title|caption|figcaption)\b[^>]*>", body)
    texts = (html.unescape(re.sub(r"<[^>]+>", "", piece)) for piece in pieces)
    return [text for raw_text in texts if (text := " ".join(raw_text.split()))]


def parse_number(text):
    return float(text.replace("−", "-").replace(",", ""))


def get_rounding_error(text):
    """Return half a unit in the last decimal place of the number `text`."""
    return 0.5 * 10 ** -len(text.partition(".")[2])


def compute_p_value(symbol, df, statistic):
    df = [float(part) for part in df.split(",")] if df else []
    distribution = {"t": stats.t, "F": stats.f, "χ2": stats.chi2, "z": stats.norm}[symbol]
    return (2 if symbol in "tz" else 1) * distribution.sf(max(statistic, 0), *df)


def check_report_text(page):
    """Assert that `page` has no typos, reversed intervals or inconsistent p values.

    Return the number of p values that were recomputed from their test statistics.
    """
    recomputed_count = 0
    for text in extract_passages(page):
        assert not (typo := TYPO_PATTERN.search(text)), f"{typo[0]!r} in {text}"
        for low, high in INTERVAL_PATTERN.findall(text):
            assert parse_number(low) <= parse_number(high), text
        for symbol, df, statistic, operator, p in TEST_PATTERN.findall(text):
            magnitude = abs(parse_number(statistic))
            rounding_error = get_rounding_error(statistic)
            min_p, max_p = (
                compute_p_value(symbol, df, magnitude + offset)
                for offset in (rounding_error, -rounding_error)
            )
            # Fractional degrees of freedom are rounded too.
            tolerance = get_rounding_error(p) + 0.01 * parse_number(p) * ("." in df)
            assert operator == ">" or min_p <= parse_number(p) + tolerance, text
            assert operator == "<" or max_p >= parse_number(p) - tolerance, text
            recomputed_count += 1
    return recomputed_count
