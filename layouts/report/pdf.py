"""PDF, typeset by Typst from figures that a browser has drawn as SVG."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from classifier.errors import StudyError
from layouts.figures.base import SIZES, Figure, Json, printable
from layouts.report.content import Paragraph, Report
from layouts.tables import Table
from layouts.theme import FONTS

_PAGE_LETTERS = 118  # That fit across a table.
_TALLEST = 940  # Pixels of a figure that fit on a page with its caption.
_ONE_FIGURE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'


def plots(report: Report) -> list[Json]:
    """What the browser must draw, in order."""
    return [printable(figure, SIZES["page"], titled=False) for figure in report.plotted]


def _compiled(source: bytes, **inputs: str) -> bytes:
    import typst

    try:
        # The root confines anything that an SVG refers to. System fonts serve only for scripts that Inter lacks.
        return cast(bytes, typst.Compiler(root=str(FONTS), font_paths=[str(FONTS)]).compile(source, sys_inputs=inputs))
    except typst.TypstError as error:
        raise StudyError(f"The PDF could not be typeset: {error}") from None


def figure_pdf(svg: str) -> bytes:
    return _compiled(_ONE_FIGURE, svg=svg)


def report_pdf(report: Report, svgs: Sequence[str]) -> bytes:
    drawn = iter(svgs)

    def body(figure: Figure) -> Json:
        return (
            {"svg": next(drawn), "width": min(1, _TALLEST / figure.height)}
            if figure.traces
            else {"pieces": [*_pieces(figure.table)]}
        )

    sections = [
        {
            "title": section.title,
            "blocks": [
                vars(block)
                if isinstance(block, Paragraph)
                else {
                    "label": block.label,
                    "title": block.figure.title,
                    "note": block.figure.note,
                    **body(block.figure),
                }
                for block in section.blocks
            ],
        }
        for section in report.sections
    ]
    return _compiled(
        Path(__file__).with_name("report.typ").read_bytes(), report=json.dumps(vars(report) | {"sections": sections})
    )


def _pieces(table: Table) -> Iterator[dict[str, Any]]:
    """A table cut into pieces that fit the page, each with the first column."""
    rows, numeric = [[_breakable(cell) for cell in row] for row in (table.header, *table.shown())], table.numeric
    columns = [*zip(*rows, strict=True)]
    least = [
        2 + max(len(word) for cell in column for word in [*cell.replace("\u200b", " ").split(), ""])
        for column in columns
    ]
    wanted = [
        max(fewest, min(60, 2 + max(map(len, column[1:]), default=0)), min(len(column[0]) // 2 + 3, 14))
        for fewest, column in zip(least, columns, strict=True)
    ]
    groups = [[0]]
    for column in range(1, len(columns)):
        if sum(max(least[each], min(wanted[each], 16)) for each in [*groups[-1], column]) > _PAGE_LETTERS:
            groups.append([0])
        groups[-1].append(column)
    for group in groups:
        # Columns give up room in proportion to how far they are above their longest word.
        excess = sum(wanted[each] for each in group) - _PAGE_LETTERS
        slack = sum(wanted[each] - least[each] for each in group) or 1
        widths = [wanted[each] - max(excess, 0) * (wanted[each] - least[each]) / slack for each in group]
        picked = [[row[each] for each in group] for row in rows]
        yield {"header": picked[0], "rows": picked[1:], "numeric": [numeric[each] for each in group], "widths": widths}


def _breakable(text: str) -> str:
    """A very long word may be broken, rather than run into the next column."""
    return " ".join("\u200b".join(word[at : at + 24] for at in range(0, len(word), 24)) for word in text.split(" "))
