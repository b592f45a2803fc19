import json
from pathlib import Path

import pytest
import typer
import yaml
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from reportgen.cli.schema import print_schema
from reportgen.config.json_schema import build_json_schema
from reportgen.config.loader import InvalidConfig, load_configs

BASE_CONFIG = "data: a.csv\nresponse: y\npredictor: x\n"
EXAMPLES = sorted(Path(__file__).parents[2].glob("configs/*.yaml"))


@pytest.fixture
def get_load_errors(tmp_path):
    def get_load_errors(text):
        (path := tmp_path / "a.yaml").write_text(text, "utf-8")
        return [
            config.message for config in load_configs(path) if isinstance(config, InvalidConfig)
        ]

    return get_load_errors


@pytest.fixture(scope="module")
def validator():
    app = typer.Typer()
    app.command()(print_schema)
    schema = json.loads(CliRunner().invoke(app).stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize(
    "text",
    [
        BASE_CONFIG,
        "data: {path: a.csv, sheet: 2, missing: -999, separator: ;}\n"
        "response: 2020\npredictors: [on]",
        BASE_CONFIG + "where: {a: 8, b: [No, 1.5], c: {min: 3}}",
        BASE_CONFIG + "model: linear\nformats: PDF\nstandard_errors: HC3\nintercept: 'no'\nwhere:",
        BASE_CONFIG + "model: {type: linear}\nvariables: {y: {per: 1e-3, transform: Log, unit: }}",
        "data: {path: a.csv, dates: Day first}\nresponse: y\npredictor: x",
        BASE_CONFIG + "exclude: {row: 3, reason: lost}\npredict: {x: 2}",
        "data: sites/*.csv\nresponse: [y, z]\npredictor: x\nby: g\ncombine: [PDF]\nheadline: x",
        "data: {missing: -9}\npredictor: x\nreports: [{data: a.csv, response: [y, z], by: g}]",
        BASE_CONFIG + "reports: [{data: {sheet: 2}}, {predictors: [z], where: }]",
        *(pytest.param(path.read_text("utf-8"), id=path.name) for path in EXAMPLES),
    ],
)
def test_schema_and_loader_accept_valid_config(validator, get_load_errors, text):
    assert not get_load_errors(text)
    validator.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "data: a.csv\nresponse: y",
        BASE_CONFIG + "predictors: z",
        BASE_CONFIG + "confidance: 0.9",
        BASE_CONFIG + "confidence: high",
        BASE_CONFIG + "formats: [pfd]",
        BASE_CONFIG + "study: plants",
        BASE_CONFIG + "model: linaer",
        BASE_CONFIG + "variables: {y: {per: 0}}",
        BASE_CONFIG + "by: [a, b]",
        BASE_CONFIG + "combine: html",
        BASE_CONFIG + "reports: []",
        BASE_CONFIG + "reports: [a.yaml]",
        BASE_CONFIG + "reports: [{confidance: 0.9}]",
        BASE_CONFIG + "reports: [{reports: [{name: a}]}]",
        "data: {sheet: 2}\nresponse: y\npredictor: x",
        "data: a.csv\nresponse: []\npredictor: x",
    ],
)
def test_schema_and_loader_reject_invalid_config(validator, get_load_errors, text):
    assert not validator.is_valid(yaml.safe_load(text))
    assert get_load_errors(text)


def test_every_key_has_description(validator):
    assert all("description" in key for key in validator.schema["properties"].values())


@pytest.mark.parametrize(("model", "key"), [("mixed", "group"), ("mediation", "mediator")])
def test_limit_on_a_list_does_not_limit_a_name(model, key):
    options = {"type": model, key: "a_long_column_name"}
    config = {"data": "x.csv", "response": "y", "predictor": "x", "model": options}
    assert Draft202012Validator(build_json_schema()).is_valid(config)
