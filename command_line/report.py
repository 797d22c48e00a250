"""The command that writes the report."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from command_line import studies
from command_line.options import OwnRows, StudyName, not_an_input

if TYPE_CHECKING:
    from classifier.workspace.analysis import Analysis


def report(
    study: StudyName,
    output: Annotated[Path, typer.Option("--output", "-o", help="A file ending in .html, .pdf or .xlsx.")],
    since: Annotated[
        str | None, typer.Option(metavar="STUDY", help="An earlier study, to show what has changed.")
    ] = None,
    data: OwnRows = None,
) -> None:
    """The report, as the dashboard makes it."""
    not_an_input(output, study, data or study)
    write_report(
        output,
        studies.analysis(study, data, of_any_kind=True),
        studies.analysis(since, of_any_kind=True) if since else None,
    )


def write_report(output: Path, analysis: Analysis, earlier: Analysis | None = None) -> None:
    from classifier.files.study_file import write_atomically
    from layouts import terminal
    from layouts.report import content, files

    with terminal.progress("Starting") as (analysis.effort.progress, announce):
        write_atomically(output, files.file_content(output.suffix, lambda: content.build(analysis, earlier, announce)))
    print(f"Wrote {output}", file=sys.stderr)
