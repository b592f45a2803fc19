"""`reportgen deal`"""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.errors import ReportError
lazy from reportgen.batch.publish import sanitize_directory_name
lazy from reportgen.feedback import dealing
lazy from reportgen.feedback.questions import load_questions
lazy from reportgen.feedback.roster import read_roster


def deal_samples(
    config: Annotated[Path, typer.Argument(help="The analysis to set.", metavar="CONFIG")],
    roster: Annotated[
        Path,
        typer.Argument(help="An exported class list, or one student a line.", metavar="ROSTER"),
    ],
    rows: Annotated[int, typer.Option(help="How many usable rows each student gets.", min=3)],
    seed: Annotated[int, typer.Option(help="The same seed deals the same samples.")] = 1,
    out: Annotated[
        Path | None, typer.Option(help="By default, outputs/<name>-dealt.", metavar="DIR")
    ] = None,
) -> None:
    """Give each student their own sample of the data, with an answer key."""
    try:
        questions = load_questions(config)
        name = config.stem if questions[0].name else str(questions[0].config.name)
        out = out or Path("outputs", f"{sanitize_directory_name(name)}-dealt")
        entries = read_roster(roster)
        notes = dealing.deal_samples(questions, [entry.id for entry in entries], rows, seed, out)
    except ReportError as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(1) from None
    for note in notes:
        typer.echo(note, err=True)
    typer.echo(f"Wrote a sample for each student to {out / 'data'}, and {out / 'answers.csv'}")
    placeholder = "name" if all(entry.id == entry.name for entry in entries) else "id"
    pattern = (out.resolve() / "data").as_posix() + f"/{{{placeholder}}}.csv"
    typer.echo(f'To mark against them, add to {config}:\nfeedback:\n  own_file: "{pattern}"')
