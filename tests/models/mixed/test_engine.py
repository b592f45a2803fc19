"""The block factorisation against dense algebra, and each gradient against finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, stats

from reportgen.errors import ReportError
from reportgen.models.glm.distributions import Binomial, CountDistribution
from reportgen.models.mixed import optimisation
from reportgen.models.mixed.gaussian import GaussianPoint
from reportgen.models.mixed.laplace import LaplaceProblem, RestrictedLaplacePoint
from reportgen.models.mixed.penalized_system import PenalizedSystem
from reportgen.models.mixed.random_design import RandomDesign, RandomTerm

ROW_COUNT = 70


def simulate_design(rng, selected=range(5)):
    """Return the `selected` terms among three nested and two crossed ones, in random order."""
    inner = rng.integers(24, size=ROW_COUNT)
    codes = [inner, inner // 3, inner // 9, *rng.integers(4, size=(2, ROW_COUNT))]
    terms = [
        RandomTerm(
            np.unique(codes[index], return_inverse=True)[1],
            np.c_[np.ones(ROW_COUNT), rng.normal(size=(ROW_COUNT, rng.integers(3)))],
        )
        for index in rng.permutation(list(selected))
    ]
    return RandomDesign(tuple(terms))


def build_dense_columns(design, factors):
    """Return ZΛ."""
    blocks = (
        np.eye(term.group_count)[term.codes][:, :, None] * (term.z @ factor)[:, None]
        for term, factor in zip(design.terms, factors, strict=True)
    )
    return np.hstack([block.reshape(ROW_COUNT, -1) for block in blocks])


def perturb_point(point, rng):
    return point.move_to(point.parameters + rng.normal(0, 0.2, len(point.parameters)))


def assert_gradient_is_exact(point):
    expected = [
        point.move_to(point.parameters + step).deviance
        - point.move_to(point.parameters - step).deviance
        for step in 1e-5 * np.eye(len(point.parameters))
    ]
    assert_allclose(point.gradient, np.array(expected) / 2e-5, atol=1e-5, rtol=1e-5)


@given(st.integers(0, 999), st.sets(st.integers(0, 4), min_size=1))
def test_factorisation_matches_dense_algebra(seed, selected):
    rng = np.random.default_rng(seed)
    design = simulate_design(rng, selected)
    factors = design.build_factors(rng.normal(size=len(design.initial_parameters)))
    weights, columns = rng.uniform(0.1, 2, ROW_COUNT), rng.normal(size=(ROW_COUNT, 2))
    system, z = PenalizedSystem(design, factors, weights), build_dense_columns(design, factors)
    matrix = z.T * weights @ z + np.eye(len(z.T))
    assert system.log_determinant == pytest.approx(np.linalg.slogdet(matrix)[1])
    assert_allclose(system.conditional_variances, np.diag(z @ np.linalg.solve(matrix, z.T)))
    whitened, marginal = system.whiten(columns), np.diag(1 / weights) + z @ z.T
    assert_allclose(whitened.T @ whitened, columns.T @ np.linalg.solve(marginal, columns))


def test_nested_terms_never_enter_the_dense_block():
    design = simulate_design(np.random.default_rng(0), [0, 1, 2])
    assert (len(design.chain), design.crossed) == (3, [])


def test_gaussian_deviance_is_that_of_the_multivariate_normal():
    rng = np.random.default_rng(1)
    design, columns = simulate_design(rng), rng.normal(size=(ROW_COUNT, 3))
    point = GaussianPoint(design, columns, False, design.initial_parameters)
    z = build_dense_columns(design, point.system.factors)
    marginal = np.eye(ROW_COUNT) + z @ z.T
    whitened = linalg.solve_triangular(np.linalg.cholesky(marginal), columns, lower=True)
    mean = columns[:, :2] @ np.linalg.lstsq(whitened[:, :2], whitened[:, 2])[0]
    expected = stats.multivariate_normal.logpdf(columns[:, 2], mean, point.variance * marginal)
    assert point.deviance == pytest.approx(-2 * expected)


@pytest.mark.parametrize("is_restricted", [True, False])
def test_gaussian_gradient(is_restricted):
    rng = np.random.default_rng(2)
    design, columns = simulate_design(rng), rng.normal(size=(ROW_COUNT, 3))
    point = GaussianPoint(design, columns, is_restricted, design.initial_parameters)
    assert_gradient_is_exact(perturb_point(point, rng))


@pytest.mark.parametrize(
    ("family", "theta"), [("binomial", None), ("count", None), ("count", 2), ("count", 400)]
)
def test_laplace_gradient(family, theta):
    rng = np.random.default_rng(3)
    y, basis = rng.binomial(6, 0.4, ROW_COUNT) * 1.0, rng.normal(size=(ROW_COUNT, 2))
    distribution = (
        Binomial(y, np.full(ROW_COUNT, 6.0)) if family == "binomial" else CountDistribution(y)
    )
    design = simulate_design(rng, [0, 1, 3])
    problem = LaplaceProblem(design, distribution, basis, np.zeros(ROW_COUNT), bool(theta))
    point = perturb_point(problem.create_point(np.zeros(2)), rng)
    if theta:
        point = point.move_to(np.r_[point.parameters[:-1], theta**-0.5])
    assert_gradient_is_exact(point)
    assert_gradient_is_exact(RestrictedLaplacePoint(point, point.modes.system.weights))


def create_grouped_point(parameter):
    rng, codes = np.random.default_rng(4), np.arange(ROW_COUNT) % 7
    ones = np.ones((ROW_COUNT, 1))
    columns = np.c_[ones, rng.normal(size=ROW_COUNT) + codes]
    design = RandomDesign((RandomTerm(codes, ones),))
    return GaussianPoint(design, columns, True, np.array([parameter]))


def test_search_leaves_a_stationary_point_at_zero_variance():
    first, second = (optimisation.minimize_deviance(create_grouped_point(t)) for t in (0.0, 2.0))
    assert first.point.deviance == pytest.approx(second.point.deviance)


def test_unconverged_search_raises_error(monkeypatch):
    monkeypatch.setattr(optimisation, "MAX_RESTARTS", 1)
    with pytest.raises(ReportError, match="did not converge"):
        optimisation.minimize_deviance(create_grouped_point(0.5))
