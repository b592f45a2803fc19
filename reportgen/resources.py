"""Lookup of the built-in templates and of the custom templates that a config names."""

from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path

from reportgen.config.files import decode_text, read_bytes
from reportgen.config.presentation import Presentation
from reportgen.errors import ReportError, attach_config_key

_PACKAGE_DIRECTORY = Path(__file__).parent
# Inside the package in a wheel, beside it in a clone.
TEMPLATE_DIRECTORY = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "templates").is_dir() else _PACKAGE_DIRECTORY.parent
) / "templates"
TEMPLATE_PATTERNS = (
    "*.j2",
    "*/*.j2",
    "*/*/*.j2",
    *(f"page/*.{extension}" for extension in ("css", "html", "js", "tex")),
    "references/*.toml",
)
MAX_TEMPLATE_COUNT = 500
MAX_TEMPLATE_BYTES = 1_000_000


def find_template_files(directory: Path) -> dict[str, Path]:
    """Return the template paths in `directory`, keyed by template name."""
    paths = sorted(path for pattern in TEMPLATE_PATTERNS for path in directory.glob(pattern))
    return {
        path.relative_to(directory).as_posix(): path
        for path in paths
        if not path.name.startswith(".")
    }


def read_templates(config: Presentation, base_directory: Path) -> Mapping[str, str]:
    """Return the source of each custom template in `config.templates`, by name.

    A relative path is resolved against `base_directory`.
    """
    if config.templates is None:
        return {}
    directory = base_directory / expanduser(config.templates)  # noqa: PTH111
    with attach_config_key("templates"):
        files = find_template_files(directory)
        if not files:
            problem = "holds no templates" if directory.is_dir() else "does not exist"
            raise ReportError(
                f"The folder {directory} {problem}. "
                f"`reportgen templates {directory}` makes it a set."
            )
        if len(files) > MAX_TEMPLATE_COUNT:
            raise ReportError(
                f"{directory} holds over {MAX_TEMPLATE_COUNT} templates. Name a smaller folder."
            )
        return {
            name: decode_text(read_bytes(path, MAX_TEMPLATE_BYTES), name)[0]
            for name, path in files.items()
        }
