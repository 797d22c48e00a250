"""Whether a test's histograms are still as its rows left them, so that held-out scores speak for them."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping

import numpy as np

from classifier.data.identity import class_labels
from classifier.model.study import ObjectClass, Study, Test
from classifier.model.subtypes import Histogram


def stamp(study: Study, test: Test) -> str:
    """No rename changes it, nor the order of the classes. It is part of the file format."""
    labels = class_labels(study.data) if study.data else {}
    rows = sorted((labels.get(each.name, ""), _content(test.histograms[each.name], each)) for each in study.classes)
    if study.data and not study.data.fitted(test.name):
        rows = [row for row in rows if row[0]]  # A class with no rows is scored as it is stated, whatever that is.
    content = [*map(float, test.edges or ())], test.periodic, rows
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def _content(histogram: Histogram, of_class: ObjectClass) -> list[float]:
    """Subtypes come to one number, which is the same in any order."""
    if not isinstance(histogram, Mapping):
        return [*map(float, histogram)]
    rows = np.array([(share, *histogram[name]) for name, share in of_class.subtypes.items()], "<f8")
    return [zlib.crc32(b"".join(sorted(row.tobytes() for row in rows)))]


def stamped(study: Study, tests: Iterable[str]) -> Study:
    assert study.data is not None
    stamps = study.data.stamps | {name: stamp(study, study.test(name)) for name in tests}
    return study.model_copy(update={"data": study.data.model_copy(update={"stamps": stamps})})


def is_edited(study: Study, test: Test) -> bool:
    stored = study.data.stamps.get(test.name) if study.data else None
    return stored is not None and stored != stamp(study, test)
