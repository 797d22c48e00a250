"""The dashboard in Chromium, served by the real command."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
from playwright.sync_api import sync_playwright

MATRIX = "#matrix-a, #matrix-large, #results .hm"
BUSY = "[data-loading], .working, [aria-busy]"

# Enters a value in a field, and gives the seconds until the watched part is first painted anew, and until it last is.
EDIT = """async ([label, value, watched, busy]) => {
    const field = [...document.querySelectorAll("input, select")].find((each) => each.ariaLabel === label);
    const frame = () => new Promise(requestAnimationFrame), now = () => performance.now() / 1000;
    const content = () => [...document.querySelectorAll(watched)].map((each) => each.innerHTML).join();
    const fire = (event) => field.dispatchEvent(event);
    field.focus();
    const type = Object.getOwnPropertyDescriptor(field.constructor.prototype, "value").set;
    if (field.type !== "checkbox") type.call(field, value);
    if (field.type === "text") {
        fire(new Event("input", { bubbles: true }));
        await frame();
    }
    const start = now(), times = [];
    let before = content(), active = start;
    if (field.type === "checkbox") field.click();
    else if (field.type === "text") fire(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    else fire(new Event("change", { bubbles: true }));
    while (!times.length || now() < active + 0.5) {
        await frame();
        if (document.querySelector(busy)) active = now();
        if (content() && content() !== before) {
            before = content();
            await new Promise((painted) => setTimeout(painted));
            times.push((active = now()) - start);
        }
        if (now() > active + 20) throw new Error(`${label} = ${value} changed nothing`);
    }
    return [times[0], times.at(-1)];
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def dashboard(browser, study, **environment):
    """A page with its first results on screen, the seconds that took, and the server's process."""
    page, start = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
    page.set_default_timeout(180_000)
    command = [sys.executable, "-m", "cli", "serve", str(study), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stderr.readline())[0])
            page.wait_for_selector(MATRIX)
            yield page, time.perf_counter() - start, psutil.Process(server.pid)
        finally:
            page.close()
            server.kill()


def settle(page):
    for _ in range(2):
        time.sleep(0.5)
        page.wait_for_selector(BUSY, state="detached")


def visit(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    settle(page)


def repaint(page, label, watched, values):
    """The median seconds to the first repaint and to the last, and the largest request in bytes."""
    sizes = []

    def record(request):
        sizes.append(len(request.post_data_buffer or b""))

    settle(page)
    page.on("request", record)
    times = [page.evaluate(EDIT, [label, str(value), watched, BUSY]) for value in values]
    page.remove_listener("request", record)
    return *map(statistics.median, zip(*times, strict=True)), max(sizes)
