"""`reportgen run`"""

from contextlib import closing
from os.path import expanduser
from pathlib import Path
from typing import Annotated, get_args

import typer
from typer import Option

from reportgen.errors import ReportError, suggest_choice
lazy from reportgen.batch.console import ConsoleListener
lazy from reportgen.batch.options import RunOptions
lazy from reportgen.batch.run import run_reports
lazy from reportgen.batch.watch import watch_inputs
lazy from reportgen.config.batch import CombinedFormat
lazy from reportgen.config.presentation import Format

INTERRUPTED_EXIT_CODE = 130


def run_configs(
    configs: Annotated[
        list[Path], typer.Argument(help="YAML files, or folders of them.", metavar="CONFIG...")
    ],
    out: Annotated[Path, Option(help="Each report gets a folder in here.")] = Path("outputs"),
    formats: Annotated[
        str, Option("--format", help="Such as html,pdf. Overrides the config's `formats`.")
    ] = "",
    data: Annotated[
        Path | None, Option(help="A data file or pattern, in place of the config's.")
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 1 if an assumption is violated.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Rebuild reports that are up to date.")] = False,
    should_watch: Annotated[
        bool, Option("--watch", help="Rebuild whenever an input is saved.")
    ] = False,
    combine: Annotated[str, Option(help="Also join the reports into one pdf or docx.")] = "",
    jobs: Annotated[
        int | None, Option(min=1, max=1_024, help="Reports at a time. By default, one a core.")
    ] = None,
    timeout: Annotated[
        int | None,
        Option(min=1, max=1_000_000, help="Seconds that a report may take. In a batch, 600."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="Run on the Dask cluster at this address.", metavar="ADDRESS")
    ] = None,
    debug: Annotated[
        bool, Option("--debug", help="Print the traceback of an internal error.")
    ] = False,
) -> None:
    """Write the reports of each config. Those that are up to date are left as they are."""
    options = RunOptions(
        configs,
        out,
        formats=_parse_formats(formats, get_args(Format), "--format"),
        combine=_parse_formats(combine, get_args(CombinedFormat), "--combine"),
        data_override=data and Path(expanduser(data)),  # noqa: PTH111
        force=force,
        jobs=jobs,
        timeout=timeout,
        scheduler=scheduler,
        debug=debug,
    )
    try:
        with closing(ConsoleListener(strict)) as console:
            exit_code = (_run_on_change if should_watch else _run_once)(options, console)
    except ReportError as error:
        typer.echo(error, err=True)
        exit_code = 1
    except KeyboardInterrupt:
        if not should_watch:
            typer.echo("Stopped. Finished reports are kept; run again for the rest.", err=True)
        exit_code = 0 if should_watch else INTERRUPTED_EXIT_CODE
    raise typer.Exit(exit_code)


def protect_data_pattern(arguments: list[str]) -> list[str]:
    """Return the command line `arguments` with `--data PATTERN` joined as `--data=PATTERN`.

    On Windows, Typer expands every argument that matches files, even a quoted one.
    """
    joined: list[str] = []
    for argument in arguments:
        if joined[-1:] == ["--data"]:
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _run_once(options: RunOptions, console: ConsoleListener) -> int:
    """Build the reports once and return the exit code."""
    result = run_reports(options, console)
    has_violation = console.strict and any(
        outcome.violated_assumptions for outcome in result.outcomes
    )
    if has_violation:
        typer.echo("An assumption is violated, which --strict counts as a failure.", err=True)
    return int(has_violation or bool(result.all_errors))


def _run_on_change(options: RunOptions, console: ConsoleListener) -> int:
    typer.echo("Watching the configs, data and templates for changes. Ctrl-C stops.")
    watch_inputs(options, console)


def _parse_formats(text: str, valid_formats: tuple[str, ...], option_name: str) -> list[str]:
    """Split `text` into unique formats, rejecting any that is not in `valid_formats`."""
    formats = list(dict.fromkeys(text.lower().replace(",", " ").split()))
    for format_name in formats:
        if format_name not in valid_formats:
            hint = suggest_choice(format_name, valid_formats)
            message = f'"{format_name}" is not one of its formats. {hint}'
            raise typer.BadParameter(message, param_hint=option_name)
    return formats
