"""The small and odd studies that a walk starts from, and the tables that it uploads."""

import numpy as np
import pandas as pd
from brute_force import crossed_study
from samples import crossed_rows, field_points, penguins, rows_from
from support import discrete_study, edited, reference, requiring

import classifier
from classifier.workspace.analysis import Analysis
from layouts import pins


def _odd():
    names = ["0", "<b>x</b>", "=1+1"]
    classes = [{"name": "0", "miss_cost": 0}, {"name": names[1], "prior": 1e-3}, {"name": names[2], "miss_cost": 7}]
    return discrete_study([np.eye(3), [[1, 1], [1, 1], [1, 0]], [[1], [1], [1]]], names=names, classes=classes)


def _fitted(folder):
    penguins()[::3].drop(columns="bill_depth_mm").rename(columns=lambda name: name.replace("_", " ")).to_csv(
        folder / "birds.csv", index=False
    )
    return classifier.fit(folder / "birds.csv", "species").study


def _crossed(folder):
    crossed_rows(90).assign(again=lambda rows: 2 * rows.z).to_csv(folder / "crossed.csv", index=False)
    return classifier.fit(folder / "crossed.csv", "label", subtypes=3).study


def _survey(folder):
    field_points(30).assign(depth=np.sin(np.arange(30))).to_csv(folder / "points.csv", index=False)
    return classifier.spatial.fit_points(folder / "points.csv", "east", "north", ["value", "depth"], "kind").study()


def _demanding():
    study = edited(reference("grades"), "set_entry", "requirements", "least_detection", value="0.8", **{"class": "A"})
    return edited(study, "set_number", "requirements", "margin", value="0.01")


def _planned(study):
    study = edited(study, "set_form", "comparison", "a", value="stages")
    return edited(edited(study, "set_form", "comparison", "b", value="free"), "add_resource", name="Mass")


def _everything(folder):
    """Losses, subtypes, looks, own rules and plans, with demands and a pin."""
    wanted = {"least_detection": {"Ant": 0.6}, "greatest_false_alarm": {"Ant": 0.3}, "capacity": {"Far": 0.6}}
    sides = {"a": {"design": "Staged"}, "b": {"design": "Fixed"}}
    study = crossed_study(sum(folder.name.encode()), requirements=wanted, comparison=sides)
    return edited(study, "pin_figure", value=pins.pinning(Analysis(study), "matrix", {"side": "a"}), caption="Mine.")


STARTS = {
    "vending": lambda folder: classifier.example("vending"),
    "grades": lambda folder: _demanding(),
    "losses": lambda folder: requiring(reference("losses"), least_detection={"Cracked": 0.8}, greatest_undecided=0.2),
    "subtypes": lambda folder: requiring(reference("subtypes"), least_detection={"Cracked": 0.7}),
    "plans": lambda folder: _planned(reference("plans")),
    "planned rows": lambda folder: _planned(edited(_crossed(folder), "pay_per_use")),
    "crossed": _crossed,
    "odd": lambda folder: _odd(),
    "bare": lambda folder: classifier.Study.checked({"classes": [{"name": "a"}, {"name": "b"}]}),
    "fitted": _fitted,
    "survey": _survey,
    "everything": _everything,
}


class Tables:
    """Writes tables for a study, and remembers the rows of each."""

    def __init__(self, folder, random):
        self.folder, self.random, self.frames = folder, random, []

    def of_points(self):
        return self._saved(field_points(30, self.random.randrange(3)))

    def of_rows(self, study):
        """New rows, or earlier ones in another form; perhaps with few tests, few classes, blanks or far values."""
        random = self.random
        frame = rows_from(study, random.choice([8, 40, 90]), random.randrange(10**6)).assign(site="here")
        if self.frames and random.random() < 0.4:
            earlier = random.choice(self.frames)
            frame = random.choice([earlier, earlier[::-1], earlier[::2], pd.concat([earlier, frame])])
        elif random.random() < 0.5:
            test = random.choice(frame.columns.tolist())
            frame = random.choice(
                [
                    frame.drop(columns=test),
                    frame[frame["class"] != study.class_names[0]],
                    frame.assign(**{test: frame[test].where(frame.index % 3 > 0)}),
                    frame.assign(
                        **{test: frame[test].astype(object).where(frame.index % 5 > 0, random.choice([5e3, "<1"]))}
                    ),
                    pd.concat([frame] * 3),
                ]
            )
        self.frames.append(frame)
        return self._saved(frame)

    def _saved(self, frame):
        path = self.folder / f"table-{len([*self.folder.glob('table-*')])}.{self.random.choice(['csv', 'txt', 'xlsx'])}"
        if path.suffix == ".xlsx":
            frame.to_excel(path, index=False)
        else:
            frame.to_csv(path, index=False, **{"sep": ";", "decimal": ","} if path.suffix == ".txt" else {})
        return path
