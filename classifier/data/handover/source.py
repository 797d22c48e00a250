"""The file's text: what it is for, the runtime, and the design's numbers."""

import base64
import json
import zlib
from collections.abc import Iterator
from importlib import resources

from classifier.data.handover import tables
from classifier.files.study_file import FilePath, write_atomically
from classifier.model import designs
from classifier.model.designs import Design, DesignLike
from classifier.model.study import Study
from classifier.model.uses import each_look, use_label
from classifier.support.errors import StudyError

_LINE = 116


def export(study: Study, design: DesignLike, path: FilePath) -> None:
    """Write a design, with its rule and any plan, as one Python file that needs no packages."""
    if not str(path).lower().endswith(".py"):
        raise StudyError(f"A design is exported as Python. End {path} in .py.")
    write_atomically(path, source(study, designs.resolve(study, design)).encode())


def source(study: Study, design: Design) -> str:
    runtime = resources.files(__package__).joinpath("runtime.py").read_text("utf-8")
    numbers = json.dumps(tables.model(study, design), default=lambda array: array.tolist(), separators=(",", ":"))
    packed = base64.b64encode(zlib.compress(numbers.encode())).decode()
    lines = "".join(f'    "{packed[start : start + _LINE]}"\n' for start in range(0, len(packed), _LINE))
    heading = "".join(f"# {line}".rstrip() + "\n" for line in _described(study, design))
    return f"{heading}{runtime}\n\n_load(\n{lines})\n"


def _described(study: Study, design: Design) -> Iterator[str]:
    """Names go as Python spells them, so that none can end its comment. The first two lines could name an encoding."""
    yield from ("Exported from Tradespace. To change it, change the study and export it again.", "")
    yield f"Study: {study.name!r}"
    yield f"Classes: {list(study.class_names)!r}"
    yield f"Plan: {str(design.plan)!r}" if design.plan else "Every test is made."
    yield "Tests:"
    for name, use in design.items():
        test, looks = study.test(name), each_look(use)
        wanted = f"one of {list(test.states)!r}" if test.states else "a number"
        wanted += f" in {study.unit(test)!r}" * bool(test.edges and study.unit(test))
        yield f"    {name!r}: {wanted}, from {', then '.join(repr(use_label(each)) for each in looks)}"
    yield ""
