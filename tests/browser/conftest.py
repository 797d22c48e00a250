import os
import shutil
import threading
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from dashboard import Dashboard
from playwright.sync_api import expect, sync_playwright
from waitress import wasyncore

import app

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        found = [
            *map(shutil.which, ("chromium", "chromium-browser", "google-chrome")),
            playwright.chromium.executable_path,
        ]
        path = next((each for each in found if each and Path(each).exists()), None)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "Browser tests need Chromium, which is not installed."
            )
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tabs(browser):
    """Opens tabs of one browser. The test fails on any console error or outside request."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    )
    faults = []

    def refuse(route):
        faults.append(f"Outside request: {route.request.url}")
        route.abort()

    def listen(message):
        if message.type == "error" and not open_tab.expects_outage:
            faults.append(message.text)

    def open_tab(address):
        page = context.new_page()
        page.goto(address)
        return Dashboard(page)

    open_tab.expects_outage = False
    context.route(lambda url: urlsplit(url).scheme.startswith("http") and urlsplit(url).hostname != "127.0.0.1", refuse)
    context.on("console", listen)
    context.on("weberror", lambda error: faults.append(str(error.error)))
    yield open_tab
    context.close()
    assert not faults


@pytest.fixture
def launch(tabs, tmp_path, caplog):
    """Serves the dashboard on a study file or an example, and opens a page of it."""
    servers = []

    def start(study="satellite", page="explore"):
        servers.append(server := app.listen(app.create_app(study, tmp_path / "home"), 0))
        threading.Thread(target=server.run, daemon=True).start()
        dashboard = tabs(f"http://127.0.0.1:{server.effective_port}/{page}")
        expect(dashboard.page.locator("main .panel > *").first).to_be_attached()
        return dashboard

    yield start
    tabs.expects_outage = True
    for server in servers:
        server.trigger.pull_trigger(partial(wasyncore.close_all, server._map))
        server.task_dispatcher.shutdown(timeout=1)
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]
