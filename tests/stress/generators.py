"""Random data frames and valid configs, drawn from a NumPy generator `rng`."""

import numpy as np
import pandas as pd

NUMERIC_PREDICTORS = ["u", "v", "w"]
PREDICTORS = [*NUMERIC_PREDICTORS, "kind", "arm"]
PREDICTION_POINT = {"u": 8, "v": 2, "w": 3, "kind": "oak", "arm": "A"}


def choose_one(rng, *choices):
    """Return one of `choices` with its type unchanged, which `rng.choice` does not do."""
    return choices[rng.integers(len(choices))]


def sample_options(rng, probability, **options):
    """Return a subset of `options`, keeping each independently with `probability`."""
    return {key: value for key, value in options.items() if rng.random() < probability}


def generate_frame(rng):
    """Return `PREDICTORS`, a positive response `y`, a cluster `site` and a time index `visit`.

    The frame may have very few rows, ties, outliers, extreme scales, missing values or no noise.
    """
    n = int(rng.choice([3, 4, 6, 9, 15, 40, 120], p=[0.04, 0.04, 0.08, 0.14, 0.2, 0.3, 0.2]))
    samplers = [
        lambda: rng.normal(10, 2, n),
        lambda: rng.lognormal(0, 1, n),
        lambda: rng.integers(1, rng.choice([3, 5, 12]), n) * 1.0,
        lambda: np.where(np.arange(n) == 0, 30.0, rng.integers(1, rng.choice([2, 5]), n)),
    ]
    frame = pd.DataFrame(
        {name: samplers[rng.choice(4, p=[0.5, 0.2, 0.2, 0.1])]() for name in NUMERIC_PREDICTORS}
    )
    frame["kind"] = rng.choice(["oak", "ash", "elm", "yew", "fir"][: rng.integers(2, 6)], n)
    frame["arm"] = rng.choice(["A", "B"], n, p=rng.dirichlet([6, 6]))
    frame["site"] = rng.integers(0, max(n // 4, 2), n)
    frame["visit"] = np.arange(n)
    terms = [frame.u, frame.v, frame.u**2 / 10, frame.kind == "oak", frame.u * (frame.arm == "A")]
    signal = sum(rng.choice([0, 0, 1, -1]) * term for term in terms)
    noises = [rng.normal(size=n), rng.standard_t(1, n), rng.normal(size=n).cumsum(), 0]
    noise = noises[rng.choice(4, p=[0.6, 0.15, 0.2, 0.05])] * frame.u ** rng.choice([0, 0, 1])
    frame["y"] = (signal + noise).round(rng.choice([0, 9, 9]))
    frame["y"] += 1 - frame.y.min()
    for name in ("u", "y"):
        frame[name] *= 10.0 ** rng.choice([0, 0, 0, 0, -9, -3, 5, 12])
    for name in ("u", "y", "kind"):
        frame.loc[rng.random(n) < rng.choice([0, 0, 0, 0.1, 0.4]), name] = None
    return frame


def choose_predictors(rng):
    """Return one to five of `PREDICTORS`, in random order."""
    return rng.permutation(PREDICTORS)[: choose_one(rng, 1, 1, 2, 2, 3, 5)].tolist()


def get_prediction_points(predictors):
    """Return a value for the config's `predict` key that sets each of `predictors`."""
    return [{name: PREDICTION_POINT[name] for name in predictors}]


def generate_variable_options(rng):
    """Return an optional `transform` and `unit` for one numeric variable."""
    return sample_options(
        rng,
        0.25,
        transform=choose_one(rng, "log", "log", "log10", "log1p", "sqrt", "inverse"),
        unit=choose_one(rng, "kg", "%", "days"),
    )


def generate_common_config(rng):
    """Return the config keys that every model family accepts."""
    return {"response": "y"} | sample_options(
        rng,
        0.2,
        style="biology",
        confidence=choose_one(rng, 0.9, 0.99),
        study={"subjects": "trees", "design": choose_one(rng, "experimental", "observational")},
    )


def generate_linear_config(rng):
    """Return the predictors and options of a linear model."""
    predictors = choose_predictors(rng)
    variables = {
        name: generate_variable_options(rng)
        | sample_options(rng, 0.15, centre=True, degree=choose_one(rng, 2, 2, 3))
        for name in predictors
        if name in NUMERIC_PREDICTORS
    }
    is_hierarchical = rng.random() < 0.15
    blocks = [[name] for name in predictors]
    interaction_probability = 0.45 if len(predictors) > 1 else 0
    return (
        ({"blocks": blocks} if is_hierarchical else {"predictor": predictors})
        | {"variables": variables | {"y": generate_variable_options(rng)}}
        | sample_options(
            rng, interaction_probability, interactions=[predictors[: choose_one(rng, 2, 2, 3)]]
        )
        | sample_options(rng, 0.25, order="visit", predict=get_prediction_points(predictors))
        | sample_options(rng, 0.12, purpose="prediction", sums_of_squares=3)
        | sample_options(rng, 0.04, null_slope=1, intercept=False)
        | sample_options(
            rng, 0.3, **choose_one(rng, {"cluster": "site"}, {"standard_errors": "hc3"})
        )
    )


def generate_inputs(generate_model_config, seeds):
    """Yield (seed, frame, config) for each of `seeds`, using `generate_model_config(rng)`."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        yield seed, generate_frame(rng), generate_common_config(rng) | generate_model_config(rng)
