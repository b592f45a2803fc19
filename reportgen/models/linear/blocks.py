"""Hierarchical regression: the contribution of each block of predictors after earlier blocks."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from reportgen.models.base import Coefficient
from reportgen.models.hypotheses import build_coefficients
from reportgen.models.linear.regression import Regression
from reportgen.stats.design import Design, Term
from reportgen.stats.inference import HypothesisTest


@dataclass(frozen=True)
class BlockStep:
    added_terms: tuple[Term, ...]
    r2: float
    r2_change: float
    test: HypothesisTest | None
    coefficients: tuple[Coefficient, ...]
    squared_semipartials: dict[str, float]
    """Each coefficient's squared semipartial correlation, by its key."""


def fit_block_steps(full_model: Regression, block_sizes: list[int]) -> tuple[BlockStep, ...]:
    """Fit the nested models that add `block_sizes` predictors in turn, then any interactions."""
    full_design = full_model.design
    designs = [
        Design(full_design.predictors[:end], full_design.intercept)
        for end in accumulate(block_sizes)
    ]
    if designs and full_design.interactions:
        designs.append(full_design)
    fitted_steps: list[BlockStep] = []
    previous_terms: tuple[Term, ...] = ()
    for design in designs:
        model = (
            full_model
            if design.terms == full_design.terms
            else full_model.refit_with_design(design)
        )
        added = design.terms[len(previous_terms) :]
        previous_terms = design.terms
        unit_contrasts = zip(design.regressors, np.eye(len(design.regressors)), strict=True)
        fitted_steps.append(
            BlockStep(
                added,
                model.r2,
                max(model.r2 - (fitted_steps[-1].r2 if fitted_steps else 0), 0),
                model.inference.compute_joint_test(design.build_term_contrasts(added)),
                build_coefficients(
                    design, model.inference, full_model.sample.response, full_model.sample.weights
                ),
                {
                    r.key: model.compute_sum_of_squares(row[None]) / model.total_ss
                    for r, row in unit_contrasts
                    if r.components
                },
            )
        )
    return tuple(fitted_steps)
