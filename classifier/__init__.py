"""Tradespace's engine: studies, their confusion matrices, and spatial error rates."""

from classifier import spatial
from classifier.errors import StudyError
from classifier.evaluation import evaluate
from classifier.result import Result
from classifier.simulation import runs_needed, simulate
from classifier.study import Study
from classifier.study_file import example, load, save

__all__ = ["Result", "Study", "StudyError", "evaluate", "example", "load", "runs_needed", "save", "simulate", "spatial"]
