"""A survey's map and next sites, as files."""

from typing import TYPE_CHECKING

from classifier.support.errors import StudyError, quoted
from classifier.workspace.analysis import Analysis
from layouts import case_files

if TYPE_CHECKING:
    import pandas as pd


def content(analysis: Analysis, what: str, suffix: str) -> bytes:
    """`what` is "map" or "sites". A GeoPackage holds both."""
    from classifier.spatial.survey import geopackage

    if suffix.lower() not in (".csv", ".gpkg"):
        raise StudyError(f"A map or its sites cannot end in {quoted(suffix)}. Use .csv or .gpkg.")
    survey = analysis.survey
    if suffix.lower() == ".gpkg":
        return geopackage.content(survey.map(), survey.next_sites(), analysis.study.survey.crs)
    frame = survey.map().frame() if what == "map" else survey.next_sites()
    frame = frame.round(dict.fromkeys(frame.columns[2:], 7))
    return _csv(analysis, frame if what == "map" else frame.reset_index(allow_duplicates=True))


def _csv(analysis: Analysis, frame: pd.DataFrame) -> bytes:
    """Spelt as the points' own file is."""
    separator, decimal = case_files.spelling(analysis.tables.read(analysis.survey.fit().rows.recipe))
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = case_files.harmless([*map(str, frame[name])])
    text = frame.to_csv(
        sep=separator, decimal=decimal, index=False, header=case_files.harmless([*frame]), float_format="%.12g"
    )
    return text.encode("utf-8-sig")
