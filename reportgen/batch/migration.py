"""Convert records stored by reportgen 0.1.0. The tables cover that release and never grow."""

_LINKS = frozendict(
    logistic="logit", ordinal="logit", poisson="log", negative_binomial="log", gamma="log"
)
_CORRELATION_LABELS = frozendict(
    pearson="Pearson’s r", spearman="Spearman’s ρ", kendall="Kendall’s τ"
)


def upgrade_estimand(fields: dict[str, object]) -> dict[str, object]:
    """Return the stored `fields` of an `Estimand` with the keys that 0.1.0 did not write."""
    upgraded: dict[str, object] = {"link": _LINKS.get(str(fields.get("model")))} | fields
    if fields.get("kind") == "parameter":
        upgraded["null"] = None
    if fields.get("kind") == "correlation":
        label = _CORRELATION_LABELS.get(str(fields.get("method")))
        upgraded |= {"kind": "statistic", "label": label, "preposition": "with", "unitless": True}
    return upgraded
