"""Tradespace's engine. docs/python.md describes these names."""

from typing import TYPE_CHECKING

from classifier import lazy, spatial
from classifier.files.study_file import example, load, save
from classifier.inference.evaluation import evaluate
from classifier.inference.result import Result
from classifier.inference.solvers.simulation import runs_needed, simulate
from classifier.model.study import Study
from classifier.support.errors import StudyError
from classifier.trade.search.search import search

if TYPE_CHECKING:
    from classifier.data.case_tables import classify_table
    from classifier.data.cases import classify, next_tests
    from classifier.data.fitting import fit
    from classifier.data.teaching import learn
    from classifier.data.validation import validate
    from classifier.files.tables.reading import read_table

__all__ = [
    "Result",
    "Study",
    "StudyError",
    "classify",
    "classify_table",
    "evaluate",
    "example",
    "fit",
    "learn",
    "load",
    "next_tests",
    "read_table",
    "runs_needed",
    "save",
    "search",
    "simulate",
    "spatial",
    "validate",
]

# These need pandas, which is slow to import.
__getattr__ = lazy.exports(
    __name__,
    {
        "cases": ("classify", "next_tests"),
        "case_tables": ("classify_table",),
        "data.fitting": ("fit",),
        "data.teaching": ("learn",),
        "data.validation": ("validate",),
        "data.reading": ("read_table",),
    },
)
