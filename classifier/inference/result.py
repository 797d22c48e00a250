"""A design's confusion matrix, with its merits, its method and its error."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from classifier.inference.usage import Usage, apart, tallied
from classifier.model import losses, merits
from classifier.model.designs import Design
from classifier.model.study import Study
from classifier.model.uses import use_label
from classifier.support import notebook
from classifier.support.arrays import Flags, Floats, Integers, normalised
from classifier.support.errors import StudyError

if TYPE_CHECKING:
    import pandas as pd

# The methods of a result that comes from rows.
HELD_OUT, KEPT_BACK, NEW_ROWS = "held out", "kept back from the search", "new rows"
FLATTERING = "fitting rows, so flattering"

_COSTS = ("cost", "purchase_cost", "use_cost", "resources", "test_shares", "suite_shares")
_ARRAYS = ("matrix", "standard_error", "detection", "false_alarm", "precision", "undecided", "rule")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Rows are the truth and columns the outcome, with classes in the study's order. A class with no rows is NaN."""

    classes: tuple[str, ...]
    design: Design
    priors: Floats
    stated_losses: Floats  # The study's, by which the expected loss is reckoned whatever the rule.
    method: str
    outcomes: Floats  # The matrix, and then "no decision" if the study allows that.
    outcome_errors: Floats
    covariances: dict[str, Floats]  # Between the classes, of their "detection" and of their "loss".
    draws: Floats  # For each class: the draws, runs or rows behind its row. Zero when exact.
    caveats: tuple[str, ...] = ()  # What the rows lacked, in sentences.
    usage: Usage | None = None  # Of a plan.
    delivered: Result | None = None  # On rows, where each fold has its own plan: the prediction for the real one.
    provisional: bool = False  # Whether that plan is a rough one, which stands in until the real one is made.

    def __post_init__(self) -> None:
        self.outcomes.flags.writeable = self.outcome_errors.flags.writeable = False

    @property
    def matrix(self) -> Floats:
        return self.outcomes[:, : len(self.classes)]

    @property
    def standard_error(self) -> Floats:
        return self.outcome_errors[:, : len(self.classes)]

    @property
    def undecided(self) -> Floats:
        """For each true class, the chance of no decision."""
        return np.asarray(self.outcomes[:, len(self.classes) :].sum(axis=1) + 0 * self.detection)

    @property
    def undecided_share(self) -> float:
        """Of all objects."""
        return float(self.undecided[self._scored] @ self._shares)

    @property
    def outcome_names(self) -> tuple[str, ...]:
        return (*self.classes, losses.NO_DECISION)[: self.outcomes.shape[1]]

    @property
    def rule(self) -> Floats:
        """The losses that it decides by."""
        return np.array(self.design.losses or self.stated_losses)[:, : self.outcomes.shape[1]]

    @property
    def loss(self) -> Floats:
        """Expected, for each true class."""
        return np.asarray((self.outcomes * self.stated_losses).sum(axis=1))

    @property
    def purchase_cost(self) -> float:
        return self.design.costs.purchase

    @property
    def use_cost(self) -> float:
        """Expected, for one object."""
        return float(self.overall(self.usage.cost(self.design.costs))) if self.usage else self.design.costs.use

    @property
    def use_cost_error(self) -> float:
        """At most, since no cost between nothing and every test's varies more than Bhatia and Davis's bound."""
        if self.exact or not self.usage:
            return 0
        means, most = self.usage.cost(self.design.costs)[self._scored], self.design.costs.use
        return float(np.sqrt(self._shares**2 @ ((means * (most - means)).clip(0) / self.draws[self._scored])))

    @property
    def cost(self) -> float:
        return self.design.costs.total(self.use_cost)

    @property
    def resources(self) -> dict[str, float]:
        return dict(self.design.costs.resources)

    @property
    def test_shares(self) -> dict[str, float]:
        """The share of all objects that get each test."""
        shares = self.overall(self.usage.made) if self.usage else np.ones(len(self.design))
        return dict(zip(self.design, shares.tolist(), strict=True))

    @property
    def suite_shares(self) -> dict[str, float]:
        """The share of all objects that reach each suite."""
        suites = self.design.costs.of_suites
        shares = self.overall(self.usage.reached) if self.usage else np.ones(len(suites))
        return dict(zip(suites, shares.tolist(), strict=True))

    @property
    def loads(self) -> dict[str, float]:
        """What each suite's capacity must take: its share here, or under the real plan if that is more."""
        own = self.delivered.suite_shares if self.delivered else {}
        return {suite: max(share, own.get(suite, 0)) for suite, share in self.suite_shares.items()}

    def overall(self, by_class: Floats) -> Floats:
        return np.asarray(self._shares @ by_class[self._scored])

    @property
    def exact(self) -> bool:
        return self.method == "exact"

    @property
    def modelled(self) -> bool:
        """Whether this is the model's prediction, rather than a score on real rows."""
        return self.method in ("exact", "estimate", "simulation")

    @cached_property
    def _scored(self) -> Flags:
        return np.asarray(~np.isnan(self.detection))

    @cached_property
    def _shares(self) -> Floats:
        """The priors of the classes scored, over which the merits are taken."""
        return self.priors if self._scored.all() else normalised(self.priors[self._scored])

    def merit(self, name: str) -> float:
        merit = merits.merit_named(name)
        return float(merit.of(getattr(self, merit.rate)[self._scored], self._shares))

    def merit_error(self, name: str) -> float:
        """A merit's standard error."""
        if name not in self._merit_errors:
            merit = merits.merit_named(name)
            covariance = self.covariances[merit.rate][self._scored][:, self._scored]
            rates = getattr(self, merit.rate)[self._scored]
            self._merit_errors[name] = merits.standard_error(merit, rates, covariance, self._shares)
        return self._merit_errors[name]

    @cached_property
    def _merit_errors(self) -> dict[str, float]:
        """Every repaint of a sweep asks for those of hundreds of results."""
        return {}

    @property
    def diagonal_product(self) -> float:
        return self.merit("diagonal_product")

    @property
    def diagonal_product_error(self) -> float:
        return self.merit_error("diagonal_product")

    @property
    def diagonal_root(self) -> float:
        """The diagonal product's N-th root, which stays readable with many classes."""
        return float((self.detection[self._scored] ** (1 / self._scored.sum())).prod())

    @property
    def accuracy(self) -> float:
        return self.merit("accuracy")

    @property
    def accuracy_error(self) -> float:
        return self.merit_error("accuracy")

    @property
    def weakest_class(self) -> float:
        return self.merit("weakest_class")

    @property
    def miss_cost(self) -> float:
        return self.merit("miss_cost")

    @property
    def detection(self) -> Floats:
        return self.matrix.diagonal()

    @property
    def false_alarm(self) -> Floats:
        """For each class, the chance of deciding it when the truth is another."""
        return np.asarray((self.rivals * self.matrix)[self._scored].sum(axis=0))

    @property
    def rivals(self) -> Floats:
        """The chance of each true class (rows), given that it is not the column's."""
        others = (self.priors * self._scored)[:, None] * (1 - np.eye(len(self.classes)))
        with np.errstate(invalid="ignore"):
            return np.asarray(others / others.sum(axis=0))

    @property
    def precision(self) -> Floats:
        """For each class, the chance that a decision for it is right. NaN if it is never decided."""
        decided = self.priors[self._scored] @ self.matrix[self._scored]
        return np.divide(self.priors * self.detection, decided, out=np.full_like(decided, np.nan), where=decided > 0)

    @property
    def outcome_counts(self) -> Floats:
        """Of a simulation's runs, or of a table's rows. A tie counts in fractions."""
        return np.asarray(np.nan_to_num(self.outcomes * self.draws[:, None]).round(9))

    @property
    def counts(self) -> Floats:
        return self.outcome_counts[:, : len(self.classes)]

    def outcome_interval(self, confidence: float = 0.95) -> tuple[Floats, Floats]:
        """Each cell's lower and upper limit: Wilson's for counts, and normal for an estimate."""
        if self.method not in ("exact", "estimate"):
            return wilson_interval(self.outcomes, self.draws[:, None], confidence)
        half = normal_quantile(confidence) * self.outcome_errors
        return (self.outcomes - half).clip(0, 1), (self.outcomes + half).clip(0, 1)

    def interval(self, confidence: float = 0.95) -> tuple[Floats, Floats]:
        low, high = self.outcome_interval(confidence)
        return low[:, : len(self.classes)], high[:, : len(self.classes)]

    @property
    def provenance(self) -> str:
        """How the matrix was found and how far to trust it, in a phrase."""
        if self.provisional:
            return "by a rough plan, until the full one is made"
        if self.exact:
            return "exact"
        basis = {"estimate": "estimated", "simulation": f"simulated, {self.draws[0]:,.0f} runs a class"}
        how = basis.get(self.method, f"{self.method}, {self.draws.sum():,.0f} rows")
        return f"{how}; standard error up to {np.nanmax(self.standard_error):.2g}"

    def over(self, other: Result) -> Result:
        """With only the classes that another result scored, so that their merits compare."""
        return replace(self, outcomes=np.where(np.isnan(other.outcomes), np.nan, self.outcomes))

    def frame(self) -> pd.DataFrame:
        """The confusion matrix, labelled."""
        import pandas as pd

        return pd.DataFrame(
            self.outcomes, pd.Index(self.classes, name="true"), pd.Index(self.outcome_names, name="decided")
        )

    def per_class(self) -> pd.DataFrame:
        import pandas as pd

        columns = {"detection": self.detection, "false_alarm": self.false_alarm, "precision": self.precision}
        return pd.DataFrame(columns, pd.Index(self.classes, name="class"))

    def as_dict(self) -> dict[str, Any]:
        """Plain values, fit for JSON."""
        return {
            "design": self.design,
            "method": self.method,
            "exact": self.exact,
            "plan": self.design.plan and self.design.plan.document(),
            **{name: getattr(self, name) for name in _COSTS},
            **{name: self.merit(name) for name in merits.MERITS},
            **{f"{name}_error": self.merit_error(name) for name in merits.MERITS},
            "classes": self.classes,
            **{name: _without_nan(getattr(self, name)) for name in _ARRAYS},
            "caveats": self.caveats,
        }

    def __repr__(self) -> str:
        return (
            f"Result(diagonal product {self.diagonal_product:.4g}, accuracy {self.accuracy:.4g}, "
            f"cost {self.cost:g}, {self.provenance})"
        )

    def _repr_html_(self) -> str:
        import pandas as pd

        design = self.design
        tests = pd.DataFrame({"from": [*map(use_label, design.values())]}, pd.Index([*design], name="test"))
        if design.plan and design.plan.stages:
            tests["stage"] = pd.Series({test: n for n, stage in enumerate(design.plan.stages, 1) for test in stage})
        if design.plan:
            tests["share of objects"] = pd.Series(self.test_shares)
            tests = tests.sort_values("share of objects", ascending=False, kind="stable")
        plan = f"Its plan: {design.plan}. It spends {self.use_cost:.4g} on each object." if design.plan else ""
        return notebook.shown(repr(self), self.frame().round(4), plan, tests)


