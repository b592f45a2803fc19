"""`reportgen templates`"""

from pathlib import Path
from typing import Annotated

import typer

lazy from reportgen.resources import TEMPLATE_DIRECTORY, find_template_files


def copy_templates(
    directory: Annotated[Path, typer.Argument(help="Where to put them.", metavar="DIR")],
) -> None:
    """Copy the templates out for editing. Files that are already there are kept."""
    builtin_templates = find_template_files(TEMPLATE_DIRECTORY)
    try:
        missing_names = [name for name in builtin_templates if not (directory / name).exists()]
        for name in missing_names:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            with (directory / name).open("xb") as file:
                file.write(builtin_templates[name].read_bytes())
    except OSError as error:
        typer.echo(
            f"Could not write to {directory}: {error.strerror}. Name another folder.", err=True
        )
        raise typer.Exit(1) from None
    existing_count = len(builtin_templates) - len(missing_names)
    typer.echo(
        f"Wrote {len(missing_names)} templates to {directory}"
        f"{f', and kept the {existing_count} already there' if existing_count else ''}.\n"
        f"To use them, add `templates: {directory.as_posix()}` to a config in this folder.\n"
        "Start with custom.j2. Delete the files that you do not change, and they will follow "
        "reportgen's updates."
    )
