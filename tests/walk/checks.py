"""What must hold after every step of a walk. A new feature adds its own check to `CHECKS`."""

import contextlib
import csv
import io
import json
import math
import re
from dataclasses import dataclass
from functools import cached_property
from unittest import mock

import numpy as np
import openpyxl
from brute_force import Brute
from support import edited
from tab import Tab, nodes, text_of

import classifier
import cli
from classifier import StudyError
from classifier.files import study_file
from classifier.model import designs
from classifier.model.sides import Sides
from classifier.model.uses import each_look
from classifier.support.memo import Memo
from classifier.workspace import analysis, cache
from layouts import catalogue, formats
from layouts.figures.base import SIZES, printable
from layouts.report import content, workbook


@dataclass
class Moment:
    tab: Tab
    panels: dict
    folder: object

    @cached_property
    def analysis(self):
        return self.tab.workspace.analysis(self.tab.draft)

    @cached_property
    def report(self):
        return content.build(self.analysis)

    @cached_property
    def found(self):
        try:
            return self.analysis.search.result()
        except StudyError:
            return None

    def command(self, *arguments):
        classifier.save(self.tab.study, path := self.folder / "walked.toml")
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
            cli.main([arguments[0], str(path), *arguments[1:], "--json"])
        return json.loads(printed.getvalue())

    def exported(self, kind, **options):
        reply = self.tab.post("figure", kind=kind, options=options, format="csv", size="page")
        return [*csv.reader(io.StringIO(reply["content"].removeprefix("\ufeff")))]

    def text(self, panel):
        return text_of(self.panels[panel])


def nothing_crashes(now):
    for kind, draw in catalogue.KINDS.items():
        if draw.__code__.co_argcount - len(draw.__defaults__ or ()) == 1:
            with contextlib.suppress(StudyError):
                json.dumps(printable(catalogue.draw(now.analysis, kind), SIZES["column"]), allow_nan=False)
    json.dumps(now.panels, allow_nan=False)
    everything = " ".join(map(text_of, now.panels.values()))
    assert "fault in Tradespace" not in everything
    assert not re.search(r"\bnan\b|least_detection|greatest_false_alarm|required_merit|barred_suites", everything)
    assert study_file.loads(study_file.dumps(now.tab.study)) == now.tab.study


def every_export_is_what_the_screen_shows(now):
    for node in (node for tree in now.panels.values() for node in nodes(tree)):
        children = node["props"].get("children")
        if not isinstance(children, list) or len(children) < 2:
            continue
        offers = [json.loads(each["props"].get("data-do", "{}")) for each in nodes(children[0])]
        offers = [each for each in offers if each.get("command") == "offerExport"]
        shown = [each for each in nodes(children[1]) if each["type"] == "SortableTable"]
        if len(offers) == len(shown) == 1 and children[0]["props"].get("className") == "heading":
            figure = catalogue.draw(now.analysis, offers[0]["kind"], **offers[0]["options"])
            assert shown[0]["props"]["cells"] == figure.table.shown()
            assert len(now.exported(offers[0]["kind"], **offers[0]["options"])) == 1 + len(figure.table.rows)


def matrices_agree_everywhere(now):
    study = now.tab.study
    book = openpyxl.load_workbook(io.BytesIO(workbook.report_xlsx(now.report)), read_only=True)
    for side in now.analysis.sides.distinct:
        letter = side.side.upper()
        exported = np.array([row[1:] for row in now.exported("matrix", side=side.side)[1:]], float)
        if letter not in study.design_names:
            [printed] = now.command("evaluate", "--design", letter)["results"]
            whole = np.column_stack([printed["matrix"], printed["undecided"]])
            np.testing.assert_allclose(whole[:, : exported.shape[1]], exported, atol=1e-12)
        for table in (
            node for node in nodes(now.panels["results"]) if node["props"].get("id") == f"matrix-{side.side}"
        ):
            cells = [
                node["props"]["children"][0]
                for node in nodes(table)
                if node["type"] == "Td" and "title" in node["props"]
            ]
            assert cells == [
                formats.probability(each) for each in now.analysis.scores.headline(side.design).outcomes.ravel()
            ]
        np.testing.assert_allclose(now.analysis.scores.headline(side.design).outcomes, exported, atol=1e-12)
        compared = [
            each for section in now.report.sections if "own designs" in section.title for each in section.blocks
        ]
        for block in (
            each for each in compared if f"matrix of {letter}:" in getattr(getattr(each, "figure", 0), "title", "")
        ):
            rows = [*book[block.label].iter_rows(min_row=5, values_only=True)]
            np.testing.assert_allclose([row[1 : 1 + exported.shape[1]] for row in rows], exported, atol=1e-12)


