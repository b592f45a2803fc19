"""Detects mistakes in custom templates that Jinja would silently ignore."""

import re
from collections.abc import Iterator, Mapping

from jinja2 import Environment, TemplateSyntaxError, nodes

from reportgen.document.template_errors import create_template_error
from reportgen.errors import ReportError, suggest_choice
from reportgen.resources import TEMPLATE_DIRECTORY, find_template_files

BLOCK_TAG = re.compile(r"\{%[-+]?\s*block\s+(\w+)")


def lint_templates(custom_templates: Mapping[str, str]) -> None:
    """Raise ReportError at the first mistake in `custom_templates` (source by name)."""
    builtin_templates = {
        name: path.read_text("utf-8")
        for name, path in find_template_files(TEMPLATE_DIRECTORY).items()
    }
    if not any(
        name in builtin_templates or name.startswith("references/") for name in custom_templates
    ):
        first_name = next(iter(custom_templates))
        message = f"reportgen has no template called {first_name}, so it would not be used."
        raise ReportError(f"{message} Put your changes in custom.j2.", ("templates",))
    for name, source in custom_templates.items():
        if name.endswith((".j2", ".html")) and source != builtin_templates.get(name):
            others = [
                *builtin_templates.items(),
                *(item for item in custom_templates.items() if item[0] != name),
            ]
            related_sources = (
                other_source
                for other_name, other_source in others
                if other_name.startswith("styles/") == name.startswith("styles/")
            )
            for line, cause in _find_mistakes(
                name, source, set(BLOCK_TAG.findall("".join(related_sources)))
            ):
                raise create_template_error(name, line, cause)


def _find_mistakes(name: str, source: str, known_blocks: set[str]) -> Iterator[tuple[int, str]]:
    """Yield the line number and description of each mistake in the template `source`."""
    try:
        template = Environment().parse(source)
    except TemplateSyntaxError as error:
        yield error.lineno, str(error.message)
        return
    if not template.find(nodes.Extends):
        if name == "custom.j2" and "<section" not in source:
            yield 1, "it must begin with {% extends model_template %}"
        return
    for node in template.body:
        if isinstance(node, nodes.Block) and node.name not in known_blocks:
            hint = suggest_choice(node.name, sorted(known_blocks))
            yield node.lineno, f'there is no block called "{node.name}". {hint}'
        for child in node.nodes if isinstance(node, nodes.Output) else ():
            literal = getattr(child, "data", "an expression")
            if literal.strip():
                line = child.lineno + literal[: -len(literal.lstrip())].count("\n")
                yield line, "text outside a {% block %} is never shown. Move it into one"
