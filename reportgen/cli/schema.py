"""`reportgen schema`"""

import json

import typer

lazy from reportgen.config.json_schema import build_json_schema


def print_schema() -> None:
    """Print the config's JSON Schema, with which editors complete and check its keys."""
    typer.echo(json.dumps(build_json_schema(), indent=2))
