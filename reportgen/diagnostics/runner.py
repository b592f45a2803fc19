"""`Diagnostic`: a named check of one assumption, and the function that runs a family's checks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from reportgen.diagnostics.base import SEVERITY, DiagnosticResult
from reportgen.models.base import ModelFit

type DiagnosticResults = dict[str, DiagnosticResult]
"""The result of each applicable diagnostic, by its name."""


class Checkable(Protocol):
    @property
    def is_perfect_fit(self) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class Diagnostic[FitT: Checkable]:
    name: str
    """The key under `verdicts` in results.json, and the stem of its file in templates/checks."""
    check: Callable[[FitT], DiagnosticResult]
    applies_to: Callable[[FitT], bool]

    def run(self, fit: FitT) -> DiagnosticResult:
        """Check `fit`, unless it is perfect and so has no residuals to check."""
        return DiagnosticResult.not_assessed("exact") if fit.is_perfect_fit else self.check(fit)


@dataclass(frozen=True, kw_only=True)
class CombinedResult(DiagnosticResult):
    """The most severe result over several component fits."""

    flagged_components: list[tuple[ModelFit, DiagnosticResult]]


def is_always_applicable(fit: Checkable) -> bool:
    """The `applies_to` predicate of a diagnostic that suits every fit of its type."""
    return True


def run_diagnostics[FitT: Checkable](
    diagnostics: Iterable[Diagnostic[FitT]], fit: FitT
) -> DiagnosticResults:
    """Run those of `diagnostics` that apply to `fit`, in order."""
    return {check.name: check.run(fit) for check in diagnostics if check.applies_to(fit)}


def restrict_diagnostic[FitT: Checkable](
    diagnostic: Diagnostic[FitT], predicate: Callable[[FitT], bool]
) -> Diagnostic[FitT]:
    """Return `diagnostic` for only the fits that also satisfy `predicate`."""
    return Diagnostic(
        name=diagnostic.name,
        check=diagnostic.check,
        applies_to=lambda fit: predicate(fit) and diagnostic.applies_to(fit),
    )


def delegate_diagnostic[OuterT: Checkable, InnerT: Checkable](
    diagnostic: Diagnostic[InnerT], select_fit: Callable[[OuterT], InnerT]
) -> Diagnostic[OuterT]:
    """Return a diagnostic that runs `diagnostic` on the auxiliary fit from `select_fit`."""
    return Diagnostic(
        name=diagnostic.name,
        check=lambda fit: diagnostic.run(select_fit(fit)),
        applies_to=lambda fit: diagnostic.applies_to(select_fit(fit)),
    )


def combine_diagnostic[OuterT: Checkable, InnerT: ModelFit](
    diagnostic: Diagnostic[InnerT], select_fits: Callable[[OuterT], Sequence[InnerT]]
) -> Diagnostic[OuterT]:
    """Return a diagnostic that gives the most severe result over the fits from `select_fits`."""

    def check_components(fit: OuterT) -> DiagnosticResult:
        results: list[tuple[ModelFit, DiagnosticResult]] = [
            (component, diagnostic.run(component)) for component in select_fits(fit)
        ]
        for level in reversed(SEVERITY):
            if matches := [pair for pair in results if pair[1].level == level]:
                return CombinedResult(
                    level=level, flagged_components=[] if level == "ok" else matches
                )
        return results[0][1]

    return Diagnostic(
        name=diagnostic.name, check=check_components, applies_to=lambda fit: bool(select_fits(fit))
    )