def the_recommendation_agrees_everywhere(now):
    if now.found is None:
        return
    choice = now.found.choice
    printed = now.command("search")["choice"]
    assert (printed["design"], printed["cost"]) == (json.loads(json.dumps(choice.design)), choice.cost)
    [lead] = [text_of(node) for node in nodes(now.panels["trade-answer"]) if node["props"].get("className") == "lead"]
    if "recommendation" not in now.tab.study.report.omit:
        [headline] = [block.text for block in now.report.sections[0].blocks if getattr(block, "lead", False)]
        if now.analysis.advice.analysis is now.analysis:
            brief, page = (re.sub(r", in (free order|\d+ stages?),", "", each) for each in (headline, lead))
            assert brief.split(", right ")[0] == page.split(", right ")[0]
        else:
            assert formats.cost(now.tab.study, now.analysis.advice.found.quoted.cost) in now.text("trade-advice")
    for kind in ("front", "front_table"):
        [row] = [row for row in now.exported(kind)[1:] if row[-1].startswith(("Recommended. ", "Closest. "))]
        assert float(row[0]) == float(f"{choice.cost:.15g}")


def _meets(study, result, budgeted=True):
    """From the matrix alone. None if a demand is too nearly met to call."""
    wanted, priors, gaps = study.requirements, study.priors, []
    for name, least in wanted.least_detection.items():
        at = study.class_names.index(name)
        gaps.append(result.matrix[at, at] - least - wanted.margin)
    for name, most in wanted.greatest_false_alarm.items():
        others = np.array(study.class_names) != name
        gaps.append(most - wanted.margin - np.average(result.matrix[others, ~others], weights=priors[others]))
    if wanted.required_merit is not None:
        sign = -1 if wanted.merit == "miss_cost" else 1
        gaps.append(sign * (getattr(result, wanted.merit) - wanted.required_merit) - wanted.margin)
    if wanted.greatest_undecided is not None:
        gaps.append(wanted.greatest_undecided - wanted.margin - (1 - result.matrix.sum(axis=1)) @ priors)
    used, shares = result.resources, result.suite_shares
    over = [used.get(name, 0) - most for name, most in wanted.limits.items()]
    if budgeted and max([0, *over, *(shares.get(suite, 0) - most for suite, most in wanted.capacity.items())]) > 1e-8:
        return False
    if budgeted and wanted.budget is not None and result.cost > wanted.budget + 1e-8:
        return False
    return None if abs(min(gaps, default=1)) < 1e-8 else bool(min(gaps, default=1) > 0)


def verdicts_agree_with_their_numbers(now):
    study, explore = now.tab.study, now.text("results")
    for side, result in zip(now.analysis.sides.distinct, now.analysis.compared, strict=False):
        if (study.requirements.demanding or study.requirements.limiting) and (met := _meets(study, result)) is not None:
            marks = ("✓" if met else "✗") + "?" * (not result.modelled)
            assert re.search(f"[{marks}] {side.side.upper()} {'(meets|is within)' if met else 'misses'}", explore)
    if now.found is None:
        return
    answer, quoted = now.text("trade-answer"), _meets(study, now.found.quoted)
    assert not (answer.startswith(("Buy", "Use")) and quoted is False)
    assert not (answer.startswith("No design") and quoted and "it misses" in answer)
    about_the_choice = now.tab.view.get("subject", "selected") == "selected" and not now.tab.view.get("selected")
    if study.requirements.demanding and about_the_choice:
        modelled = _meets(study, classifier.evaluate(study, now.found.choice.design), budgeted=False)
        said_to_miss = re.search(
            "must all shrink|no size of the errors|would give", now.text("trade-evidence accuracy"), re.I
        )
        assert not (modelled and said_to_miss)


def a_chosen_rule_travels_with_its_design(now):
    if now.found is None or not now.found.choice.modelled:
        return
    study, choice = now.tab.study, now.found.choice
    carried = json.dumps(designs.carried(study, choice.design))
    opened = study_file.loads(
        study_file.dumps(edited(study, "open_design", "comparison", "a", value=choice.design, carried=carried))
    )
    np.testing.assert_allclose(
        classifier.evaluate(opened, Sides.of(opened).a.design).outcomes, choice.outcomes, atol=1e-12
    )


