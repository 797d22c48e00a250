"""The sections behind a recommendation: first about its design, and then about the user's own."""

from collections.abc import Callable
from typing import Any

from classifier.support.errors import counted, listing
from classifier.workspace.analysis import RECOMMENDED, Analysis
from layouts import demands, formats, plans, rules, verdicts, words
from layouts.figures import acceptance, correlated, doubt, sensitivity, subtypes, tolerances, validation
from layouts.report.blocks import Blocks, Paragraph, Sections, figures


def _advised(write: Callable[[Analysis], Blocks]) -> Callable[[Analysis], Blocks]:
    return lambda analysis: write(analysis.advice.analysis)


def _design(analysis: Analysis) -> Blocks:
    study, found = analysis.study, analysis.search.result()
    close = listing(
        f"{formats.merit_value(each.merit(found.merit))} at a cost of {formats.cost(study, each.cost)}"
        for each in found.close
    )
    others = (
        close and f"Too close to call, at about its cost: {counted(len(found.close), 'other design')}, with {close}."
    )
    remarks = verdicts.tuning(analysis, found, with_rule=False), verdicts.search_basis(analysis, found), others
    yield from figures(analysis, "chosen_sensors", "recommended_matrix")
    yield from figures(analysis, *["predictive_values"] * (len(study.classes) == 2), design=RECOMMENDED)
    yield from [Paragraph(" ".join(filter(None, remarks)))] * any(remarks)
    yield from _plan(analysis, RECOMMENDED)


def _plan(analysis: Analysis, subject: Any) -> Blocks:
    design, name = analysis.design(subject)
    if design.plan and "plans" not in analysis.study.report.omit:
        result, fixed = (analysis.scores.headline(each) for each in (design, design.with_plan(None)))
        rows = ", on all the rows" * (subject == RECOMMENDED and not result.modelled)
        said = f"{formats.capitalised(name)}{rows}. {plans.summary(analysis, result)}"
        yield Paragraph(f"{said} {plans.saving(analysis.study, result, fixed)}")
        yield from figures(analysis, "flowchart", "plan_use", design=subject)


def _acceptance(analysis: Analysis) -> Blocks:
    yield Paragraph(acceptance.verdict(analysis), lead=True)
    yield from figures(analysis, "acceptance")


def _tolerances(analysis: Analysis) -> Blocks:
    if words.has_sensors(analysis.study):
        yield Paragraph(tolerances.loosest_verdict(analysis, RECOMMENDED), lead=True)
        yield from figures(analysis, "loosest", "curves", design=RECOMMENDED)


def _robustness(analysis: Analysis) -> Blocks:
    if survival := doubt.survival(analysis, RECOMMENDED, standing_alone=True):
        yield Paragraph(survival, lead=True)
        yield from figures(analysis, "demand_spread", design=RECOMMENDED)
    else:
        yield Paragraph(doubt.likely_range(analysis, RECOMMENDED), lead=True)
    yield from figures(analysis, "tornado", design=RECOMMENDED)
    if sensitivity.has_errors(analysis, [RECOMMENDED]):
        yield from figures(analysis, "losses", design=RECOMMENDED)
    if correlated.applies(analysis) and len(analysis.design(RECOMMENDED)[0]) > 1:
        yield Paragraph(correlated.verdict(analysis, RECOMMENDED))
        yield from figures(analysis, "correlated", design=RECOMMENDED)


def _front(analysis: Analysis) -> Blocks:
    yield from figures(analysis, "worth", design=RECOMMENDED)
    yield from figures(analysis, *["open_side"] * bool(analysis.search.result().selection.open_side), "front", "usage")


def _own_designs(analysis: Analysis) -> Blocks:
    """What has been shown of the recommended design is not shown again."""
    study, distinct = analysis.study, analysis.sides.distinct
    shown = analysis.advice.found.choice.design if "design" not in study.report.omit else None
    if not (fresh := [side for side in distinct if side.design != shown]):
        return
    yield Paragraph(verdicts.comparison(analysis), lead=True)
    for side in distinct:
        letter, result = side.side.upper(), analysis.scores.headline(side.design)
        uses = f"uses {side.design.label(15) or 'no tests'}" if side in fresh else "is the recommended design"
        remarks = (
            demands.judged(study, letter, result),
            rules.in_words(study, side.design),
            doubt.survival(analysis, side.side),
        )
        yield Paragraph(" ".join([f"{letter} {uses}.", *filter(None, remarks if side in fresh else ())]))
    if standing := verdicts.standing(analysis):
        yield Paragraph(standing)
    yield from figures(analysis, "merits", "per_class")
    for side in fresh:
        yield from figures(analysis, "matrix", side=side.side)
    yield from figures(analysis, *["undecided"] * (study.decision.no_decision is not None))
    yield from figures(analysis, *["total_cost"] * study.has_use_costs)
    for side in fresh:
        yield from _plan(analysis, side.side)
    if distinct[1:] and "robustness" not in study.report.omit:
        yield Paragraph(doubt.verdict(analysis))
        yield from figures(analysis, "spread")


def _held_out(analysis: Analysis) -> Blocks:
    if analysis.tables.rows.usable:
        study, design = analysis.study, validation.scored_sides(analysis)[0].design
        if study.tries_subtypes:
            yield Paragraph(subtypes.gain(study, analysis.scores.headline(design), analysis.scores.independent(design)))
        yield from figures(analysis, "gap", "calibration", "repetition", "coverage")


SECTIONS: Sections = {
    "design": ("The design", _advised(_design)),
    "acceptance": ("Acceptance test", _advised(_acceptance)),
    "tolerances": ("How accurate?", _advised(_tolerances)),
    "robustness": ("How sure?", _advised(_robustness)),
    "front": ("What more or less would buy", _advised(_front)),
    "comparison": ("Your own designs", _own_designs),
    "held_out": ("On real rows", _held_out),
}
