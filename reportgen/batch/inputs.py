"""`InputRecord`: the inputs of a batch, as digests that can be checked without parsing."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from pydantic import Field

from reportgen.batch.datafile import DataFile
from reportgen.batch.options import RunOptions
from reportgen.batch.ownership import SourceTracker
from reportgen.batch.plan import ReportRequest
from reportgen.batch.sources import find_config_files, find_data_files
from reportgen.batch.summary import StoredRecord, compute_fingerprint
from reportgen.config.files import read_bytes
from reportgen.config.loader import MAX_CONFIG_BYTES
from reportgen.config.presentation import Presentation
from reportgen.errors import ReportError
from reportgen.resources import read_templates

FileSignature = tuple[int, str]
"""A data file's size and digest."""


class ConfigInputs(StoredRecord):
    name: str
    digest: str
    data: dict[str, dict[str, FileSignature]]
    """Keyed by the path or pattern in the config, then by each file that it matched."""
    templates: dict[str, str]
    """The digest of each template directory."""


class InputRecord(StoredRecord):
    options_digest: Annotated[str, Field(alias="asked")]
    configs: tuple[ConfigInputs, ...]

    def is_up_to_date(self, options: RunOptions) -> bool:
        """Return whether a run with `options` would read exactly the recorded inputs."""
        paths = find_config_files(options.config_paths)
        if self.options_digest != _hash_options(options) or len(paths) != len(self.configs):
            return False
        pairs = list(zip(paths, self.configs, strict=True))
        digests = _DigestCache()
        try:
            return all(_is_config_unchanged(*pair) for pair in pairs) and all(
                _is_data_unchanged(*pair, options.data_override, digests) for pair in pairs
            )
        except ReportError, OSError:
            return False


class InputRecorder:
    """Records inputs at the time they are read, since a file may change during the batch."""

    def __init__(self, options: RunOptions) -> None:
        self._options_digest = _hash_options(options)
        self._configs: dict[Path, ConfigInputs] = {}

    def record_request(
        self, request: ReportRequest, data: DataFile, templates: Mapping[str, str]
    ) -> None:
        config = request.config
        empty_record = ConfigInputs(
            name=config.path.name, digest=config.file_digest, data={}, templates={}
        )
        config_inputs = self._configs.setdefault(config.path, empty_record)
        files = config_inputs.data.setdefault(str(config.raw_data_path), {})
        files[request.file or config.report_config.data.path.name] = len(data.content), data.digest
        if config.report_config.templates:
            config_inputs.templates[config.report_config.templates] = _hash_templates(templates)

    def build_record(self, paths: Sequence[Path]) -> InputRecord | None:
        """Return the record of the configs in `paths`, unless it would store an absolute path."""
        for config_inputs in self._configs.values():
            if any(
                Path(path).is_absolute() for path in (*config_inputs.data, *config_inputs.templates)
            ):
                return None
        return InputRecord(
            options_digest=self._options_digest,
            configs=tuple(self._configs[path] for path in paths),
        )


class _DigestCache(dict[Path, str]):
    def __missing__(self, path: Path) -> str:
        return self.setdefault(path, DataFile.read(path).digest)


def _hash_options(options: RunOptions) -> str:
    paths = map(SourceTracker(options.output_directory).encode_path, options.config_paths)
    return compute_fingerprint(
        list(paths),
        list(options.formats),
        list(options.combine),
        options.is_draft,
        not options.data_override,
    )


def _hash_templates(templates: Mapping[str, str]) -> str:
    return compute_fingerprint(sorted(templates.items()))


def _is_config_unchanged(path: Path, recorded: ConfigInputs) -> bool:
    return (
        path.name == recorded.name
        and sha256(read_bytes(path, MAX_CONFIG_BYTES)).hexdigest() == recorded.digest
        and all(
            _hash_templates(read_templates(Presentation(templates=directory), path.parent))
            == digest
            for directory, digest in recorded.templates.items()
        )
    )


def _is_data_unchanged(
    path: Path, recorded: ConfigInputs, data_override: Path | None, digests: _DigestCache
) -> bool:
    for configured_path, signatures in recorded.data.items():
        matches = find_data_files(path.parent, Path(configured_path), data_override)
        files = {match.relative_name or match.path.name: match.path for match in matches}
        # Compare sizes first: that detects most changes without reading the file.
        if files.keys() != signatures.keys() or any(
            files[name].stat().st_size != size or digests[files[name]] != digest
            for name, (size, digest) in signatures.items()
        ):
            return False
    return True
