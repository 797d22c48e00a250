import pytest
from samples import field_points
from support import edited, reference

from classifier import Study, read_table, spatial
from classifier.files import study_file
from classifier.workspace import edits
from classifier.workspace.analysis import Analysis
from classifier.workspace.table_store import TableStore
from layouts import catalogue, controls
from layouts.report import content
from layouts.spatial import evidence
from layouts.spatial.verdict import chosen_cell


def study_with(**sections):
    return Study.checked(reference("vending").document() | sections)


def with_points(frame, folder, **settings):
    frame.to_csv(path := folder / "points.csv", index=False)
    (store := TableStore(folder)).adopt(path)
    columns = {"x": "east", "y": "north", "feature": "value", "label": "kind", "positive": "wet"}
    return Analysis(study_with(points=read_table(path).origin.document() | columns, spatial=settings), store)


def marks(analysis):
    return {trace.get("name"): trace for trace in catalogue.draw(analysis, "error_map").traces}


@pytest.mark.parametrize(("op", "value"), [("compare_setups", False), ("preset_paper", 3)])
def test_set_up_b_is_put_away_saved_and_brought_back(op, value):
    study = study_file.loads(study_file.dumps(reference("vending")) + "\n[spatial.b]\nnoise = 0.7\n")
    assert study.spatial.comparing
    away = study_file.loads(study_file.dumps(edited(study, op, value=value)))
    assert [*away.spatial.setups] == ["a"]
    assert "set-up B" not in chosen_cell(Analysis(away))
    assert edited(away, "compare_setups", value=True).spatial.setups["b"].noise == 0.7


@pytest.mark.parametrize("larger", "ab")
def test_set_ups_with_grids_of_two_sizes_share_a_scale_and_a_difference(larger):
    analysis = Analysis(study_with(spatial={"b": {}, larger: {"sites": spatial.neighbours(12)}}))
    a, b = (catalogue.draw(analysis, "error_map", setup=letter).traces[0] for letter in "ab")
    assert len(a["x"]) != len(b["x"])
    assert (a["zmin"], a["zmax"]) == (b["zmin"], b["zmax"])
    first, second = (spatial.at(each.but(range=3, clustering=2)) for each in analysis.study.spatial.setups.values())
    corner = catalogue.draw(analysis, "difference_map").table.rows[-1][-1]
    assert corner == pytest.approx((first.expected - second.expected).item(), abs=4e-5)


def test_the_check_says_whether_its_interval_holds_the_computed_error():
    computed, said = spatial.at(spatial.Setup()).expected.item(), set()
    for seed in range(200):
        low, high = spatial.simulate(spatial.Setup(), seed=seed).interval()
        if (holds := low <= computed <= high) not in said:
            analysis = Analysis(study_with(simulation={"seed": seed}))
            shown = controls.serialised(evidence.TABS.content(analysis, {"evidence": "check"}))
            assert ("interval holds" in shown, "interval does not hold" in shown) == (holds, not holds)
            assert "one interval in twenty will not" in shown
            said.add(holds)
        if len(said) == 2:
            break
    assert said == {True, False}


def test_undetermined_parameters_get_no_star_and_are_named_wherever_they_are_used(tmp_path):
    frame = field_points(100)
    analysis = with_points(frame.assign(value=frame.value + frame.east / 50), tmp_path)
    fit, drawn = analysis.survey.fit(), marks(analysis)
    assert "Your points" not in drawn
    box = drawn["Your points: range undetermined"]
    assert min(box["x"]) == fit.estimates["range"].low
    assert max(box["x"]) > max(fit.parameters["range"], analysis.study.spatial.x.end)
    [table] = [
        block.table
        for block in content.sections_of(analysis.study)["spatial"][1](analysis)
        if getattr(block, "title", "") == "Estimated from the points"
    ]
    assert [row[0] for row in table.rows if row[1] != "undetermined"] == ["Clustering"]

    assert "undetermined" not in chosen_cell(analysis)
    adopted = edits.apply(
        analysis.study, {"op": "adopt_estimates", "value": fit.parameters, "fields": {"undetermined": "range"}}
    )
    assert "range undetermined" in adopted.notice
    after = analysis.of_study(adopted.study)
    assert "separation, noise and range undetermined" in chosen_cell(after)
    assert "range undetermined (at least" in catalogue.draw(after, "error_map").note


def test_determined_parameters_get_a_star(tmp_path):
    analysis = with_points(field_points(150), tmp_path)
    star, parameters = marks(analysis)["Your points"], analysis.survey.fit().parameters
    assert ([*star["x"]], [*star["y"]]) == ([parameters["range"]], [parameters["clustering"]])
