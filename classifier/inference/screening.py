"""A two-class result in the terms of a screening test."""

import math
from dataclasses import dataclass

from classifier.inference.result import Result


@dataclass(frozen=True)
class Screening:
    """A predictive value is NaN if that decision is never made. An undecided object counts as neither."""

    prevalence: float
    sensitivity: float
    specificity: float
    positive_value: float
    negative_value: float

    @classmethod
    def of(cls, result: Result, positive: str, prevalence: float | None = None) -> Screening:
        """The rule stays as it is, whatever the prevalence. By default, that is the class's prior."""
        order = [place := result.classes.index(positive), 1 - place]
        (found, missed), (alarmed, cleared) = result.matrix[order][:, order].tolist()
        share = float(result.priors[place]) if prevalence is None else prevalence

        def right(true: float, false: float) -> float:
            return true / (true + false) if true + false else math.nan

        values = right(share * found, (1 - share) * alarmed), right((1 - share) * cleared, share * missed)
        return cls(share, found, cleared, *values)
