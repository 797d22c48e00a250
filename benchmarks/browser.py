"""The dashboard in Chromium, served by the real command."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests
from playwright.sync_api import sync_playwright

import classifier
from benchmarks.common import megabytes, peak_memory, seconds, shaped, timed

# Types a value, presses Enter, and gives the seconds until the watched part has changed and been painted.
EDIT = """async ([label, value, watched]) => {
    const field = document.querySelector(`[aria-label="${label}"]`), frame = () => new Promise(requestAnimationFrame);
    const content = () => [...document.querySelectorAll(watched)].map((each) => each.innerHTML).join();
    field.focus();
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, value);
    field.dispatchEvent(new Event("input", { bubbles: true }));
    await frame();
    const before = content(), start = performance.now();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    while (content() === before || !content()) await frame();
    await new Promise((painted) => setTimeout(painted));
    return (performance.now() - start) / 1000;
}"""
MATRIX = "#matrix-a, #results .hm"


@contextmanager
def dashboard(browser, study, **environment):
    """A page with its first results on screen, the seconds that took, and the server's process."""
    page, start = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
    command = [sys.executable, "-m", "cli", "serve", str(study), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stderr.readline())[0])
            page.wait_for_selector(MATRIX, timeout=120_000)
            yield page, time.perf_counter() - start, psutil.Process(server.pid)
        finally:
            page.close()
            server.kill()


def settle(page):
    time.sleep(0.7)
    page.wait_for_selector("[data-dash-is-loading], .working", state="detached", timeout=120_000)


def repaint(page, label, watched=MATRIX, values=(0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)):
    """The median seconds, and the largest request in bytes."""
    times, sizes = [], []

    def record(request):
        sizes.append(len(request.post_data_buffer or b""))

    page.on("request", record)
    for value in values:
        settle(page)
        times.append(page.evaluate(EDIT, [label, str(value), watched]))
    page.remove_listener("request", record)
    return statistics.median(times), max(sizes)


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
    outputs = [
        ("results", "children"),
        ("results-problem", "children"),
        ("results-shown", "data"),
        ("results-again", "max_intervals"),
    ]
    for number in range(1, 2001):
        draft, edit = (
            drafts[number % 8],
            {
                "op": "set_number",
                "path": ["suites", "Ground", "sensors", "Length", "tolerance"],
                "value": number / 2000,
            },
        )
        [answer] = session.post(
            f"{address}/api/drafts/{draft}/edits",
            json={"tab": "t", "edits": [{"number": number, "base": 0, "edit": edit}]},
        ).json()["answers"]
        assert "error" not in answer
        callback = {
            "output": "..{}..".format("...".join(map(".".join, outputs))),
            "outputs": [{"id": name, "property": part} for name, part in outputs],
            "inputs": [
                {"id": "draft", "property": "data", "value": {"id": draft}},
                {"id": "view", "property": "data"},
                {"id": "results-again", "property": "n_intervals"},
            ],
            "state": [{"id": "results-shown", "property": "data"}],
            "changedPropIds": ["draft.data"],
        }
        session.post(f"{address}/_dash-update-component", json=callback).raise_for_status()
        memory += [process.memory_info().rss] * (number in (400, 2000))
    return memory


def usual(browser):
    with dashboard(browser, "satellite") as (page, start, process), peak_memory(process) as peak:
        yield "Start to first results on screen", seconds(start), "", "4 s"
        spent, size = repaint(page, "Error of Co-orbital")
        yield (
            "Edit to repainted exact matrices, satellite",
            f"{seconds(spent)}; requests up to {size:,} bytes",
            "",
            "100 ms",
        )
        yield (
            "Edit to repainted histograms",
            seconds(repaint(page, "Error of Ground", "#bench .scatterlayer")[0]),
            "",
            "150 ms",
        )
        settle(page)
        yield (
            "Export one figure as PNG, with both clicks",
            seconds(download(page, "Export matrix A", "PNG")),
            "",
            "0.5 s",
        )
        page.get_by_role("link", name="Report").click()
        yield "Open Report and download the PDF", seconds(download(page, "PDF")), "", "8 s"
        for name, label, watched, values, target in (
            ("Classify", "Reading of Length", "#case-answer .lead", (1, 2, 4, 5, 8), "150 ms"),
            ("Spatial", "Separation", "#spatial-maps .hm", (0.5, 1.2, 1.7, 2.4, 3), "400 ms"),
            ("Trade", "Required merit", "#trade-answer .lead", (0.2, 0.3, 0.4), ""),
        ):
            page.get_by_role("link", name=name).click()
            page.wait_for_selector(watched)
            yield f"Edit to repainted answer, {name}", seconds(repaint(page, label, watched, values)[0]), "", target
        yield "Server memory, after all of those", megabytes(peak[0]), "", "500 MB"
        early, late = soak(page.url.split("/trade")[0], process)
        yield "… after 400 and 2,000 more edits of eight drafts", f"{megabytes(early)}, {megabytes(late)}", "", "flat"


def run(seed, data):
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with dashboard(browser, "satellite", NUMBA_CACHE_DIR=folder, PYTHONPYCACHEPREFIX=folder) as (_, start, _):
            yield "The very first start, with nothing compiled", seconds(start), "", "15 s"
        yield from usual(browser)
        shapes = {
            "50 classes": (50, 10),
            "100 tests": (5, 100),
            "60 states": (5, 10, 60),
            "20 suites": (5, 10, 6, 20),
            "100 classes by 100 tests by 25 states": (100, 100, 25),
        }
        studies = {"Warner": (data / "warner-1961.toml", "Error of Examination", "1 s")} if data else {}
        for name, shape in shapes.items():
            classifier.save(shaped(seed, *shape), path := Path(folder) / f"{name}.toml")
            studies[name] = path, "Error of Suite 0", ""
        for name, (path, label, target) in studies.items():
            with dashboard(browser, path) as (page, _, _):
                spent, size = repaint(page, label, values=(0.6, 0.7, 0.8))
                yield (
                    f"Edit to repainted matrices, {name}",
                    f"{seconds(spent)}; requests up to {size:,} bytes",
                    "",
                    target,
                )
