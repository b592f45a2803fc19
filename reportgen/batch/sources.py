"""Find a run's input files: configs in directories, and data files that match patterns."""

# os.path returns False on a permission error, which leaves the file's reader to report it.
# ruff: noqa: PTH112

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from reportgen.batch.publish import is_published_file
from reportgen.config.batch import has_glob_characters, is_data_glob
from reportgen.errors import ReportError


@dataclass(frozen=True)
class DataFileMatch:
    path: Path
    relative_name: str = ""
    """The path from the pattern's first wildcard component. Empty without a pattern."""


def find_config_files(paths: Sequence[Path]) -> list[Path]:
    """Return `paths` with each directory replaced by its configs.

    A directory with none is kept, so that planning reports it as an error.
    """
    files = [file for path in paths for file in _list_configs(path) or [path]]
    return list({file.absolute(): file for file in files}.values())


def _list_configs(directory: Path) -> list[Path]:
    if not os.path.isdir(directory):
        return []
    names = (name for pattern in ("*.yaml", "*.yml") for name in _match_pattern(pattern, directory))
    return [directory / name for name in sorted(names)]


def find_data_files(
    config_directory: Path, configured_path: Path, data_override: Path | None
) -> list[DataFileMatch]:
    """Return the files that match `data_override` (--data), or else `configured_path`.

    The latter is relative to `config_directory`.
    """
    root, path_or_pattern = (
        (Path(), data_override) if data_override else (config_directory, configured_path)
    )
    if not is_data_glob(root, path_or_pattern):
        # One file in place of a pattern is still one of many.
        return [
            DataFileMatch(
                root / path_or_pattern,
                path_or_pattern.name if is_data_glob(config_directory, configured_path) else "",
            )
        ]
    literal_part_count = len(
        list(takewhile(lambda part: not has_glob_characters(part), path_or_pattern.parts))
    )
    matches = [
        DataFileMatch(root / name, "/".join(Path(name).parts[literal_part_count:]))
        for name in sorted(_match_pattern(str(path_or_pattern), root))
        if _is_data_candidate(root / name)
    ]
    if not matches:
        raise ReportError(
            f"no file matches {root / path_or_pattern}. Check the pattern.", ("data",)
        )
    return matches


def _is_data_candidate(path: Path) -> bool:
    """Exclude directories, published files, and Office lock files (named ~$...)."""
    return not (path.name.startswith("~$") or os.path.isdir(path) or is_published_file(path))


def _match_pattern(pattern: str, root: Path) -> list[str]:
    """Unlike `Path.glob`, accept an absolute `pattern` and skip hidden files."""
    return glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
