"""The sizes past which input is refused. docs/study-file.md lists them for users."""

from numbers import Integral

from classifier.support.errors import StudyError, quoted

CLASSES = 200
SUBTYPES = 1_000  # In all, with one for each class that is not split.
TESTS = 1_000
STATES = 400
SUITES = 50
GRADES = 20
DESIGNS = 200
RESOURCES = 20
LOOKS = 50  # At one test, by all its sensors.
JOINT_READINGS = 100_000  # Of one test's looks.
JOINT_VALUES = 5_000_000  # Those, times the test's states or the study's subtypes.
STAGES = 20
PLAN_TRIALS = 100_000
HISTOGRAM_VALUES = 500_000
MATRIX_VALUES = 1_000_000
STUDY_ITEMS = 2_500_000  # Commas and lines. A study within the other limits has fewer.
NAME_LENGTH = 200
NOTES_LENGTH = 20_000
MAGNITUDE = 1e100
STUDY_BYTES = 20_000_000
REQUEST_BYTES = 100_000_000
PERIODIC_TURNS = 500
RUNS = 10_000_000
SIMULATED_READINGS = 2_000_000_000
EXACT_WORK = 1e11  # In the rough nanoseconds of `problem.Budget`.
ESTIMATE_WORK = 2e11
FINEST_PRECISION = 1e-5
GRID_SIDE = 200
SITES = 100
POINTS = 200_000
POINT_CLASSES = 50
FEATURES = 100  # Of points. A column of labels counts once for each label but the first.
MAP_CELLS = 1_000_000
MAP_VALUES = 20_000_000  # Those, times the classes and the features.
NEXT_SITES = 500
OUTLINE_BYTES = 50_000_000
REDRAWS = 5_000
CORRELATION = 0.9
TRIED = 100_000  # In an acceptance test.
PINS = 100
PRICE_ROWS = 20_000
LESSONS = 100
TABLE_BYTES = 300_000_000
UNPACKED_BYTES = 1_000_000_000
ROWS = 3_000_000
ROW_LENGTH = 10_000_000
COLUMNS = 2_000
CELLS = 60_000_000
WORKBOOK_CELLS = 25_000_000


def require_at_most(count: float, limit: float, what: str) -> None:
    if count > limit:
        raise StudyError(f"{count:,.0f} {what} are past the limit of {limit:,.0f}. Use fewer.")


def whole_number(value: object, what: str, least: int, most: int) -> int:
    if not (isinstance(value, Integral | float) and least <= float(value) <= most and float(value).is_integer()):
        raise StudyError(f"The {what} cannot be {quoted(value)}. Use a whole number from {least} to {most:,}.")
    return int(value)
