"""YAML parser that records each key's line. Scalars stay strings, preserving `No` and `010`."""

from dataclasses import dataclass, field

import yaml

from reportgen.errors import ConfigKey, ReportError

MAX_DEPTH = 20
MAX_VALUES = 100_000

_QUOTING_HINT = "Put a value in quotes if it holds a colon or starts with a symbol."
_HINT_BY_ERROR_TEXT = {
    "'\\t'": "Indent with spaces, not tabs.",
    "'`'": "Remove the line of backticks.",
    "double-quoted": "Close the quote, and write a path with / in place of \\.",
    "quoted scalar": "Close the quote.",
    "flow": "Close each [ and {, put a comma between items, and quote any that holds a bracket.",
    "simple key": "Write each line as `key: value`, with a space after the colon.",
    "single document": "Remove the line of dashes.",
    "block": f"Indent the keys of one group alike. {_QUOTING_HINT}",
    "mapping values": f"Check the indentation, and the space after each colon. {_QUOTING_HINT}",
}


class LineError(ReportError):
    """A config error located by line number instead of by key."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class ParsedYaml:
    """The values of a YAML document, and the 1-based line number of each key."""

    values: object = None
    lines: dict[ConfigKey, int] = field(default_factory=dict)
    errors: list[LineError] = field(default_factory=list)
    """Recoverable errors, after which `values` can still be validated."""


def parse_yaml(text: str) -> ParsedYaml:
    """Parse `text`. Raise `LineError` if the error prevents reading any values."""
    parsed = ParsedYaml()
    # Text copied from a web page has no-break spaces where YAML needs plain ones.
    if root := _compose_root_node(text.replace("\N{NO-BREAK SPACE}", " ")):
        parsed.values = _NodeConverter(parsed).convert_node(root, (), depth=0)
    return parsed


def _compose_root_node(text: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise _create_syntax_error(error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise LineError("This is not plain text. Save the config as plain text.", line) from None
    except RecursionError:
        raise _create_depth_error(1) from None
    return root


def _create_syntax_error(error: yaml.MarkedYAMLError) -> LineError:
    error_text = f"{error.context} {error.problem}"
    hint = next(
        (hint for fragment, hint in _HINT_BY_ERROR_TEXT.items() if fragment in error_text),
        _QUOTING_HINT,
    )
    # PyYAML detects an unclosed bracket or quote far below the line that opened it.
    is_unclosed = any(fragment in error_text for fragment in ("flow", "quoted", "simple key"))
    mark = error.context_mark if is_unclosed else error.problem_mark
    return LineError(f"This line is not valid YAML. {hint}", mark.line + 1 if mark else 1)


def _create_depth_error(line: int) -> LineError:
    return LineError(f"The config is nested over the limit of {MAX_DEPTH} levels.", line)


def _get_line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


@dataclass
class _NodeConverter:
    """Converts YAML nodes to Python values, recording line numbers and errors in `parsed`."""

    parsed: ParsedYaml
    node_count: int = 0

    def convert_node(self, node: yaml.Node, key: ConfigKey, depth: int) -> object:
        self.node_count += 1
        if depth > MAX_DEPTH:
            raise _create_depth_error(_get_line(node))
        if self.node_count > MAX_VALUES:
            raise LineError(
                f"The config is over the limit of {MAX_VALUES:,} values, counting each use of "
                "an alias. Split it into several.",
                _get_line(node),
            )
        if node.tag not in ("tag:yaml.org,2002:" + tag for tag in ("str", "seq", "map")):
            raise LineError(
                "Tags are not read. Put a value that starts with ! in quotes.", _get_line(node)
            )
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, key, depth + 1)
        self.parsed.lines |= {(*key, i): _get_line(item) for i, item in enumerate(node.value)}
        return [self.convert_node(item, (*key, i), depth + 1) for i, item in enumerate(node.value)]

    def _convert_mapping(
        self, node: yaml.MappingNode, key: ConfigKey, depth: int
    ) -> dict[str, object]:
        merged: dict[str, object] = {}
        values: dict[str, object] = {}
        # Merged keys come first, so that the lines of the keys that override them are kept.
        for name, value in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            if not isinstance(name, yaml.ScalarNode):
                raise LineError(f"A key must be a plain name. {_QUOTING_HINT}", _get_line(name))
            child_key = (*key, name.value)
            if name.value == "<<":
                merged |= self._resolve_merge_key(value, key, depth)
            elif node.flow_style and value.end_mark.index == name.end_mark.index:
                message = (
                    f'"{name.value}" stands alone. Put a list in square brackets, as in [a, b], '
                    "and text that holds a comma in quotes. Write a number as 1.5, not 1,5."
                )
                self.parsed.errors.append(LineError(message, _get_line(name)))
            elif name.value in values:
                first_line = self.parsed.lines[child_key]
                message = f'"{name.value}" is also given on line {first_line}. Keep one.'
                self.parsed.errors.append(LineError(message, _get_line(name)))
            else:
                self.parsed.lines[child_key] = _get_line(name)
                values[name.value] = self.convert_node(value, child_key, depth)
        return merged | values

    def _resolve_merge_key(self, node: yaml.Node, key: ConfigKey, depth: int) -> dict[str, object]:
        merged: dict[str, object] = {}
        for part in reversed(node.value if isinstance(node, yaml.SequenceNode) else [node]):
            if not isinstance(values := self.convert_node(part, key, depth), dict):
                raise LineError("`<<` takes the alias of a group of keys.", _get_line(node))
            merged |= values
        return merged