def held_out_means_rows_were_scored(now):
    study = now.tab.study
    learnt = sum(each.fingerprint.rows for each in study.tables)
    held = [each for each in now.analysis.compared if each.method == "held out"]
    for result in held:
        assert result.draws.sum() == result.outcome_counts.sum().round() == learnt
        assert all(study.data.source(test) for test in result.design)
    assert bool(re.search(r"held-out scores on|on held-out rows", now.text("results"))) == bool(held)
    if now.found and now.found.confirmation:
        assert now.found.choice.draws.sum() + now.found.confirmation.draws.sum() == learnt
    else:
        assert "did not choose it" not in now.text("trade-answer")
    if claim := re.search(r"On held-out rows, .* has an accuracy of (\S+) ±", now.text("data")):
        scored = {test: use for test, use in now.analysis.sides[0].design.items() if study.data.source(test)}
        assert claim[1] == formats.merit_value(
            now.analysis.tables.rows.usable.result(
                study, now.analysis.sides.a.design.with_sensors(study, scored)
            ).accuracy
        )


def subtypes_looks_and_plans_agree_with_a_simulation(now):
    study, design = now.tab.study, now.analysis.sides.a.design
    if study.subtypes.split or design.plan or any(len(each_look(use)) > 1 for use in design.values()):
        simulated, predicted = classifier.simulate(study, design, 4000), classifier.evaluate(study, design)
        assert (np.abs(simulated.outcomes - predicted.outcomes) < 0.005 + 5 * simulated.outcome_errors).all()
        assert abs(simulated.use_cost - predicted.use_cost) <= 0.04 * design.costs.use


def _within_the_brute_forces_reach(study, design):
    tests = [*map(study.test, design)]
    sensors = [(test, sensor) for test in tests for sensor, _ in study.looks(test.name, design[test.name])]
    plain = all(test.states or (test.edges[0] > 0 and 0.01 < sensor.error < 1) for test, sensor in sensors)
    looks = [len(each_look(use)) for use in design.values()]
    readings = math.prod((test.size + 3) ** count for test, count in zip(tests, looks, strict=True))
    return design and plain and readings < 1e6 and not any(test.periodic for test in tests)


def rules_subtypes_and_looks_agree_with_a_brute_force(now):
    """With every test made, since plans that tie may differ."""
    study, chosen = now.tab.study, [now.found.choice.design] if now.found else []
    for design in (each.with_plan(None) for each in [*(side.design for side in now.analysis.sides.distinct), *chosen]):
        if _within_the_brute_forces_reach(study, design):
            result = classifier.evaluate(study, design, "exact")
            np.testing.assert_allclose(result.matrix, Brute.like(study, design).result().matrix, atol=1e-6)
            print("Checked by brute force:", design)


def _numbers(report):
    return [
        block.text if isinstance(block, content.Paragraph) else (block.figure.note, block.figure.table.delimited())
        for section in report.sections
        for block in section.blocks
    ]


def a_remembered_answer_equals_a_fresh_one(now):
    remembered = _numbers(now.report)
    empty = {name: Memo(50) for name, value in vars(cache).items() if isinstance(value, Memo)}
    study = study_file.loads(study_file.dumps(now.tab.study))
    with mock.patch.multiple(cache, **empty):
        assert _numbers(content.build(analysis.Analysis(study, now.tab.workspace.tables))) == remembered


def a_survey_agrees_everywhere(now):
    try:
        drawn, sites = now.analysis.survey.map(), now.analysis.survey.next_sites()
    except StudyError:
        return
    printed = now.command("spatial", "--next", str(now.tab.study.survey.next_sites))
    assert printed["map"]["error"] == drawn.error
    assert [each["gain"] for each in printed["next_sites"]] == [*sites.gain]
    assert len(now.tab.post("survey/map.csv")["file"].splitlines()) == 1 + len(drawn.chances)
    assert "fault in Tradespace" not in repr(now.report)


_OF_ANY_STUDY = [nothing_crashes, every_export_is_what_the_screen_shows, a_survey_agrees_everywhere]
CHECKS = {
    "spatial": _OF_ANY_STUDY,
    "trade": [
        *_OF_ANY_STUDY,
        matrices_agree_everywhere,
        the_recommendation_agrees_everywhere,
        verdicts_agree_with_their_numbers,
        a_chosen_rule_travels_with_its_design,
        held_out_means_rows_were_scored,
        subtypes_looks_and_plans_agree_with_a_simulation,
        rules_subtypes_and_looks_agree_with_a_brute_force,
        a_remembered_answer_equals_a_fresh_one,
    ],
}