def _without_nan(values: Floats) -> Any:
    return np.where(np.isnan(values), np.array(None), values).tolist()


def normal_quantile(confidence: float) -> float:
    """The half-width of a two-sided interval, in standard errors."""
    if not 0 < confidence < 1:
        raise StudyError(f"A confidence of {confidence:g} is not possible. Use one between 0 and 1.")
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson_interval(share: Floats, trials: Floats, confidence: float) -> tuple[Floats, Floats]:
    z = normal_quantile(confidence)
    centre = (share * trials + z * z / 2) / (trials + z * z)
    half = z * np.sqrt(trials * share * (1 - share) + z * z / 4) / (trials + z * z)
    return (centre - half).clip(0, 1), (centre + half).clip(0, 1)


@dataclass(frozen=True, eq=False)
class Population:
    """The classes that a result's merits are taken over: how common each really is, and what each outcome loses."""

    classes: tuple[str, ...]
    priors: Floats
    losses: Floats

    @classmethod
    def of(cls, study: Study, truth: Study | None = None) -> Population:
        return cls(study.class_names, (truth or study).priors, losses.stated(study))

    def widened(self, table: Floats) -> Floats:
        """With a column for "no decision", if that is allowed and a rule has none."""
        missing = self.losses.shape[1] - table.shape[-1]
        return np.concatenate([table, np.zeros((*table.shape[:-1], missing))], axis=-1) if missing else table

    def exact(self, design: Design, sums: Floats) -> Result:
        none, (outcomes, usage) = np.zeros((len(self.classes),) * 2), apart(design, sums)
        return self.result(design, "exact", outcomes, 0 * outcomes, {"detection": none, "loss": none}, 0, usage)

    def counted(self, design: Design, method: str, counts: Floats) -> Result:
        """From decisions that were counted, with binomial errors that a count of zero does not escape."""
        counts, usage = apart(design, counts)
        totals = counts.sum(axis=1, keepdims=True).round()
        divisor = np.where(totals > 0, totals, np.nan)
        shares = self.widened(counts / divisor).clip(0, 1)

        def variances(mean: Floats, mean_square: Floats, reach: Floats | float) -> Floats:
            most = np.square(reach) / 4  # No value within a range varies more.
            return np.asarray(np.minimum((mean_square - mean**2).clip(0) / divisor + np.square(reach / divisor), most))

        cells = variances(shares, shares, 1)
        loss, square = ((shares * each).sum(axis=1, keepdims=True) for each in (self.losses, self.losses**2))
        of_loss = variances(loss, square, np.ptp(self.losses, axis=1, keepdims=True)).ravel()
        covariances = {"detection": np.diag(cells.diagonal()), "loss": np.diag(of_loss)}
        return self.result(design, method, shares, np.sqrt(cells), covariances, totals[:, 0], usage)

    def result(
        self,
        design: Design,
        method: str,
        outcomes: Floats,
        errors: Floats,
        covariances: dict[str, Floats],
        draws: Floats | int,
        usage: Usage | None = None,
    ) -> Result:
        outcomes = self.widened(outcomes).clip(0, 1)
        # A sum near 1 rounds by more than a rare miss, which the rest of the row holds in full.
        misses = np.where(np.eye(*outcomes.shape), 0, outcomes).sum(axis=1)
        np.fill_diagonal(outcomes, np.where(misses < 1e-3, 1 - misses, outcomes.diagonal()))
        return Result(
            classes=self.classes,
            design=design,
            priors=self.priors,
            stated_losses=self.losses,
            method=method,
            outcomes=outcomes,
            outcome_errors=self.widened(errors),
            covariances=covariances,
            draws=np.full(len(outcomes), draws, dtype=float),
            usage=usage,
        )

    def tally(self, design: Design, true_classes: Integers, decisions: Floats, steps: Integers | None = None) -> Floats:
        """Counts, truth by outcome, from a rule's decisions; and then a plan's usage, from its steps."""
        if steps is None:
            return np.array([np.bincount(true_classes, shares, len(self.classes)) for shares in decisions], float).T
        return tallied(
            design.costs, 1.0 * (np.arange(len(self.classes))[:, None] == true_classes), steps > 0, decisions
        )
