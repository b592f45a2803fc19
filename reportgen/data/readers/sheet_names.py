"""Resolving `data.sheet` among the sheets of a workbook or the data frames of an R file."""

from reportgen.config.source import Source
from reportgen.data.parsing.cells import normalize_name
from reportgen.errors import ReportError, suggest_choice


def select_sheet_titles(titles: list[str], source: Source) -> list[str]:
    """Return those of `titles` to search: the one that `source.sheet` names, else all."""
    if source.sheet is None:
        return titles
    named = [title for title in titles if normalize_name(title) == normalize_name(source.sheet)]
    numbered = [title for number, title in enumerate(titles, 1) if str(number) == source.sheet]
    if not named and not numbered:
        raise ReportError(
            f'{source.path.name} has no sheet "{source.sheet}". '
            f"{suggest_choice(source.sheet, titles)}",
            ("data", "sheet"),
        )
    return named or numbered
