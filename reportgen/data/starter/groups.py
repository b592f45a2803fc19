"""Detection of the columns that hold codes for groups, and of identifiers that rows repeat."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.column import Column
from reportgen.data.starter.names import has_word, split_words

_MAX_CODES = 5
_MAX_NAMED_CODES = 30
_MIN_GROUPS = 5
_MAX_NAME_LENGTH = 40
_GROUP_WORD = re.compile(
    "group|grp|cond|condition|treat|treatment|trt|tx|arm|randomi[sz]ation|sex|gender|race"
    "|ethnicity|species|site|region|type|category|class|status|code|diet|variety|genotype|strain"
    "|block|rep|replicate|batch|habitat|method|diagnosis|dx|marital|religion|country|gruppe|geschlecht|grupo|sexo"
)
_QUANTITY_WORD = re.compile(
    "n|no|num|number|count|total|size|score|rating|age|dose|time|(day|week|month|year|hour)s?"
)
_INDIVIDUAL = (
    "subject|subj|sub|participant|patient|person|individual|respondent|student|child|volunteer"
    "|animal|mouse|rat|bird|chick|fish|plant|tree"
)
_IDENTIFIER = "id|no|nr|num|number|code|name"
_SUBJECT_NAME = re.compile(rf"({_INDIVIDUAL}) ?({_IDENTIFIER})?|id|[ps] ?id|usubjid|ppt?|ppn|vp")
_CLUSTER_NAME = re.compile(
    "(block|plot|rep|replicate|site|family|litter|nest|colony|cage|tank|pen|herd|school|classroom"
    rf"|clinic|hospital|cent(re|er)|household|village|station|batch) ?({_IDENTIFIER})?|\D* id"
)
_NAMES_BY_LETTERS = ({"F": "female", "M": "male"}, {"N": "no", "Y": "yes"})


@dataclass(frozen=True)
class CodedGroups:
    name_by_code: dict[str, str]
    """From a matching column of text if there is one, and otherwise placeholders."""
    is_nominal: bool
    """Whether the column's name, or the file, says that its numbers are not quantities."""


def find_coded_groups(column: Column, columns: Sequence[Column]) -> CodedGroups | None:
    """Return the codes of `column`, if it may hold some. `columns` are searched for their names."""
    if column.kind == "date" or column.unit or column.has_more_levels_than(_MAX_NAMED_CODES):
        return None
    codes: list[str] = list(column.get_categorical().categories)
    if not 1 < len(codes) <= (~column.missing_mask).sum() / 2:
        return None
    if column.kind == "text":
        if max(map(len, codes)) > 1:
            return None
        for names in _NAMES_BY_LETTERS:
            if {code.upper() for code in codes} == names.keys():
                return CodedGroups({code: names[code.upper()] for code in codes}, True)
        return CodedGroups(_find_code_names(column, columns) or {x: x for x in codes}, True)
    if not all(re.fullmatch(r"-?\d+", code) for code in codes):
        return None
    is_quantity = has_word(column.name, _QUANTITY_WORD)
    has_group_name = has_word(column.name, _GROUP_WORD) and len(split_words(column.name)) <= 2
    is_identifier = _SUBJECT_NAME.fullmatch(_join_words(column))
    is_nominal = bool(is_identifier or (has_group_name and not is_quantity))
    is_counted = int(codes[0]) in (0, 1) and int(codes[-1]) - int(codes[0]) == len(codes) - 1
    is_few = len(codes) <= (_MAX_NAMED_CODES if has_group_name else _MAX_CODES)
    names_from_text = _find_code_names(column, columns) if is_counted else None
    if not (is_nominal or names_from_text or (is_counted and is_few and not is_quantity)):
        return None
    placeholders = {code: f"{column.label} {code}" for code in codes}
    return CodedGroups(names_from_text or placeholders, is_nominal)


def _find_code_names(column: Column, columns: Sequence[Column]) -> dict[str, str] | None:
    """Return the name of each code, from the first text column that matches them one to one."""
    coded = column.get_categorical()
    level_count = len(coded.categories)
    for other in columns:
        if other is column or other.kind != "text" or other.has_more_levels_than(level_count):
            continue
        named = other.get_categorical()
        pairs = np.unique([coded.codes[coded.codes >= 0], named.codes[coded.codes >= 0]], axis=1)
        is_one_to_one = pairs.shape[1] == len(set(pairs[1]) - {-1}) == level_count
        if is_one_to_one and max(map(len, named.categories)) <= _MAX_NAME_LENGTH:
            return {coded.categories[code]: named.categories[name] for code, name in pairs.T}
    return None


@dataclass(frozen=True)
class RepeatedIdentifier:
    column: Column
    group_count: int
    is_subject: bool
    """Whether its name is that of an individual, and not that of a block or a cluster."""

    def is_crossed_with(self, factors: Sequence[Column]) -> bool:
        """Return whether most groups have every combination of the `factors` that vary in them."""
        codes = np.array([x.get_categorical().codes for x in (self.column, *factors)], np.intp)
        codes = codes[:, (codes >= 0).all(axis=0)]
        group_count = len(np.unique(codes[0]))
        within = [x for x in codes[1:] if np.unique([codes[0], x], axis=1).shape[1] > group_count]
        if not within:
            return False
        cell_count = np.prod([len(np.unique(x)) for x in within], dtype=float)
        filled_counts = np.bincount(np.unique([codes[0], *within], axis=1)[0])
        return bool((filled_counts == cell_count).sum() >= 0.9 * group_count)


def find_repeated_identifiers(columns: Sequence[Column]) -> list[RepeatedIdentifier]:
    """Return the `columns` that are named as identifiers and repeat, the subjects first."""
    identifiers = []
    for column in columns:
        is_subject = bool(_SUBJECT_NAME.fullmatch(_join_words(column)))
        if not (is_subject or _CLUSTER_NAME.fullmatch(_join_words(column))):
            continue
        codes = column.get_categorical().codes
        counts = np.bincount(codes[codes >= 0])
        # A few duplicates among unique identifiers are more likely errors than a design.
        is_repeated = (counts > 1).sum() > len(counts) / 4
        if is_repeated and len(counts) >= (3 if is_subject else _MIN_GROUPS):
            identifiers.append(RepeatedIdentifier(column, len(counts), is_subject))
    return sorted(identifiers, key=lambda identifier: not identifier.is_subject)


def find_crossed_identifier(
    columns: Sequence[Column], predictor: Column
) -> RepeatedIdentifier | None:
    """Return the first of `columns` whose every value occurs once at each value of `predictor`."""
    if predictor.has_more_levels_than(_MAX_NAMED_CODES):
        return None
    occasions = predictor.get_categorical()
    group_count, remainder = divmod(len(occasions), max(1, len(occasions.categories)))
    if remainder or not _MIN_GROUPS <= group_count < len(occasions):
        return None
    for column in columns:
        if not column.has_more_levels_than(group_count):
            pairs = np.unique([column.get_categorical().codes, occasions.codes], axis=1)
            if pairs.shape[1] == len(occasions):
                return RepeatedIdentifier(column, group_count, is_subject=False)
    return None


def _join_words(column: Column) -> str:
    return " ".join(split_words(column.name)).lower()
