"""What a report says, in order. Every format and the preview are drawn from this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

from classifier.analysis import RECOMMENDED, Analysis
from classifier.changes import changes
from classifier.errors import StudyError, counted, listing
from classifier.merits import MERITS
from classifier.spatial.settings import SpatialSettings
from classifier.trade import requirements
from layouts import catalogue, formats, verdicts
from layouts.figures import doubt, swings, tolerances
from layouts.figures.base import Figure
from layouts.report import assumptions
from layouts.tables import Table, Value


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: bool = False


@dataclass(frozen=True)
class Exhibit:
    label: str  # Such as "Figure 3".
    figure: Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Paragraph | Exhibit]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    remarks: str
    sections: list[Section]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Exhibit)]

    @property
    def plotted(self) -> list[Figure]:
        return [each.figure for each in self.exhibits if each.figure.traces]


Blocks = Iterator[Paragraph | Figure]


def _draw(analysis: Analysis, *kinds: str, **options: Any) -> Iterator[Figure]:
    return (catalogue.draw(analysis, kind, **options) for kind in kinds)


def _recommendation(analysis: Analysis) -> Blocks:
    study, found = analysis.study, analysis.search()
    wanted = study.requirements
    yield Paragraph(verdicts.recommendation(study, found), lead=True)
    demands = [
        *([f"a cost of at most {formats.cost(study, wanted.budget)}"] if wanted.budget is not None else []),
        *map(str, requirements.demands(wanted)),
        *(f"{test} {'forced in' if how == 'in' else 'left out'}" for test, how in wanted.forced.items()),
        *(f"nothing from {suite}" for suite in wanted.barred_suites),
    ]
    asked = f"The requirements are {listing(demands, most=1000)}." if demands else "The study sets no requirements."
    close = listing(
        f"{formats.merit_value(each.merit(found.merit))} at a cost of {formats.cost(study, each.cost)}"
        for each in found.close
    )
    others = f"Too close to call: {counted(len(found.close), 'other design')}, with {close}." if close else ""
    survival = doubt.survival(analysis, RECOMMENDED, standing_alone=True)
    standing = verdicts.caveat(analysis, found) or verdicts.standing(analysis)
    yield Paragraph(
        " ".join(
            filter(None, [verdicts.achieved(found), verdicts.crying_wolf(found), asked, survival, standing, others])
        )
    )
    yield from _draw(analysis, "chosen_sensors", "recommended_matrix")


def _comparison(analysis: Analysis) -> Blocks:
    yield Paragraph(verdicts.comparison(analysis), lead=True)
    distinct = analysis.distinct_sides
    for side in distinct:
        yield Paragraph(f"{side.side.upper()} uses {formats.sensors(side.uses, 15) or 'no sensors'}.")
    if standing := verdicts.standing(analysis):
        yield Paragraph(standing)
    yield from _draw(analysis, "merits")
    yield from (catalogue.draw(analysis, "matrix", side=side.side) for side in distinct)
    yield from _draw(analysis, *["difference"] * (len(distinct) - 1), "per_class")


def _front(analysis: Analysis) -> Blocks:
    yield from _draw(analysis, "front", "usage")
    yield from _draw(analysis, "worth", design=RECOMMENDED)


def _tolerances(analysis: Analysis) -> Blocks:
    yield Paragraph(tolerances.loosest_verdict(analysis, RECOMMENDED), lead=True)
    yield from _draw(analysis, "curves", "loosest", design=RECOMMENDED)


def _robustness(analysis: Analysis) -> Blocks:
    """First the recommended design, and then the two compared ones."""
    if survival := doubt.survival(analysis, RECOMMENDED, standing_alone=True):
        yield Paragraph(survival, lead=True)
        yield from _draw(analysis, "demand_spread", design=RECOMMENDED)
    else:
        yield Paragraph(doubt.likely_range(analysis, RECOMMENDED), lead=True)
    yield from _draw(analysis, "tornado", design=RECOMMENDED)
    if swings.has_errors(analysis, [RECOMMENDED]):
        yield from _draw(analysis, "losses", design=RECOMMENDED)
    yield Paragraph(doubt.verdict(analysis), lead=True)
    if survival:
        yield Paragraph(" ".join(doubt.survival(analysis, side.side) for side in analysis.distinct_sides))
    yield from _draw(analysis, "spread")


def _held_out(analysis: Analysis) -> Blocks:
    if analysis.rows:
        yield from _draw(analysis, "gap", "calibration", "repetition", "coverage")


def _spatial(analysis: Analysis) -> Blocks:
    study = analysis.study
    if study.spatial != SpatialSettings() or study.points:
        yield Paragraph(verdicts.chosen_cell(analysis), lead=True)
        yield from (catalogue.draw(analysis, "error_map", setup=letter) for letter in study.spatial.setups)
        yield from _draw(analysis, *["difference_map"] * study.spatial.comparing, "error_slice")
    if study.points:
        yield from _draw(analysis, "point_estimates", "point_rules", "points_map", "area_map")


def _pinned(analysis: Analysis) -> Blocks:
    for number, pin in enumerate(analysis.study.report.pins, 1):
        try:
            figure = catalogue.draw(analysis, pin.kind, **pin.settings)
            yield replace(figure, note=f"{pin.caption} {figure.note}".strip())
        except StudyError as error:
            yield Paragraph(f"Pinned figure {number} cannot be drawn. {error}")


def _changes(analysis: Analysis, earlier: Analysis) -> Blocks:
    found = [each for each in changes(earlier.study, analysis.study) if not each.place.startswith("Report")]
    yield Paragraph(
        f"{counted(len(found), 'input')} changed since the earlier study." if found else "No input has changed.",
        lead=True,
    )
    if not found:
        return
    yield Figure(
        "Changes to the inputs",
        "",
        Table(["Where", "Before", "Now"], [[each.place, each.before, each.after] for each in found]),
    )
    rows: list[list[Value]] = []
    for name in (name for name in analysis.study.design_names if name in earlier.study.design_names):
        old, new = (each.headline(each.named(name)) for each in (earlier, analysis))
        pairs = {merit.label: (old.merit(key), new.merit(key)) for key, merit in MERITS.items()}
        rows += [
            [
                name,
                label,
                then,
                now,
                now - then,
                f"{old.method}, then {new.method}" if old.method != new.method else new.method,
            ]
            for label, (then, now) in pairs.items()
        ]
        rows.append([name, "Cost", *map(formats.amount, (old.cost, new.cost, new.cost - old.cost)), ""])
    if rows:
        yield Figure(
            "Changes to the results",
            "For each design that both studies name.",
            Table(["Design", "Merit", "Before", "Now", "Change", "Method"], rows),
        )
    for when, each in (("earlier", earlier), ("present", analysis)):
        yield Paragraph(f"The {when} recommendation: {verdicts.recommendation(each.study, each.search())}")


SECTIONS: dict[str, tuple[str, Callable[[Analysis], Blocks]]] = {
    "recommendation": ("Recommendation", _recommendation),
    "comparison": ("The two designs compared", _comparison),
    "front": ("Which sensors?", _front),
    "tolerances": ("How accurate?", _tolerances),
    "robustness": ("How sure?", _robustness),
    "held_out": ("On real rows", _held_out),
    "spatial": ("Spatial error rates", _spatial),
    "pinned": ("Further figures", _pinned),
    "assumptions": (
        "Assumptions",
        lambda analysis: (
            Paragraph(each) if isinstance(each, str) else each for each in assumptions.assumptions(analysis.study)
        ),
    ),
}


def build(
    analysis: Analysis,
    earlier: Analysis | None = None,
    progress: Callable[[float, str], None] = lambda share, title: None,
) -> Report:
    """With an earlier study, a section before the assumptions says what has changed."""
    study = analysis.study
    chosen = [section for name, section in SECTIONS.items() if name not in study.report.omit]
    if earlier:
        chosen.insert(
            len(chosen) - ("assumptions" not in study.report.omit),
            ("Changes since the earlier study", lambda now: _changes(now, earlier)),
        )
    sections, counts = [], {"Figure": 0, "Table": 0}
    for done, (title, write) in enumerate(chosen):
        progress(done / len(chosen), title)
        if blocks := [_labelled(block, counts) for block in _written(write, analysis)]:
            sections.append(Section(title, blocks))
    progress(1, "Setting the pages")
    shape = listing(
        counted(len(members), noun)
        for members, noun in ((study.classes, "class"), (study.tests, "test"), (study.suites, "suite"))
    )
    subtitle = f"A trade study of {shape}. Tradespace {version('tradespace')}."
    return Report(study.report.title or study.name, subtitle, study.report.remarks, sections)


def _written(write: Callable[[Analysis], Blocks], analysis: Analysis) -> Blocks:
    """A section that cannot be finished says why, and the rest of the report stands."""
    try:
        yield from write(analysis)
    except StudyError as error:
        yield Paragraph(f"This section is incomplete. {error}")


def _labelled(block: Paragraph | Figure, counts: dict[str, int]) -> Paragraph | Exhibit:
    if isinstance(block, Paragraph):
        return block
    kind = "Figure" if block.traces else "Table"
    counts[kind] += 1
    return Exhibit(f"{kind} {counts[kind]}", block)
