"""Starting the dashboard, exporting from it, and its server's memory."""

import tempfile

import requests

from benchmarks.chromium import chromium, dashboard, settle, visit
from benchmarks.common import megabytes, peak_memory, seconds, timed
from benchmarks.edits import SATELLITE, tour


def download(page, *buttons):
    def clicks():
        with page.expect_download(timeout=120_000):
            for name in buttons:
                page.get_by_role("button", name=name, exact=True).click(timeout=120_000)

    return timed(clicks)[0]


def soak(address, process):
    """Eight drafts take 2,000 edits and repaints between them. Gives the memory after 400 and after all."""
    session, memory = requests.Session(), []
    drafts = [session.post(f"{address}/api/drafts/launch").json()["id"] for _ in range(8)]
    for number in range(1, 2001):
        draft = drafts[number % 8]
        edit = {
            "op": "set_number",
            "path": ["suites", "Ground", "sensors", "Length", "tolerance"],
            "value": number / 2000,
        }
        [answer] = session.post(
            f"{address}/api/drafts/{draft}/edits",
            json={"tab": "t", "edits": [{"number": number, "base": 0, "edit": edit}]},
        ).json()["answers"]
        assert "error" not in answer
        asked = {"view": {}, "rough": True, "shown": [None, None]}
        assert session.post(f"{address}/api/drafts/{draft}/panels/results", json=asked).json()["changes"]
        memory += [process.memory_info().rss] * (number in (400, 2000))
    return memory


def run(seed, data):
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        with dashboard(browser, "satellite", NUMBA_CACHE_DIR=folder, PYTHONPYCACHEPREFIX=folder) as (_, start, _):
            yield "The very first start, with nothing compiled", seconds(start), ""
        with dashboard(browser, "satellite") as (page, start, process), peak_memory(process) as peak:
            yield "Start to first results on screen", seconds(start), ""
            settle(page)
            export = download(page, "Export matrix A", "PNG")
            yield "Export one figure as PNG, with both clicks", seconds(export), ""
            page.get_by_role("link", name="Report").click()
            yield "Open Report and download the PDF", seconds(download(page, "PDF")), ""
            list(tour(page, "Satellite", SATELLITE))
            visit(page, "Data")
            yield "The server's peak memory, after those and edits on every page", megabytes(peak[0]), ""
            early, late = map(megabytes, soak(page.url.split("/data")[0], process))
            yield "… and its memory after 400 and 2,000 more edits of eight drafts", f"{early}, {late}", ""
