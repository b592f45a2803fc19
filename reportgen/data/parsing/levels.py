"""Converting cells to factor levels, merging variant spellings of the same value."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import BoolArray, FloatArray
from reportgen.data.parsing.cells import Strings, factorize_strings, match_regex, to_mask

_MAX_INSPECTED_VALUES = 2_000


@dataclass(frozen=True, eq=False)
class Levels:
    categories: pd.Categorical
    merged: tuple[tuple[str, str], ...]
    """A (spelling, level) pair for each variant spelling that was merged into a level."""
    is_case_sensitive: bool

    def match_rows(self, level: str) -> BoolArray:
        """Return the mask of the rows whose level is `level`, in any variant spelling."""
        names = pa.array(self.categories.categories, pa.string())
        level_key = _compute_level_keys(_clean_strings(pa.array([level])), self.is_case_sensitive)[
            0
        ]
        is_match = to_mask(pc.equal(_compute_level_keys(names, self.is_case_sensitive), level_key))
        return np.isin(self.categories.codes, np.flatnonzero(is_match))


def build_levels(
    text: Strings, rank: FloatArray | None, missing: BoolArray, listed_levels: Sequence[str] = ()
) -> Levels:
    """Return the levels of the cells of `text` that are not `missing`.

    Levels are sorted by `rank` if it is given, then by code point after lower-casing. Letter case
    separates levels if two of the config's `listed_levels` differ only in case.
    """
    spellings, spelling_indices = factorize_strings(text.filter(~missing))
    spellings = _clean_strings(spellings)
    is_case_sensitive = _are_genotypes(spellings) or (
        len(set(map(str.lower, listed_levels))) < len(set(listed_levels))
    )
    keys = _compute_level_keys(spellings, is_case_sensitive)
    level_indices = np.asarray(pc.rank(keys, tiebreaker="dense"), dtype=np.intp) - 1
    # A level is named by its most frequent spelling.
    frequency_order = np.lexsort((-np.bincount(spelling_indices), level_indices))
    names = spellings.take(
        frequency_order[np.unique(level_indices[frequency_order], return_index=True)[1]]
    )
    ranks = np.zeros(len(names))
    if rank is not None:
        ranks[level_indices[spelling_indices]] = rank[~missing]
    order = np.argsort(ranks, kind="stable")
    codes = np.full(len(text), -1)
    codes[~missing] = np.argsort(order)[level_indices[spelling_indices]]
    levels = pd.Index(names.take(order).to_pandas(), dtype="str")
    is_variant = pc.not_equal(spellings, names.take(level_indices))
    merged = (
        spellings.filter(is_variant).to_pylist(),
        names.take(level_indices).filter(is_variant).to_pylist(),
    )
    # The copy drops the Python strings that pandas created to check that the levels are unique.
    categories = deepcopy(pd.Categorical.from_codes(codes, levels))
    return Levels(categories, tuple(zip(*merged, strict=True)), is_case_sensitive)


def format_numbers(text: Strings, numbers: FloatArray) -> Strings:
    """Return `numbers` as canonical text: 8.0 as 8, and 1,5 as 1.5.

    Digit-only cells of `text` are unchanged, because 010 and long serial numbers are codes.
    """
    is_integer = (numbers == np.round(numbers)) & (np.abs(numbers) < 2**53)
    integers = pa.array(np.where(is_integer, numbers, 0).astype(np.int64)).cast(pa.string())
    formatted = pc.if_else(is_integer, integers, pa.array(numbers).cast(pa.string()))
    return pc.if_else(np.isnan(numbers) | match_regex(text, "^[0-9]+$"), text, formatted)


def has_hierarchical_codes(text: Strings) -> bool:
    """Return whether `text` has a code such as 1.10 as well as both 1.1 and 1.9.

    Then 1.10 is the tenth of a series, and not equal to 1.1.
    """
    codes = pc.unique(text.filter(match_regex(text, r"^[0-9]+\.[1-9][0-9]?$")))
    code_set = set(codes[:_MAX_INSPECTED_VALUES].to_pylist())
    multiples_of_ten = (code.split(".") for code in code_set if code.endswith("0"))
    return any(
        {f"{major}.{minor[:-1]}", f"{major}.{int(minor) - 1}"} <= code_set
        for major, minor in multiples_of_ten
    )


def _clean_strings(text: Strings) -> Strings:
    spaced = pc.replace_substring_regex(text, r"[\s\pZ]+", " ")
    return pc.utf8_normalize(pc.utf8_trim_whitespace(spaced), "NFC")


def _are_genotypes(spellings: Strings) -> bool:
    """Return whether `spellings` are case-sensitive allele pairs, such as AA, Aa or AaBb."""
    names = spellings[:_MAX_INSPECTED_VALUES].to_pylist()
    paired = [name for name in names if re.fullmatch(r"(?i)(?:([a-z])/?\1)+", name)]
    return len(paired) > len(names) / 2 and any(
        not (pair.islower() or pair.isupper()) for pair in paired
    )


def _compute_level_keys(text: Strings, is_case_sensitive: bool) -> Strings:
    """Return comparison keys for `text`, which are equal for spellings of the same level."""
    if is_case_sensitive:
        return text
    lower = pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))
    # Arrow takes milliseconds to compile the class of all letters, at every call.
    if not pc.any(pc.ends_with(lower, ".")).as_py():
        return lower
    return pc.replace_substring_regex(lower, r"(\pL)\.$", r"\1")
