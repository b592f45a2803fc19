"""`reportgen feedback`"""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.errors import ReportError
lazy from reportgen.batch.publish import sanitize_directory_name
lazy from reportgen.feedback.course import grade_class
lazy from reportgen.feedback.questions import load_questions


def write_feedback(
    config: Annotated[Path, typer.Argument(help="The analysis that was set.", metavar="CONFIG")],
    submissions: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files, directories or zips, added to those of earlier runs.",
            metavar="[SUBMISSION]...",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="By default, outputs/<name>-feedback.", metavar="DIR")
    ] = None,
) -> None:
    """Check a class's write-ups against the data."""
    try:
        questions = load_questions(config)
        name = config.stem if questions[0].name else str(questions[0].config.name)
        out = out or Path("outputs", f"{sanitize_directory_name(name)}-feedback")
        results, notes = grade_class(questions, submissions or [], out)
    except ReportError as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(1) from None
    for note in notes:
        typer.echo(note, err=True)
    scored_count = sum(result.score is not None for result in results)
    review_count = sum(result.needs_review for result in results)
    typer.echo(f"Scored {scored_count} of {len(results)}; {review_count} for you to look at.")
    typer.echo(f"Wrote {out / 'index.html'}")
