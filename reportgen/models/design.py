"""The design that a config's predictors, interactions and intercept specify."""

from itertools import combinations

from reportgen.config.schema import ReportConfig
from reportgen.data.sample import Sample
from reportgen.errors import ReportError, attach_config_key
from reportgen.stats.design import Design, Term


def build_design(sample: Sample, config: ReportConfig) -> Design:
    """Return the design of `config` for `sample`.

    An interaction implies its lower-order interactions, without which the fit would depend on the
    factor coding.
    """
    terms: dict[Term, None] = {}
    for index, names in enumerate(config.interactions):
        with attach_config_key("interactions", index):
            named = {sample.get_predictor(name) for name in names}
            if len(named) < len(names):
                raise ReportError("a predictor cannot interact with itself. Use `degree: 2`.")
        variables = [variable for variable in sample.predictors if variable in named]
        for size in range(2, len(variables) + 1):
            terms |= dict.fromkeys(map(Term, combinations(variables, size)))
    interactions = sorted(terms, key=lambda term: len(term.variables))
    return Design(sample.predictors, config.intercept, tuple(interactions))
