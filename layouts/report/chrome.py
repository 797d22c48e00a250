"""Drawing figures without the dashboard, in an installed Chrome."""

import asyncio
import base64
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from classifier.support.errors import StudyError
from layouts.figures.base import Json
from layouts.theme import FACES, FONTS

_REMEDY = "Download the PDF from the dashboard's Report page, which needs nothing more, or write .html or .xlsx."


def _find() -> str:
    from choreographer.browsers.chromium import Chromium

    if path := Chromium.find_browser(skip_local=False):
        return path
    raise StudyError(f"A PDF from the command line needs Chrome or Chromium, and neither is installed. {_REMEDY}")


def draw(make_plots: Callable[[], Sequence[Json]]) -> list[str]:
    """Each plot as SVG. Chrome takes seconds to start, so it does that while the plots are being made."""
    path, plots = _find(), Future[Sequence[Json]]()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
        # Labels must be measured in the font that the PDF sets them in.
        script = Path(folder) / "fonts.js"
        script.write_text("".join(_font_script(face, weight) for face, weight in FACES.items()))
        drawing = thread.submit(asyncio.run, _draw(path, plots, script))
        made: Sequence[Json] = ()
        try:
            made = make_plots()
        finally:
            plots.set_result(made)
        try:
            return drawing.result()
        except (RuntimeError, TimeoutError) as error:
            raise StudyError(
                f"Chrome could not draw the figures ({str(error) or 'it took over a minute'}). {_REMEDY}"
            ) from None


def _font_script(face: str, weight: int) -> str:
    content = f'Uint8Array.from(atob("{base64.b64encode((FONTS / face).read_bytes()).decode()}"), c => c.charCodeAt(0))'
    return f'document.fonts.add(new FontFace("Inter", {content}, {{weight: {weight}}}));'


async def _draw(path: str, plots: Future[Sequence[Json]], fonts: Path) -> list[str]:
    import kaleido

    page = kaleido.PageGenerator(mathjax=False, others=[fonts.as_uri()])
    # A proxy at port 0 leads nowhere, which keeps Chrome's own background requests on this machine.
    async with kaleido.Kaleido(page_generator=page, path=path, proxy_server="127.0.0.1:0", timeout=60) as chrome:
        svgs = []
        for plot in await asyncio.wrap_future(plots):
            size = {side: plot["layout"][side] for side in ("width", "height")}
            svgs.append((await chrome.calc_fig(plot, size | {"format": "svg"})).decode())
        return svgs
