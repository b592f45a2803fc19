"""Assign each entry of `exclude` to a data file, since a row number applies to only one file."""

from collections.abc import Collection
from dataclasses import replace
from os.path import realpath
from pathlib import Path, PurePath

from reportgen.config.loader import LoadedConfig, replace_data_path
from reportgen.config.schema import Exclusion
from reportgen.errors import ConfigKey, ReportError, attach_config_key, suggest_choice


def resolve_files(
    config: LoadedConfig, files: Collection[Path], has_data_override: bool
) -> list[Path | None]:
    """Return the member of `files` that each exclusion applies to.

    With `has_data_override` (--data), an exclusion for a file that is not read gives None.
    """
    exclusion_files = []
    for index, entry in enumerate(config.report_config.exclude):
        with attach_config_key("exclude", index):
            exclusion_files.append(_resolve_file(entry, config, files, has_data_override))
    return exclusion_files


def restrict_to_file(
    config: LoadedConfig, file: Path, exclusion_files: list[Path | None]
) -> LoadedConfig:
    """Return `config` with `file` as its data, and only the exclusions that apply to `file`."""
    if file == config.report_config.data.path and all(
        exclusion_file == file for exclusion_file in exclusion_files
    ):
        return config
    kept_indices = [
        index for index, exclusion_file in enumerate(exclusion_files) if exclusion_file == file
    ]
    file_exclusions = tuple(config.report_config.exclude[index] for index in kept_indices)
    report_config = replace_data_path(config.report_config, file).model_copy(
        update={"exclude": file_exclusions}
    )
    line_numbers: dict[ConfigKey, int] = {
        ("exclude", new_index): line
        for new_index, old_index in enumerate(kept_indices)
        if (line := config.key_lines.get(("exclude", old_index)))
    }
    return replace(
        config,
        report_config=report_config,
        key_lines={**config.key_lines, **line_numbers} if line_numbers else config.key_lines,
    )


def _resolve_file(
    entry: Exclusion, config: LoadedConfig, files: Collection[Path], has_data_override: bool
) -> Path | None:
    if entry.file is None:
        file, *other_files = files
        if other_files or config.has_data_glob:
            raise ReportError(
                "with several data files, each entry of `exclude` must say which one it is for. "
                f"Add `file: {file.name}`, or the like."
            )
        if entry.row and realpath(file) != realpath(config.report_config.data.path):
            raise ReportError(
                f"row {entry.row} is excluded from "
                f"{config.report_config.data.path.name}, but --data names "
                "another file. Add `file:` to say which one is meant, or exclude by `id`."
            )
        return file
    configured_path = PurePath(entry.file.replace("\\", "/"))
    matches = [file for file in files if file == config.path.parent / configured_path] or [
        file for file in files if file.parts[-len(configured_path.parts) :] == configured_path.parts
    ]
    if matches[1:]:
        raise ReportError(
            f'"{configured_path}" could be {matches[0]} or {matches[1]}. Add its folder.'
        )
    if not (matches or has_data_override):
        hint = suggest_choice(configured_path.name, (file.name for file in files))
        raise ReportError(f'"{configured_path}" is not one of the data files. {hint}')
    return matches[0] if matches else None
