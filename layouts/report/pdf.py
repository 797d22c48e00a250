"""PDF, typeset by Typst from figures that a browser has drawn as SVG."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from classifier.support.errors import StudyError
from layouts import lettering
from layouts.figures.base import SIZES, Figure, Json, printable
from layouts.report.blocks import Paragraph
from layouts.report.content import Chapter, Report
from layouts.table_pieces import GAP, LONGEST_WORD, Piece, pieces
from layouts.theme import FONTS

_PAGE_LETTERS, _BRIEF_LETTERS = 116, 102  # That fit across a table.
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

    def body(figure: Figure, section: Chapter) -> Json:
        if figure.traces:
            return {"svg": next(drawn)}
        return {"pieces": [*map(_typeset, pieces(figure.table, _PAGE_LETTERS if section.heading else _BRIEF_LETTERS))]}

    sections = [
        {
            "heading": section.heading,
            "blocks": [
                vars(block)
                if isinstance(block, Paragraph)
                else {
                    "label": block.label,
                    "title": block.figure.title,
                    "note": block.figure.note,
                    **body(block.figure, section),
                }
                for block in section.blocks
            ],
        }
        for section in report.sections
    ]
    return _compiled(
        Path(__file__).with_name("report.typ").read_bytes(), report=json.dumps(vars(report) | {"sections": sections})
    )


def _typeset(piece: Piece) -> Json:
    header, *rows = ([*map(_breakable, row)] for row in (piece.header, *piece.rows))
    # A short heading of wide letters, such as "Comms", needs more than its count of them.
    words = (max(map(lettering.width, heading.split()), default=0) / lettering.width("e") for heading in header)
    widths = [GAP + max(width, min(word, width + 2)) for width, word in zip(piece.widths, words, strict=True)]
    return {"header": header, "rows": rows, "numeric": piece.numeric, "widths": widths}


def _breakable(text: str) -> str:
    """A very long word may be broken, rather than run into the next column."""
    return re.sub(rf"\S{{{LONGEST_WORD}}}(?=\S)", "\\g<0>\u200b", text)
