"""`AnswerKey`: the assigned model, and refits of the models that submissions declare."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from reportgen.config.models.linear import LinearOptions
from reportgen.config.schema import ReportConfig, VariableConfig
from reportgen.data.parsing.cells import normalize_name
from reportgen.data.preparation.sample_builder import build_sample
from reportgen.data.table import Column, DataTable
from reportgen.errors import ReportError, attach_config_key
from reportgen.families import fit_model
from reportgen.feedback.answers.model import ReferenceModel
from reportgen.feedback.parsing.formulas import Formula, Operand
from reportgen.feedback.parsing.vocabulary import Vocabulary

MAX_FILTER_LEVELS = 6
MAX_FACTOR_LEVELS = 20
MAX_TERMS = 30
MAX_NAMED_COLUMNS = 200

type ConfigChanges = Mapping[str, object]


@dataclass(frozen=True, eq=False)
class AnswerKey:
    """Any model but `assigned` is fitted on first use, and then shared by the class."""

    table: DataTable
    assigned: ReferenceModel
    common_key: AnswerKey | None = None
    """For one student's data, the key of the class, whose column names and types it shares."""
    _refits: dict[Formula, ReferenceModel | None] = field(default_factory=dict)

    @classmethod
    def from_table(
        cls, table: DataTable, config: ReportConfig, common_key: AnswerKey | None = None
    ) -> AnswerKey:
        assigned = ReferenceModel(config, fit_model(build_sample(table, config), config), (), True)
        assigned.predictions  # noqa: B018 - raise an error in `predict` before any submission
        for name in config.feedback.aliases:
            with attach_config_key("feedback", "aliases", name):
                assigned.sample.table.get_column(name)
        return cls(table, assigned, common_key)

    @property
    def config(self) -> ReportConfig:
        return self.assigned.config

    @cached_property
    def _columns(self) -> dict[str, Column]:
        """The columns by name, spelled as in the sample for those that the model uses."""
        sample = self.assigned.sample
        names = {
            sample.table.get_column(v.name): v.name for v in (sample.response, *sample.predictors)
        }
        columns = (*names, *sample.table.columns[:MAX_NAMED_COLUMNS])
        return {names.get(column, column.name): column for column in columns}

    @cached_property
    def usable_columns(self) -> list[str]:
        """The names of the columns that can be predictors, which excludes text such as ids."""
        if self.common_key:
            return self.common_key.usable_columns
        return [
            name
            for name, column in self._columns.items()
            if column.kind != "text" or not column.has_more_levels_than(MAX_FACTOR_LEVELS)
        ]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.common_key:
            return self.common_key.vocabulary
        sample, config = self.assigned.sample, self.config
        aliases = {normalize_name(name): names for name, names in config.feedback.aliases.items()}
        spellings = {
            name: [name, sample.options.get_label(column), *aliases.get(normalize_name(name), ())]
            for name, column in self._columns.items()
            if name in self.usable_columns or name in config.columns
        }
        model_names = [variable.name for variable in (sample.response, *sample.predictors)]
        # A column that only selects rows is not a sign of another model.
        selectors = {normalize_name(name) for name in config.columns}
        return Vocabulary(
            sample.response.name,
            {name: spellings.get(name, [name]) for name in model_names},
            {
                name: names
                for name, names in spellings.items()
                if normalize_name(name) not in selectors
            },
            {factor.name: factor.levels for factor in sample.factors},
            config.study.subjects or "",
        )

    def refit(self, formula: Formula) -> ReferenceModel | None:
        """Return the fit of `formula` to the data, or None if it cannot be fitted."""
        if formula not in self._refits:
            is_small = len(formula.terms) <= MAX_TERMS
            self._refits[formula] = self._fit(self._get_changes(formula)) if is_small else None
        return self._refits[formula]

    def _get_changes(self, formula: Formula) -> ConfigChanges:
        is_same_response = formula.response.column == self.assigned.sample.response.name
        variables: dict[str, VariableConfig] = {}
        operands = (formula.response, *formula.operands)
        for operand in operands:
            options = self._get_options(operand.column)
            is_categorical = any(o.is_categorical for o in operands if o.column == operand.column)
            variables[operand.column] = options.model_copy(
                update={
                    "transform": operand.transform,
                    "degree": max(o.degree for o in operands if o.column == operand.column),
                    "type": "categorical" if is_categorical else None,
                    "centre": False,
                }
            )
        used_names = set(map(normalize_name, variables))
        other_variables = {
            n: v for n, v in self.config.variables.items() if normalize_name(n) not in used_names
        }
        return {
            "response": formula.response.column,
            "predictors": tuple(dict.fromkeys(operand.column for operand in formula.operands)),
            "interactions": tuple(
                sorted(tuple(sorted(c)) for c in formula.term_columns if len(c) > 1)
            ),
            "variables": other_variables | variables,
            "intercept": formula.has_intercept,
            "model": self.config.model if is_same_response else LinearOptions(),
            "blocks": (),
            "covariates": (),
            "null_slope": None,
            "predict": self.config.predict
            if formula.term_columns == self.assigned.term_columns and is_same_response
            else (),
        }

    def _get_options(self, name: str) -> VariableConfig:
        options = {normalize_name(key): value for key, value in self.config.variables.items()}
        return options.get(normalize_name(name), VariableConfig())

    def _fit(self, changes: ConfigChanges, mistakes: tuple[str, ...] = ()) -> ReferenceModel | None:
        config = self.config.model_copy(update={**changes, "standard_errors": "classical"})
        with suppress(ReportError):
            model = ReferenceModel(
                config, fit_model(build_sample(self.table, config), config), mistakes
            )
            model.predictions  # noqa: B018 - a point may be outside the domain of this model
            return model
        return None

    @cached_property
    def variants(self) -> list[ReferenceModel]:
        """Versions of the assigned model: those that are as right as it, then by mistake count."""
        combinations = list(product(self._list_row_choices(), self._list_scales()))[1:]
        models = [
            self._fit({**row_changes, **scale_changes}, tuple(filter(None, (row_code, scale_code))))
            for (row_changes, row_code), (scale_changes, scale_code) in combinations
        ]
        if self.assigned.is_straight_line and not self.assigned.fit.link:
            predictor, response = self.assigned.sample.predictors[0].name, self.config.response
            swap = {"response": predictor, "predictors": (response,), "predict": ()}
            models.append(self._fit(swap, ("swapped_variables",)))
        return sorted(filter(None, models), key=lambda model: len(model.mistakes))

    def _list_row_choices(self) -> Iterator[tuple[ConfigChanges, str]]:
        yield {}, ""
        where = self.config.where
        if self.config.exclude:
            yield {"exclude": ()}, "wrong_rows"
        if len(where) > 1:
            yield {"where": {}}, "wrong_rows"
        for name, rule in where.items():
            other_rules = {key: value for key, value in where.items() if key != name}
            yield {"where": other_rules}, "wrong_rows"
            column = self.assigned.sample.table.get_column(name)
            if isinstance(rule, tuple) and not column.has_more_levels_than(MAX_FILTER_LEVELS):
                for level in column.get_categorical().categories:
                    if normalize_name(level) not in map(normalize_name, rule):
                        yield {"where": {**other_rules, name: (level,)}}, "wrong_rows"

    def _list_scales(self) -> Iterator[tuple[ConfigChanges, str]]:
        yield {}, ""
        variables = self.config.variables

        def set_transforms(transforms: Mapping[str, str | None]) -> ConfigChanges:
            changed = {
                n: variables[n].model_copy(update={"transform": t}) for n, t in transforms.items()
            }
            return {"variables": variables | changed}

        names = [name for name, options in variables.items() if options.transform]
        other_base = {"log": "log10", "log10": "log"}
        if logs := {
            n: other_base[t] for n in names if (t := variables[n].transform or "") in other_base
        }:
            yield set_transforms(logs), ""
        for subset in dict.fromkeys([tuple(names), *((name,) for name in names)]) if names else ():
            yield set_transforms(dict.fromkeys(subset)), "wrong_transform"

    def build_additive_formula(self, predictors: Sequence[str]) -> Formula:
        """Return the formula of the assigned response on the columns `predictors`."""
        response, *operands = (
            Operand(name, self._get_options(name).transform)
            for name in (self.assigned.sample.response.name, *predictors)
        )
        formula = Formula(response, frozenset(frozenset([operand]) for operand in operands))
        return mark_factors(formula, set(self.vocabulary.levels))


def mark_factors(formula: Formula, factor_columns: set[str]) -> Formula:
    """Return `formula` with the columns in `factor_columns` treated as categorical."""
    terms = (
        frozenset(
            replace(o, is_categorical=True) if o.column in factor_columns else o for o in term
        )
        for term in formula.terms
    )
    return replace(formula, terms=frozenset(terms))
