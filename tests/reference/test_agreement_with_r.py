"""Compare results.json for each config in cases.yaml with R's values in expected/.

docs/agreement.md describes the tolerances and how to add a case.
"""

import json
import math
from pathlib import Path

import pytest
import yaml

import reportgen

DIRECTORY = Path(__file__).parent
ROOT = DIRECTORY.parents[1]
CONFIGS = yaml.safe_load((DIRECTORY / "cases.yaml").read_text(encoding="utf-8"))
# R's ptukey, which adjusts the contrasts of means, has about this absolute error.
TUKEY_P_TOLERANCE = 1e-7


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def flatten_results(node, path=()):
    """Return the scalars of nested dicts and lists, keyed by their tuple of keys and indices."""
    if not isinstance(node, dict | list):
        return {path: node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {
        leaf_path: value
        for key, child in children
        for leaf_path, value in flatten_results(child, (*path, key)).items()
    }


def build_matcher(path, expected_values, tolerance):
    """Return an object that equals any acceptable value for `expected_values[path]`."""
    expected = expected_values[path]
    if isinstance(expected, str):
        return expected
    relative, absolute = tolerance, 0
    match path[-1]:
        case "p":
            # A tail probability's relative error is its statistic's, times a multiple of -log(p).
            relative = 10 * tolerance * max(1, -math.log(expected or 1))
            absolute = TUKEY_P_TOLERANCE if path[0] == "mean_contrasts" else 1e-300
        case "estimate" | "low" | "high":
            absolute = tolerance * expected_values.get((*path[:-1], "se"), 0)
        case "statistic":
            absolute = tolerance
    return pytest.approx(expected, rel=relative, abs=absolute)


def find_mismatches(actual, expected, tolerance):
    """Return {path: (actual, expected)} for each value of `expected` that `actual` lacks."""
    actual_values, expected_values = flatten_results(actual), flatten_results(expected)
    return {
        path: (actual_values.get(path), value)
        for path, value in expected_values.items()
        if actual_values.get(path) != build_matcher(path, expected_values, tolerance)
    }


@pytest.mark.parametrize("name", CONFIGS)
def test_results_agree_with_r(name, tmp_path):
    config = CONFIGS[name] | {"data": str(ROOT / CONFIGS[name]["data"])}
    config_path = tmp_path / f"{name}.yaml"
    config_path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    [output_directory] = reportgen.run(config_path, out=tmp_path / "out", formats="json", jobs=1)
    actual = read_json(output_directory / "results.json")
    reference = read_json(DIRECTORY / "expected" / f"{name}.json")
    assert find_mismatches(actual, reference["results"], reference["tolerance"]) == {}


def test_every_expected_file_has_a_config():
    assert {path.stem for path in (DIRECTORY / "expected").glob("*.json")} == set(CONFIGS)


@pytest.mark.parametrize("key", ["estimate", "se", "statistic", "p"])
def test_comparison_detects_changed_or_missing_value(key):
    expected = {"estimate": 2.0, "se": 0.1, "statistic": 20.0, "p": 1e-20}
    assert find_mismatches(expected, expected, 1e-6) == {}
    for value in (expected[key] * 1.001, 0, None):
        assert set(find_mismatches(expected | {key: value}, expected, 1e-6)) == {(key,)}
