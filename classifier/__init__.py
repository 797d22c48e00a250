"""Tradespace's engine. docs/python.md describes these names."""

from typing import TYPE_CHECKING

from classifier import lazy, spatial
from classifier.errors import StudyError
from classifier.evaluation import evaluate
from classifier.result import Result
from classifier.simulation import runs_needed, simulate
from classifier.study import Study
from classifier.study_file import example, load, save
from classifier.trade.search import search

if TYPE_CHECKING:
    from classifier.case_tables import classify_table
    from classifier.cases import classify, next_tests
    from classifier.data.fitting import fit
    from classifier.data.reading import read_table
    from classifier.data.teaching import learn
    from classifier.data.validation import validate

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
