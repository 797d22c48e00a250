"""What a report says, in order. Every format and the preview are drawn from this."""

import contextlib
import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from classifier.model.study import Study
from classifier.support.errors import StudyError, counted, listing
from classifier.support.progress import without_shares
from classifier.workspace.analysis import Analysis
from classifier.workspace.changes import changes
from classifier.workspace.effort import Effort
from layouts import pins, surveys, words
from layouts.figures.base import Figure
from layouts.report import assumptions, brief, evidence, since, spatial, standings
from layouts.report.blocks import Blocks, Paragraph, Sections, explaining, guarded

BRIEF, APPENDIX = "recommendation", "assumptions"
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class Exhibit:
    label: str  # Such as "Figure 3".
    figure: Figure


@dataclass(frozen=True)
class Chapter:
    title: str
    heading: str  # With its number. The brief has none, and has a page to itself.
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


def _pinned(analysis: Analysis) -> Blocks:
    """Within a report, "recommended" always means the design of its brief."""

    if analysis.study.report.pins and analysis.study.requirements.demanding:
        with contextlib.suppress(StudyError):  # Pins of other designs need no search.
            analysis = analysis.advice.analysis
    for number, pin in enumerate(analysis.study.report.pins, 1):
        yield guarded(f"Pinned figure {number}", partial(pins.drawn, analysis, pin))


def _changes(analysis: Analysis, earlier: Analysis) -> Blocks:
    found = [each for each in changes(earlier.study, analysis.study) if each.path[0] != "report"]
    if not found:
        yield Paragraph("No input has changed.", lead=True)
        return
    yield Paragraph(f"{counted(len(found), 'input')} changed since the earlier study.", lead=True)
    yield since.inputs(found)
    if earlier.study.kind == analysis.study.kind == "trade":
        yield from since.results(earlier, analysis)
    for when, each in (("earlier", earlier), ("present", analysis)):
        if each.study.kind == "trade":
            yield Paragraph(f"The {when} recommendation: {brief.headline(each.advice)}")
        elif absent := [file.file for file in each.study.files if not each.tables.has(file)]:
            remedy = "Open that study, and choose its files on the Spatial page."
            yield Paragraph(f"The {when} survey cannot be worked out without {listing(absent)}. {remedy}")
        elif each.study.points:
            yield Paragraph(f"The {when} survey: {surveys.verdict(each)}")


def _appendix(analysis: Analysis) -> Blocks:
    study = analysis.study
    yield from standings.every_requirement(analysis) if study.kind == "trade" and BRIEF not in study.report.omit else ()
    yield from (Paragraph(each) if isinstance(each, str) else each for each in assumptions.assumptions(study))


_OF_A_TRADE_STUDY: Sections = {
    BRIEF: ("The brief", brief.brief),
    **evidence.SECTIONS,
    "spatial": ("Spatial error rates", spatial.within_a_trade_study),
}
_CLOSING: Sections = {"pinned": ("Further figures", _pinned), APPENDIX: ("Assumptions", _appendix)}


def sections_of(study: Study) -> Sections:
    return (spatial.SECTIONS if study.kind == "spatial" else _OF_A_TRADE_STUDY) | _CLOSING


def build(
    analysis: Analysis, earlier: Analysis | None = None, announce: Callable[[str], None] = lambda step: None
) -> Report:
    """With an earlier study, a section before the appendix says what has changed."""
    study, progress = analysis.study, analysis.effort.progress
    analysis = analysis.with_effort(Effort(progress=without_shares(progress)))
    chosen = [(name, *section) for name, section in sections_of(study).items() if name not in study.report.omit]
    if earlier:
        changed = "changes", "Changes since the earlier study", partial(_changes, earlier=earlier)
        chosen.insert(len(chosen) - (APPENDIX not in study.report.omit), changed)
    sections, exhibits = list[Chapter](), list[Exhibit]()
    for done, (name, title, write) in enumerate(chosen):
        progress(done / len(chosen))
        announce(title)
        if blocks := [*_labelled(explaining("This section is incomplete.", partial(write, analysis)), exhibits)]:
            number = 1 + sum(bool(each.heading) for each in sections)
            heading = {BRIEF: "", APPENDIX: f"Appendix: {title.lower()}"}.get(name, f"{number} {title}")
            sections.append(Chapter(title, heading, blocks))
    progress(1)
    announce("Setting the pages")
    return replace(cover(study), sections=sections)


def cover(study: Study) -> Report:
    """With no sections yet."""
    return Report(study.report.title or study.name, _byline(study), study.report.remarks, [])


def today() -> str:
    """In English, whatever the machine's locale."""
    now = datetime.date.today()
    return f"{now.day} {_MONTHS.split()[now.month - 1]} {now.year}"


def _byline(study: Study) -> str:
    source = f" of the points in {study.points.file}" if study.points else ""
    what = f"A spatial study{source}" if study.kind == "spatial" else f"A trade study of {words.shape(study)}"
    parts = (
        study.report.author.strip(),
        study.report.date.strip() or today(),
        what,
    )
    return " · ".join(filter(None, parts))


def _labelled(blocks: Blocks, exhibits: list[Exhibit]) -> Iterator[Paragraph | Exhibit]:
    """A figure that has been shown is not shown again, but a pin's caption still is."""
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        elif shown := next((each for each in exhibits if _same(each.figure, block)), None):
            caption = block.note.replace(shown.figure.note, "").strip()
            yield Paragraph(f"{block.title}: see {shown.label}. {caption}".strip())
        else:
            count = 1 + sum(bool(each.figure.traces) == bool(block.traces) for each in exhibits)
            exhibits.append(Exhibit(f"{'Figure' if block.traces else 'Table'} {count}", block))
            yield exhibits[-1]


def _same(first: Figure, second: Figure) -> bool:
    return first.title == second.title and repr((first.table, first.traces)) == repr((second.table, second.traces))
