"""A tab's selections, which name members of the study and so must follow their renames."""

from collections.abc import Sequence
from typing import Any

from classifier.model.study import Study
from classifier.workspace.edits.base import Renames

View = dict[str, Any]  # What one tab is showing: its selections, and nothing that belongs to the study.

SUBTYPES_OF, SPLITTING = "subtypes of", "splitting"  # The class whose subtypes are shown as histograms, and as a list.

# Keys whose value is a member's name.
_NAMING = dict.fromkeys(("test", "first sensor", "second sensor", "feature", "across", "up"), "test")
_NAMING |= dict.fromkeys(("of class", "joint class", SUBTYPES_OF, SPLITTING), "class")


def reading_key(test: str, look: int = 0) -> str:
    return f"reading\n{test}" + f"\n{look}" * bool(look)


def followed(view: View, study: Study, renames: Renames) -> View:
    """The view in the study's present names. A rename that was undone is followed backward."""
    if not renames:
        return view

    def present(kind: str, name: Any, names: Sequence[str]) -> Any:
        steps = [(old, new) for each, old, new in renames if each == kind]
        for route in (steps, [(new, old) for old, new in reversed(steps)]):
            found = name
            for old, new in route:
                found = new if found == old and found not in names else found
            if found in names:
                return found
        return name

    names = {"test": study.test_names, "class": study.class_names}
    result = view | {key: present(kind, view[key], names[kind]) for key, kind in _NAMING.items() if key in view}
    for key, value in view.items():
        if key.startswith(reading_key("")):
            _, name, *look = key.split("\n")
            test = present("test", name, study.test_names)
            own = "\n".join([reading_key(test), *look])
            states = study.test(test).states or () if test in study.test_names else ()
            result[own] = present("state", view.get(own, value), states)
    return result
