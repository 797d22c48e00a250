"""The options that several commands take."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or an example's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
OwnRows = Annotated[Path | None, typer.Option("--data", help="The table that the study was fitted to.")]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet. By default, the largest that is not hidden.")]
Header = Annotated[bool | None, typer.Option(help="Whether the table has a header row, if that is unclear.")]
HeaderRow = Annotated[int | None, typer.Option(min=1, help="The number of the header's row, if that is unclear.")]
Encoding = Annotated[str | None, typer.Option(help="The text's encoding, such as cp1250 or mac_roman.")]
Columns = Annotated[list[str] | None, typer.Option("--column", metavar="TEST=COLUMN", help="A test's column.")]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The table's decimal mark, if that is unclear.")]


def pairs(texts: Sequence[str] | None, option: str) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise typer.BadParameter(f"{text} needs an equals sign between its two parts.", param_hint=option)
    return {name: value for name, _, value in (text.rpartition("=") for text in texts or ())}


def not_an_input(output: Path, *inputs: Path | str) -> Path:
    if output.resolve() in (Path(each).resolve() for each in inputs):
        raise typer.BadParameter(f"{output} is also an input. Choose another name.", param_hint="--output")
    return output


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))
