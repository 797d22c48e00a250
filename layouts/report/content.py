"""What a report says, in order. Every format and the preview are drawn from this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from classifier.inference import requirements
from classifier.model.study import Study
from classifier.support.errors import counted, listing
from classifier.support.progress import without_shares
from classifier.workspace.analysis import RECOMMENDED, Analysis
from classifier.workspace.changes import changes
from classifier.workspace.effort import Effort
from layouts import demands, formats, pins, plans, rules, surveys, verdicts
from layouts.figures import correlated, doubt, sensitivity, subtypes, tolerances, validation
from layouts.figures.base import Figure
from layouts.report import assumptions, since, spatial
from layouts.report.blocks import Blocks, Paragraph, Sections, explaining, figures, guarded


@dataclass(frozen=True)
class Exhibit:
    label: str  # Such as "Figure 3".
    figure: Figure


@dataclass(frozen=True)
class Chapter:
    title: str
    blocks: list[Paragraph | Exhibit]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    remarks: str
    sections: list[Chapter]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Exhibit)]

    @property
    def plotted(self) -> list[Figure]:
        return [each.figure for each in self.exhibits if each.figure.traces]


def _recommendation(analysis: Analysis) -> Blocks:
    study, found = analysis.study, analysis.search.result()
    wanted = study.requirements
    yield Paragraph(verdicts.recommendation(study, found), lead=True)
    stated = [
        *([f"a cost of at most {formats.cost(study, wanted.budget)}"] if wanted.budget is not None else []),
        *map(str, requirements.demands(wanted)),
        *(
            [f"passing {formats.percent(wanted.confidence)} of redraws"]
            if wanted.confidence and wanted.demanding
            else []
        ),
        *(f"{test} {'forced in' if how == 'in' else 'left out'}" for test, how in wanted.forced.items()),
        *(f"{name} of at most {formats.amount(limit)}" for name, limit in wanted.limits.items()),
        *(f"at most {formats.percent(share)} of objects sent to {suite}" for suite, share in wanted.capacity.items()),
        *(f"nothing from {suite}" for suite in wanted.barred_suites),
    ]
    asked = f"The requirements are {listing(stated, most=1000)}." if stated else "The study sets no requirements."
    close = listing(
        f"{formats.merit_value(each.merit(found.merit))} at a cost of {formats.cost(study, each.cost)}"
        for each in found.close
    )
    others = (
        close and f"Too close to call, at about its cost: {counted(len(found.close), 'other design')}, with {close}."
    )
    survival = doubt.survival(analysis, RECOMMENDED, standing_alone=True)
    standing = verdicts.search_basis(analysis, found)
    yield Paragraph(
        " ".join(
            filter(
                None,
                [
                    plans.in_words(analysis, found.quoted),
                    verdicts.achieved(found),
                    verdicts.tuning(analysis, found),
                    verdicts.crying_wolf(found),
                    asked,
                    survival,
                    standing,
                    others,
                ],
            )
        )
    )
    yield from figures(analysis, "chosen_sensors", "recommended_matrix")


def _comparison(analysis: Analysis) -> Blocks:
    yield Paragraph(verdicts.comparison(analysis), lead=True)
    distinct = analysis.sides.distinct
    for side in distinct:
        letter, sensors = side.side.upper(), side.design.label(15) or "no sensors"
        result = analysis.scores.headline(side.design)
        remarks = (
            demands.judged(analysis.study, letter, result),
            plans.in_words(analysis, result),
            rules.in_words(analysis.study, side.design),
        )
        yield Paragraph(" ".join([f"{letter} uses {sensors}.", *filter(None, remarks)]))
    if standing := verdicts.standing(analysis):
        yield Paragraph(standing)
    yield from figures(analysis, "merits")
    for side in distinct:
        yield from figures(analysis, "matrix", side=side.side)
    yield from figures(analysis, *["difference"] * (len(distinct) - 1), "per_class")
    yield from figures(analysis, *["undecided"] * (analysis.study.decision.no_decision is not None))
    yield from figures(analysis, *["total_cost"] * analysis.study.has_use_costs)


def _plans(analysis: Analysis) -> Blocks:
    """The recommended plan, and then each compared one."""
    searched = [RECOMMENDED] * (analysis.study.has_use_costs and "recommendation" not in analysis.study.report.omit)
    subjects = {analysis.design(each)[0]: each for each in [*searched, "a", "b"][::-1]}
    for design, subject in reversed(subjects.items()):
        if design.plan:
            result, fixed = (analysis.scores.headline(each) for each in (design, design.with_plan(None)))
            name = formats.capitalised(analysis.design(subject)[1])
            yield Paragraph(f"{name}. {plans.summary(analysis, result)}", lead=True)
            yield Paragraph(plans.saving(analysis.study, result, fixed))
            yield from figures(analysis, "flowchart", "plan_use", design=subject)


def _front(analysis: Analysis) -> Blocks:
    yield from figures(analysis, *["open_side"] * bool(analysis.search.result().selection.open_side), "front", "usage")
    yield from figures(analysis, "worth", design=RECOMMENDED)


def _tolerances(analysis: Analysis) -> Blocks:
    yield Paragraph(tolerances.loosest_verdict(analysis, RECOMMENDED), lead=True)
    yield from figures(analysis, "curves", "loosest", design=RECOMMENDED)


def _robustness(analysis: Analysis) -> Blocks:
    """First the recommended design, and then the two compared ones."""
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
    yield Paragraph(doubt.verdict(analysis), lead=True)
    if survival:
        yield Paragraph(" ".join(doubt.survival(analysis, side.side) for side in analysis.sides.distinct))
    yield from figures(analysis, "spread")
    if analysis.study.doubt.correlation:
        yield Paragraph(correlated.verdict(analysis))
        yield from figures(analysis, "correlated")


def _held_out(analysis: Analysis) -> Blocks:
    if analysis.tables.rows.usable:
        study, design = analysis.study, validation.scored_sides(analysis)[0].design
        if study.tries_subtypes:
            yield Paragraph(subtypes.gain(study, analysis.scores.headline(design), analysis.scores.independent(design)))
        yield from figures(analysis, "gap", "calibration", "repetition", "coverage")


def _pinned(analysis: Analysis) -> Blocks:
    for number, pin in enumerate(analysis.study.report.pins, 1):
        yield guarded(f"Pinned figure {number}", partial(pins.drawn, analysis, pin))


def _changes(analysis: Analysis, earlier: Analysis) -> Blocks:
    found = [each for each in changes(earlier.study, analysis.study) if each.path[0] != "report"]
    if not found:
        yield Paragraph("No input has changed.", lead=True)
        return
    yield Paragraph(f"{counted(len(found), 'input')} changed since the earlier study.", lead=True)
    yield since.inputs(found)
    if "spatial" in (earlier.study.kind, analysis.study.kind):
        for when, each in (("earlier", earlier), ("present", analysis)):
            yield from [Paragraph(f"The {when} survey: {surveys.verdict(each)}")] if each.study.points else []
        return
    yield from since.results(earlier, analysis)
    for when, each in (("earlier", earlier), ("present", analysis)):
        answer = (
            f"{verdicts.recommendation(each.study, each.search.result())} {verdicts.achieved(each.search.result())}"
        )
        yield Paragraph(f"The {when} recommendation: {answer}".strip())


_OF_A_TRADE_STUDY: Sections = {
    "recommendation": ("Recommendation", _recommendation),
    "comparison": ("The two designs compared", _comparison),
    "plans": ("In what order?", _plans),
    "front": ("Which sensors?", _front),
    "tolerances": ("How accurate?", _tolerances),
    "robustness": ("How sure?", _robustness),
    "held_out": ("On real rows", _held_out),
    "spatial": ("Spatial error rates", spatial.within_a_trade_study),
}
_CLOSING: Sections = {
    "pinned": ("Further figures", _pinned),
    "assumptions": (
        "Assumptions",
        lambda analysis: (
            Paragraph(each) if isinstance(each, str) else each for each in assumptions.assumptions(analysis.study)
        ),
    ),
}


def sections_of(study: Study) -> Sections:
    return (spatial.SECTIONS if study.kind == "spatial" else _OF_A_TRADE_STUDY) | _CLOSING


def build(
    analysis: Analysis,
    earlier: Analysis | None = None,
    announce: Callable[[str], None] = lambda step: None,
) -> Report:
    """With an earlier study, a section before the assumptions says what has changed."""
    study, progress = analysis.study, analysis.effort.progress
    analysis = Analysis(study, analysis.tables.store, Effort(progress=without_shares(progress)), analysis.search.found)
    chosen = [section for name, section in sections_of(study).items() if name not in study.report.omit]
    if earlier:
        chosen.insert(
            len(chosen) - ("assumptions" not in study.report.omit),
            ("Changes since the earlier study", lambda now: _changes(now, earlier)),
        )
    sections, counts = [], {"Figure": 0, "Table": 0}
    for done, (title, write) in enumerate(chosen):
        progress(done / len(chosen))
        announce(title)
        written = explaining("This section is incomplete.", partial(write, analysis))
        if blocks := [_labelled(block, counts) for block in written]:
            sections.append(Chapter(title, blocks))
    progress(1)
    announce("Setting the pages")
    subtitle = f"{_what_it_is(study)}. Tradespace {version('tradespace')}."
    return Report(study.report.title or study.name, subtitle, study.report.remarks, sections)


def _what_it_is(study: Study) -> str:
    if study.kind == "spatial":
        return "A spatial study" + (f" of the points in {study.points.file}" if study.points else "")
    parts = (study.classes, "class"), (study.tests, "test"), (study.suites, "suite")
    return f"A trade study of {listing(counted(len(members), noun) for members, noun in parts)}"


def _labelled(block: Paragraph | Figure, counts: dict[str, int]) -> Paragraph | Exhibit:
    if isinstance(block, Paragraph):
        return block
    kind = "Figure" if block.traces else "Table"
    counts[kind] += 1
    return Exhibit(f"{kind} {counts[kind]}", block)
