"""Stress tests of GLS, Box–Cox, model comparisons and the config snippets that reports suggest."""

import html
from itertools import chain

import yaml

import reportgen
from tests.refitting.config_snippets import apply_config_snippet, extract_config_snippets
from tests.stress.assertions import SEED_COUNT, assert_most_inputs_give_reports
from tests.stress.generators import (
    choose_one,
    generate_inputs,
    generate_linear_config,
    sample_options,
)

ALTERNATIVE_MODELS = {
    "Small": {"predictor": "u"},
    "Large": {"predictor": ["u", "v", "arm"]},
    "Quadratic": {"predictor": "u", "variables": {"u": {"degree": 2}}},
    "Logs": {"variables": {"y": {"transform": "log"}}},
    "Weighted": {"model": {"type": "gls", "variance": {"exp": "u"}}},
    "Robust": {"model": "huber"},
    "Gamma": {"model": "gamma", "variables": {"y": {"transform": None}}},
}


def generate_gls_config(rng):
    config = generate_linear_config(rng)
    # GLS does not accept `blocks`, `cluster` or `standard_errors`.
    if blocks := config.pop("blocks", None):
        config["predictor"] = [name for [name] in blocks]
    config.pop("cluster", None)
    config.pop("standard_errors", None)
    variance = sample_options(
        rng, 0.3, power=choose_one(rng, "u", "fitted"), ident=choose_one(rng, "kind", "arm")
    )
    variance |= sample_options(
        rng, 0.15, exp=choose_one(rng, "v", "fitted"), fixed="w", const_power="u"
    )
    model = {"type": "gls", "variance": variance}
    if not variance or rng.random() < 0.2:
        return config | {"order": "visit", "model": model | {"correlation": "ar1"}}
    return config | {"model": model}


def generate_linear_or_gls_config(rng):
    return choose_one(rng, generate_linear_config, generate_linear_config, generate_gls_config)(rng)


def generate_box_cox_config(rng):
    config = generate_linear_or_gls_config(rng)
    config["variables"]["y"]["transform"] = "boxcox"
    return config


def generate_comparison_config(rng):
    config = generate_linear_or_gls_config(rng) if rng.random() < 0.75 else {"predictor": "u"}
    alternatives = sample_options(rng, 0.25, **ALTERNATIVE_MODELS)
    return config | {"compare": alternatives or {"Small": ALTERNATIVE_MODELS["Small"]}}


def generate_config_with_optional_id(rng):
    return generate_linear_or_gls_config(rng) | sample_options(rng, 0.15, id="site")


def assert_snippets_run(report, frame, config):
    """Assert that each snippet in `report`, pasted into `config`, gives a fit of `frame`."""
    for snippet, deleted_keys in extract_config_snippets(html.unescape(report._repr_html_())):
        assert set(config) & set(yaml.safe_load(snippet)) == set(deleted_keys), snippet
        # Excluding a row can make the model unidentifiable, so `exclude` snippets are not run.
        if not snippet.startswith("exclude"):
            edited_config = yaml.safe_load(
                apply_config_snippet(yaml.safe_dump(config), snippet, deleted_keys)
            )
            assert reportgen.analyse(frame, **edited_config).results["coefficients"], snippet


def test_most_gls_box_cox_and_comparison_configs_give_valid_reports():
    generators = [generate_gls_config, generate_box_cox_config, generate_comparison_config]
    inputs = chain.from_iterable(
        generate_inputs(generate_config, range(SEED_COUNT // 3)) for generate_config in generators
    )
    assert_most_inputs_give_reports(inputs, min_share=0.55)


def test_suggested_config_snippets_run_when_pasted():
    inputs = generate_inputs(generate_config_with_optional_id, range(SEED_COUNT))
    assert_most_inputs_give_reports(inputs, min_share=0.55, check_report=assert_snippets_run)
