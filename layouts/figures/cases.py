"""One classified case: its posterior, its evidence, and what to test next."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import classifier
from classifier.model.uses import each_look
from classifier.support.errors import listing
from classifier.workspace.analysis import Analysis
from layouts import formats, theme
from layouts.figures.base import Figure, axis, bars, labelled_axis, rule
from layouts.tables import Table

if TYPE_CHECKING:
    from classifier.data.cases import Case

_MOST_BARS = 12


NO_READING = "(no reading)"  # Says that a test was made, and gave none.
Typed = Mapping[str, str | Sequence[str]]  # By test: its reading, or one for each look.


def case_of(analysis: Analysis, design: Any, readings: Typed) -> Case:
    """A pin may hold readings of tests and looks that its design has since lost."""
    used = analysis.design(design)[0]
    looks = {test: _listed(typed)[: len(each_look(used[test]))] for test, typed in readings.items() if test in used}
    given = {test: [None if each == NO_READING else each for each in own] for test, own in looks.items()}
    return classifier.classify(analysis.study, used, given)


def _listed(typed: str | Sequence[str]) -> Sequence[str]:
    return [typed] if isinstance(typed, str) else typed


def spelt(typed: str | Sequence[str]) -> str:
    return " / ".join(each or "–" for each in _listed(typed))


def _given(analysis: Analysis, design: Any, readings: Typed) -> str:
    """So that a figure stands alone in an export or the report."""
    counted = case_of(analysis, design, readings).evidence
    used, unused = (
        listing((f"{test} = {spelt(each)}" for test, each in readings.items() if (test in counted) == side), most=10)
        for side in (True, False)
    )
    return f"By {analysis.design(design)[1]}, given {used or 'no readings'}." + f" Set aside: {unused}." * bool(unused)


def posterior(analysis: Analysis, readings: Typed, design: Any = "a") -> Figure:
    ranked = sorted(case_of(analysis, design, readings).posterior.items(), key=lambda each: -each[1])
    shown = dict(ranked[:_MOST_BARS])
    colours = [theme.class_colour(analysis.study.class_names.index(name)) for name in shown]
    trace = bars(
        [*shown.values()],
        colour=colours,
        text=[formats.plain(formats.probability(each)) for each in shown.values()],
        textposition="auto",
        hoverinfo="skip",
        cliponaxis=False,
    )
    layout = {
        "xaxis": axis("Posterior probability", range=[0, 1], fixedrange=True),
        "yaxis": labelled_axis("", [*shown], downward=True),
    }
    note = f"{_given(analysis, design, readings)} Exact, under the model, and without miss costs."
    note += f" The likeliest {len(shown)} classes are drawn." * (len(ranked) > len(shown))
    return Figure(
        "How likely each class is",
        note,
        Table(["Class", "Posterior"], ranked),
        [trace],
        layout,
        90 + 30 * max(5, min(len(shown), 8)),
    )


def evidence(analysis: Analysis, readings: Typed, design: Any = "a") -> Figure:
    case = case_of(analysis, design, readings)
    first, second = case.rivals or ("", "")
    weights = dict(sorted(case.evidence.items(), key=lambda each: -abs(each[1])))
    shown = dict([*weights.items()][:_MOST_BARS])
    reach = 1.25 * max([1, *(abs(weight) for weight in shown.values() if math.isfinite(weight))])
    texts = [
        f"{weight:+.1f}".replace("-", "−") if math.isfinite(weight) else "rules it out" for weight in shown.values()
    ]
    colours = [
        theme.class_colour(analysis.study.class_names.index(first if weight > 0 else second))
        for weight in shown.values()
    ]
    trace = bars(
        [min(weight, reach) for weight in shown.values()],
        colour=colours,
        text=texts,
        textposition="auto",
        hoverinfo="skip",
        width=0.7,
    )
    labels = [f"{test}: {spelt(readings[test])}" for test in shown]
    layout = {
        "xaxis": axis("Weight of evidence (decibans)", range=[-reach, reach], fixedrange=True),
        "yaxis": labelled_axis("", labels, True, 36),
        "shapes": [rule(0, vertical=True)],
    }
    note = f"To the right, a reading favours {first}; to the left, {second}. Ten decibans multiply the odds by ten."
    note += " Each weight is what leaving that reading out would change." * analysis.study.subtypes.split
    table = Table(
        ["Test", "Reading", "Decibans"],
        [
            [test, spelt(readings[test]), weight if math.isfinite(weight) else "rules it out"]
            for test, weight in weights.items()
        ],
    )
    return Figure("The weight of each reading", note, table, [trace], layout, 90 + 30 * max(5, min(len(shown), 8)))


def next_tests(analysis: Analysis, readings: Typed, design: Any = "a") -> Figure:
    found = classifier.next_tests(analysis.study, analysis.design(design)[0], case_of(analysis, design, readings))
    rows = [
        [each.test, each.bits, each.gain, each.cost, each.value if math.isfinite(each.value) else "free"]
        for each in found
    ]
    header = ["Test", "Expected information (bits)", "Expected gain in accuracy", "Cost", "Bits per unit of cost"]
    return Figure(
        "What to test next",
        f"{_given(analysis, design, readings)} The best value first. A cost includes the suite’s shared cost, until "
        "that is paid.",
        Table(header, rows),
    )


KINDS: dict[str, Callable[..., Figure]] = {"posterior": posterior, "evidence": evidence, "next_tests": next_tests}
