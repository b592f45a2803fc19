"""Cells of a text column that may or may not be levels of their own: NA, a dash, Co beside CO.

Every `counts` parameter is the number of rows by spelling, without the missing-value markers.
"""

import re
from collections.abc import Mapping
from typing import Literal

MarkerRole = Literal["missing", "level", "ambiguous"]

_REGION_CODES = frozenset(("AF", "AS", "EU", "OC", "SA", "EMEA", "APAC", "LATAM", "EUR", "ASIA"))
# Beside one of these, NA is as likely to be North America as a missing value.
_UNAMBIGUOUS_REGIONS = re.compile("EU|EMEA|APAC|LATAM|R[oO]W|(?i:rest of (?:the )?world)")
_DASHES = frozenset("-–—−")
_SIGNS = re.compile(r"[-–—−+±/() ]*[+±][-–—−+±/() ]*")
_POSITIVE_WORDS = re.compile(r"(?i)pos(?:itive?)?|x|✓|present")
_SYMBOL = re.compile(r"[0-9. ]*(?:[A-Za-z][0-9]*){1,3}")
# Short words that people type in either case, with one meaning.
_COMMON_WORDS = re.compile(
    "[mfwynt]|no|yes|ja|si|oui|non|wt|ko|het|low|mid|med|hi|lo|old|new|on|off|ok|pre|red|wet|dry"
    "|ctl|con|pos|neg|man|men|boy|day|sun|top|hot|am|pm|us|usa|uk|[ivx]+"
)
_MIN_GROUP_SIZE = 3


def classify_marker(
    marker: str, marker_count: int, counts: Mapping[str, int], is_missing_elsewhere: bool
) -> MarkerRole:
    """Return the role of the default missing-value `marker`, which `marker_count` rows have.

    `is_missing_elsewhere` is whether the file's numeric columns also have the marker.
    """
    if marker in _DASHES:
        if any(map(_SIGNS.fullmatch, counts)):
            return "level"
        is_balanced = marker_count >= _MIN_GROUP_SIZE and set(counts.values()) == {marker_count}
        is_negative = len(counts) == 1 or any(map(_POSITIVE_WORDS.fullmatch, counts))
        return "ambiguous" if is_balanced or is_negative else "missing"
    if marker != "NA" or is_missing_elsewhere:
        return "missing"
    if len(_REGION_CODES.intersection(counts)) > max(1, len(counts) / 2):
        return "level"
    code_count = sum(bool(re.fullmatch("[A-Z]{2}", spelling)) for spelling in counts)
    is_genotype = all(re.fullmatch("[ACGT]{2}|[AB]{2}", spelling) for spelling in counts)
    is_code = code_count > max(1, len(counts) / 2) and not is_genotype
    has_region = any(map(_UNAMBIGUOUS_REGIONS.fullmatch, counts))
    return "ambiguous" if is_code or has_region else "missing"


def find_case_conflict(counts: Mapping[str, int]) -> tuple[str, str] | None:
    """Return two short symbols that differ only in case and are both too common for typos."""
    commonest_by_key: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda spelling: -counts[spelling]):
        key = spelling.lower()
        commonest = commonest_by_key.setdefault(key, spelling)
        if (
            commonest != spelling
            and _SYMBOL.fullmatch(spelling)
            and not _COMMON_WORDS.fullmatch(key)
            and counts[spelling] >= max(2, counts[commonest] / 5)
        ):
            return commonest, spelling
    return None
