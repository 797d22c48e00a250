import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD_NAMES, REFERENCE, awkward_study, edited

import classifier
from classifier import StudyError
from classifier.files import study_file

VENDING = (REFERENCE / "vending.toml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[0, 1, 9, 0]", "[-0.5, 1.5, 0, 0]", ['Test "Weight"', '"Coin"', "value 1", "-0.5", "Use 0 or more"]),
        ("[0, 1, 9, 0]", "[0, 0, 0, 0]", ['"Weight"', '"Coin"', "all zero"]),
        ("[0, 1, 9, 0]", "[0, 1, nan, 0]", ["value 3", "finite"]),
        ("[0, 1, 9, 0]", "[0, 1, 9]", ["3 values", "Give 4"]),
        ("[0, 1, 9, 0]", '[0, 1, "9", 0]', ["without quotes"]),
        ("[0.05, 0.9, 0.05]", "[0.05, 0.8, 0.05]", ['"Mechanical"', '"Material"', "row 2", "0.9"]),
        ("[0, 4, 5, 6, 8]", "[0, 5, 4, 6, 8]", ["4 follows 5"]),
        ("prior = 8", "prior = 0", ['Class "Coin", prior', "above 0"]),
        ("prior = 8", "priro = 8", ["priro", "unknown"]),
        ('name = "Slug"', 'name = "Coin"', ['Two classes are called "Coin"']),
        ('name = "Slug"', "", ["Class 2", '"name" is missing']),
        ("tolerance = 0.25", "tolerance = 0.25, sigma = 1", ["exactly one"]),
        ("tolerance = 0.25", "accuracy = 0.25", ["continuous test"]),
        ("cost = 0.5", "cost = -1", ["cost", "-1"]),
        ('"Weight" = { sigma', '"Wieght" = { sigma', ['Did you mean "Weight"']),
        ("sigma = 30", "sigma = 3e9", ["wraps"]),
        ("format = 1", "format = 2", ["later release"]),
        ("format = 1", "format = ", ["line 1"]),
        ("format = 1", "x = " + "[" * 5000, ["nested"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_files_name_the_place_and_the_remedy(old, new, words):
    with pytest.raises(StudyError) as refusal:
        study_file.loads(VENDING.replace(old, new, 1))
    assert all(word in str(refusal.value) for word in words), refusal.value


@pytest.mark.parametrize("name", study_file.example_names())
def test_examples_are_saved_as_they_ship(name):
    assert study_file.dumps(classifier.example(name)) == study_file.example_text(name)


def test_awkward_names_round_trip(tmp_path):
    classifier.save(awkward_study(), tmp_path / "study.toml")
    loaded = classifier.load(tmp_path / "study.toml")
    assert loaded == awkward_study()
    assert list(loaded.class_names) == AWKWARD_NAMES


@given(st.text())
def test_any_notes_round_trip(vending, notes):
    study = edited(vending, "set_value", "notes", value=notes)
    assert study_file.loads(study_file.dumps(study, study_file.dumps(study) + "# end")) == study


def test_windows_files_load_and_other_encodings_are_explained(tmp_path, vending):
    path = tmp_path / "study.toml"
    path.write_bytes(VENDING.replace("\n", "\r\n").encode("utf-8-sig"))
    assert classifier.load(path).tests == vending.tests
    path.write_bytes(VENDING.encode("utf-16"))
    with pytest.raises(StudyError, match="UTF-8"):
        classifier.load(path)
    with pytest.raises(StudyError, match="Cannot read"):
        classifier.load(tmp_path / "absent.toml")


def test_saving_keeps_comments_with_what_they_describe(tmp_path):
    path = tmp_path / "study.toml"
    text = "# Top\n" + VENDING + "# The end\n"
    text = text.replace('"Coin" = [0, 1, 9, 0]', '"Coin" = [0, 1, 9, 0] # weighed, #3').replace(
        "prior = 8", "# mostly honest\nprior = 8"
    )
    path.write_text(text.replace('[[tests]]\nname = "Material"', '# magnet\n[[tests]]\nname = "Material" # alloy'))
    study = edited(classifier.load(path), "rename", "classes", "Coin", value="Dime #1")
    study = edited(edited(study, "move", "classes", "Dime #1", value=1), "delete", "tests", "Material")
    classifier.save(study, path)
    saved = path.read_text()
    assert classifier.load(path) == study
    assert '"Dime #1" = [0, 1, 9, 0]  # weighed, #3' in saved
    assert 'name = "Dime #1"\n# mostly honest\nprior = 8' in saved
    assert all(comment in saved for comment in ("# Top\nformat", "# magnet", "# alloy", "# The end"))


def test_a_failed_save_leaves_the_file_whole(tmp_path, vending, satellite, monkeypatch):
    path = tmp_path / "study.toml"
    classifier.save(vending, path)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(StudyError, match="No space left"):
        classifier.save(satellite, path)
    assert classifier.load(path) == vending
    assert list(tmp_path.iterdir()) == [path]


def test_a_study_too_large_to_open_again_is_not_saved(tmp_path, vending):
    tests = [
        {"name": f"T{n}", "notes": "é" * 20_000, "states": ["s"], "histograms": {"A": [1], "B": [1]}}
        for n in range(501)
    ]
    classifier.save(vending, path := tmp_path / "mine.toml")
    with pytest.raises(StudyError, match="limit of 20 MB"):
        classifier.save(classifier.Study.checked({"classes": [{"name": "A"}, {"name": "B"}], "tests": tests}), path)
    assert classifier.load(path) == vending
