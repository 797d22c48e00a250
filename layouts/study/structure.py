"""The study's classes, suites and saved designs."""

from collections.abc import Sequence
from typing import Any

from dash.development.base_component import Component

from classifier.model.sides import ComparedDesign
from classifier.model.study import Study
from layouts import controls, formats, theme
from layouts.components import chip, grid, heading, note, row, scrolling
from layouts.controls import button, edit, form, member_buttons, named, show
from layouts.study import subtypes

_STARTS = {"every": "with a sensor for every test", "none": "with no sensors yet"}


def _name(kind: str, collection: str, position: int, name: str) -> Component:
    return controls.text(f"Name of {kind} {position + 1}", name, edit("rename", collection, name))


def _notes(collection: str, name: str, notes: str, size: int = 34) -> Component:
    return controls.text(f"Notes on {name}", notes, edit("set_value", collection, name, "notes"), size=size)


def _adding(kind: str, collection: str, *more: Component) -> Component:
    return form(
        edit("add", collection),
        f"Add {kind}",
        controls.text(f"New {kind}", "", named("name"), placeholder=f"New {kind}"),
        *more,
    )


def classes(study: Study) -> list[Any]:
    lines = [
        [
            chip(str(position + 1), theme.class_colour(position)),
            _name("class", "classes", position, each.name),
            controls.number(f"Prior of {each.name}", each.prior, edit("set_weight", "classes", each.name, "prior")),
            formats.percent(share),
            _miss_cost(study, each.name, each.miss_cost),
            subtypes.opener(each),
            _notes("classes", each.name, each.notes, 22),
            member_buttons("class", each.name, ("classes", each.name)),
        ]
        for position, (each, share) in enumerate(zip(study.classes, study.priors.tolist(), strict=True))
    ]
    return [
        scrolling(grid(["", "Class", "Prior", "Share", "Miss cost", "Subtypes", "Notes", ""], lines), "Classes"),
        _adding("class", "classes"),
        note(
            "A prior is a relative weight: how common the class is. A miss cost is the harm of failing to recognise it."
        ),
    ]


def _miss_cost(study: Study, name: str, cost: float) -> Component:
    if study.decision.losses.get(name, {}).keys() >= {*study.class_names} - {name}:
        return button("Under Losses", show(**{"set-up": "losses"}), f"See the losses of {name}", "quiet")
    return controls.number(f"Miss cost of {name}", cost, edit("set_number", "classes", name, "miss_cost"))


def suites(study: Study, sides: Sequence[ComparedDesign]) -> list[Any]:
    suite_lines = [
        [
            _name("suite", "suites", position, suite.name),
            controls.number(
                f"Shared cost of {suite.name}", suite.cost, edit("set_number", "suites", suite.name, "cost")
            ),
            len(suite.sensors),
            _notes("suites", suite.name, suite.notes),
            member_buttons("suite", suite.name, ("suites", suite.name)),
        ]
        for position, suite in enumerate(study.suites)
    ]
    design_lines = [
        [
            _name("design", "designs", position, design.name),
            len(design.uses),
            _notes("designs", design.name, design.notes),
            member_buttons("design", design.name, ("designs", design.name)),
        ]
        for position, design in enumerate(study.designs)
    ]
    saving = [
        form(
            edit("save_design", "comparison", side.side),
            f"Save {letter} as a design",
            controls.text(f"Name for design {letter}", "", named("name"), placeholder=f"A name for {letter}"),
        )
        for side, letter in zip(sides, "AB", strict=False)
    ]
    return [
        scrolling(
            grid(
                ["Suite", "Shared purchase" if study.has_use_costs else "Shared cost", "Tests", "Notes", ""],
                suite_lines,
            ),
            "Suites",
        ),
        _adding("suite", "suites", controls.select("Its sensors", "every", _STARTS, named("sensors"))),
        note(
            "A suite is a group of tests with one source, such as a platform or a laboratory. "
            "New sensors are free and error-free. Add, remove and price them under Costs, and set their errors "
            "on Explore."
        ),
        heading("Saved designs"),
        scrolling(grid(["Design", "Tests", "Notes", ""], design_lines), "Saved designs") if design_lines else None,
        row(*saving),
    ]
