"""Locates the line of a custom template that caused an error."""

import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from xml.parsers import expat

from jinja2 import TemplateNotFound, TemplateSyntaxError

from reportgen.document.markup import MarkupError
from reportgen.errors import ReportError
from reportgen.resources import TEMPLATE_DIRECTORY

JINJA_TAG = re.compile(r"\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)


def locate_render_error(
    error: Exception, custom_templates: Mapping[str, str]
) -> ReportError | None:
    """Return `error` located at the last custom template line in its traceback, if any.

    Jinja adds template frames to tracebacks.
    """
    frames = traceback.walk_tb(error.__traceback__)
    custom_frames = [
        (frame.f_code.co_filename, line)
        for frame, line in frames
        if frame.f_code.co_filename in custom_templates
    ]
    return (
        create_template_error(*custom_frames[-1], _describe_error(error)) if custom_frames else None
    )


def locate_markup_error(error: MarkupError, custom_templates: Mapping[str, str]) -> ReportError:
    """Return `error` located by searching `custom_templates`: markup has no source positions."""
    texts = {name: text for name, text in custom_templates.items() if name.endswith(".j2")}
    for name, text in texts.items():
        if not error.search_text and (xml_error := _find_xml_error(text)):
            return create_template_error(name, *xml_error)
    for name, line, line_text in _find_changed_lines(texts):
        if error.search_text and error.search_text in line_text:
            return create_template_error(name, line, str(error))
    return (
        ReportError(f"in one of your templates, {error}", ("templates",))
        if custom_templates
        else error
    )


@contextmanager
def locate_figure_errors(figure_name: str, custom_templates: Mapping[str, str]) -> Iterator[None]:
    """Locate an error in building `figure_name` at the custom template line that requests it."""
    try:
        yield
    except ReportError as error:
        for name, line, line_text in _find_changed_lines(custom_templates):
            if re.search(rf"<figure\b.*\b{figure_name}\b", line_text):
                raise create_template_error(name, line, str(error)) from None
        raise


def create_template_error(name: str, line: int, cause: str) -> ReportError:
    """Return the error for `cause` at `line` of the template `name`."""
    message = f"the template {name}, line {line}: {cause if cause[-1:] in '.?' else cause + '.'}"
    return ReportError(message, ("templates",))


def _describe_error(error: Exception) -> str:
    match error:
        case TemplateNotFound():
            return f'there is no template called "{error.name}"'
        case TemplateSyntaxError():
            return str(error.message)
        case RecursionError():
            return (
                'it uses itself without end. For reportgen\'s own, put "original/" before the name'
            )
    return str(error)


def _find_changed_lines(custom_templates: Mapping[str, str]) -> Iterator[tuple[str, int, str]]:
    """Yield the template name, number and text of each line that the built-in template lacks."""
    for name, text in custom_templates.items():
        original = TEMPLATE_DIRECTORY / name
        builtin_lines = (
            set(original.read_text("utf-8").split("\n")) if original.is_file() else set()
        )
        lines = enumerate(text.split("\n"), start=1)
        yield from ((name, number, line) for number, line in lines if line not in builtin_lines)


def _find_xml_error(template: str) -> tuple[int, str] | None:
    """Return the line and description of the first XML error in `template`, or None."""
    tags = JINJA_TAG.sub(lambda code: "\n" * code[0].count("\n"), template)
    parser = expat.ParserCreate()
    open_tags: list[tuple[int, str]] = []
    parser.StartElementHandler = lambda tag, _: open_tags.append((parser.CurrentLineNumber, tag))
    parser.EndElementHandler = lambda _: open_tags.pop()
    try:
        parser.Parse(f"<template>{tags}</template>", True)
    except expat.ExpatError as error:
        if expat.ErrorString(error.code) != expat.errors.XML_ERROR_TAG_MISMATCH:
            hint = "In text, write &lt; for < and &amp; for &, and type other signs as they are"
            return error.lineno, f"a tag is faulty. {hint}"
        if open_tags[1:]:
            return open_tags[-1][0], "<{0}> is not closed by </{0}>".format(open_tags[-1][1])
        return error.lineno, "a tag is closed that was never opened"
    return None
