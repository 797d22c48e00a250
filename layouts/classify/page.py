"""Classify: one case's readings on the left, its answer on top, and a whole table below."""

from typing import TYPE_CHECKING, Any

from dash import html
from dash.development.base_component import Component

from classifier.model.study import Study
from classifier.support import units
from classifier.support.errors import counted, listing
from classifier.workspace.analysis import Analysis
from layouts import formats, rules
from layouts.classify.readings import chosen_side, given_readings, typed_looks
from layouts.components import View, columns, exhibit, lead, note, panel, row, stack, with_sidebar
from layouts.controls import button, show
from layouts.figures import cases
from layouts.views import reading_key

if TYPE_CHECKING:
    from classifier.data.cases import Case

ANSWER, READINGS, CASES = "case-answer", "case-readings", "case-table"
_NOT_READ = "n/a"  # In a field for a number.


def page() -> Component:
    return with_sidebar(panel(READINGS, "card"), stack(panel(ANSWER, "card"), panel(CASES, "card")))


def _following(analysis: Analysis, view: View, case: Case) -> list[Any]:
    """The answer's lead, where there is a plan to follow."""
    study, design = analysis.study, analysis.design(chosen_side(view))[0]
    spent = design.with_sensors(study, {test: design[test] for test in case.made}).costs.use
    account = f"{counted(len(case.made), 'test')} made, for {formats.cost(study, spent)}."
    if extra := [test for test in case.evidence if test not in (*case.made, *case.next)]:
        account += f" The plan has not asked for {listing(extra, 'or', 4)}, but every reading counts."
    if not case.next:
        return [lead(f"Stop testing. {verdict(case)}"), html.P(account)]
    more = design.with_sensors(study, {test: design[test] for test in (*case.made, *case.next)}).costs.use - spent
    blanks = {
        reading_key(test, look): cases.NO_READING if study.test(test).states else _NOT_READ
        for test in case.next
        for look, text in enumerate(typed_looks(view, test, design[test]))
        if not text
    }
    so_far = f"{account} If you stopped here: {verdict(case)}" if case.made else "Enter each reading on the left."
    return [
        lead(f"Next, test {listing(case.next, most=8)}, for {formats.cost(study, more)}."),
        row(
            html.P(so_far),
            button("It gave no reading" if len(blanks) == 1 else "They gave no reading", show(**blanks)),
            style="spread",
        ),
    ]


def verdict(case: Case) -> str:
    if not case.rivals:
        return "No class explains these readings."
    likeliest = case.rivals[0]
    if case.decision is not None:
        said = f"decide {case.decision}, which has a probability of {formats.percent(case.posterior[case.decision])}"
        said += f": {likeliest} is likelier, but the rule risks less this way" * (
            case.posterior[likeliest] > case.posterior[case.decision] + 1e-9
        )
    elif case.tied:
        said = f"it is a tie between {listing([*case.tied, 'no decision'][: max(2, len(case.tied))], most=5)}"
    else:
        said = (
            f"make no decision: the likeliest class, {likeliest}, has only {formats.percent(case.posterior[likeliest])}"
        )
    if not case.fits_no_class:
        return formats.sentence(said if case.evidence else f"with no readings, {said}")
    why = (
        f"no class gives its {listing(case.unexplained, 'or', 4)}"
        if case.unexplained
        else "its readings are too unlikely under every one"
    )
    return f"This fits no class: {why}. If it must be one of them, {said}."


def _unexplained(study: Study, name: str, reading: str | list[str]) -> str:
    from classifier.files.tables.cells import quantity

    if isinstance(reading, list):
        return f"Looks that no class can give are set aside, among {name} = {cases.spelt(reading)}."
    test, found = study.test(name), quantity(reading.strip())
    unit = study.unit(test)
    readable = not test.continuous or (found and (not found.unit or units.conversion(found.unit, unit)))
    why = "no class can give it" if readable else f"it is not a number{f' in {unit}' * bool(unit)}"
    return f"Set aside, since {why}: {test.name} = {reading}."


def _likeliest_subtype(study: Study, case: Case) -> str:
    """Fitted subtypes have no names that would mean anything."""
    if study.has_fitted_subtypes or not (chances := case.subtypes.get(case.decision or "")):
        return ""
    name = max(chances, key=chances.__getitem__)
    return f"If it is {case.decision}, its likeliest subtype is {name} ({formats.percent(chances[name])})."


def answer(analysis: Analysis, view: View) -> list[Any]:
    options: dict[str, Any] = {"design": chosen_side(view), "readings": given_readings(analysis, view)}
    case = cases.case_of(analysis, **options)
    given = {test: cases.spelt(each) for test, each in options["readings"].items()}
    design = analysis.design(chosen_side(view))[0]
    aside = [_unexplained(analysis.study, test, options["readings"][test]) for test in case.unexplained]
    aside += [
        f"Counted as no reading, since it stands for a missing value: {test} = {given[test]}."
        for test in case.blank
        if {*given[test].split(" / ")} != {_NOT_READ}
    ]
    parts = [
        *(_following(analysis, view, case) if design.plan else [lead(verdict(case))]),
        html.P(words) if (words := _likeliest_subtype(analysis.study, case)) else None,
        html.P(" ".join(aside), className="caution") if aside else None,
        note(words) if (words := rules.in_words(analysis.study, design)) else None,
    ]
    if not case.posterior:
        return [
            *parts,
            note(
                "Each reading rules out a class that the others need. Check the readings, or give the sensors some "
                "error."
            ),
        ]
    kinds = ("posterior", "evidence") if case.evidence else ("posterior",)
    parts.append(columns(*(exhibit(analysis, kind, **options) for kind in kinds)))
    untested = design.keys() - {*case.tried}
    return [*parts, exhibit(analysis, "next_tests", **options) if untested and not design.plan else None]
