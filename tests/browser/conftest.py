import os
import shutil
import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from dashboard import Dashboard
from firefox import Firefox
from playwright.sync_api import expect, sync_playwright
from waitress import wasyncore

import app
import classifier

expect.set_options(timeout=90_000)  # The first use of a feature compiles it.


def chromium_path(chromium):
    found = [*map(shutil.which, ("chromium", "chromium-browser", "google-chrome")), chromium.executable_path]
    return next((each for each in found if each and Path(each).exists()), None)


def require(path, name):
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {name}, which is not installed.")
    return path


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require(chromium_path(playwright.chromium), "Chromium"))


@pytest.fixture
def firefox(tmp_path):
    with closing(Firefox(require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox"), tmp_path)) as tab:
        yield tab


class Tabs:
    """Opens tabs, and records every console error and outside request."""

    def __init__(self, browser):
        self.faults, self.expects_outage, self.others = [], False, []
        self.context = self._watched(browser)

    def __call__(self, address, context=None):
        page = (context or self.context).new_page()
        page.goto(address)
        return Dashboard(page)

    def in_another_browser(self, address):
        self.others.append(
            self.context.browser.browser_type.launch(executable_path=chromium_path(self.context.browser.browser_type))
        )
        return self(address, self._watched(self.others[-1]))

    def close(self):
        for each in (self.context, *self.others):
            each.close()

    def _watched(self, browser):
        context = browser.new_context(
            viewport={"width": 1440, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
        )
        context.route(
            lambda url: urlsplit(url).scheme.startswith("http") and urlsplit(url).hostname != "127.0.0.1", self._refuse
        )
        context.on("console", self._listen)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        return context

    def _refuse(self, route):
        self.faults.append(f"Outside request: {route.request.url}")
        route.abort()

    def _listen(self, message):
        if message.type == "error" and not self.expects_outage:
            self.faults.append(message.text)


@pytest.fixture
def tabs(browser):
    yield (opened := Tabs(browser))
    opened.close()
    assert not opened.faults


@pytest.fixture
def serve(tmp_path, caplog):
    """Serves the dashboard on a study file or an example, and gives its address."""
    servers = []

    def start(study):
        servers.append(server := app.listen(app.create_app(study, tmp_path / "home"), 0))
        threading.Thread(target=server.run, daemon=True).start()
        return f"http://127.0.0.1:{server.effective_port}"

    yield start
    for server in servers:
        server.trigger.pull_trigger(partial(wasyncore.close_all, server._map))
        server.task_dispatcher.shutdown(timeout=1)
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def launch(tabs, serve):
    """Serves the dashboard, and opens a page of it in Chromium."""

    def start(study="satellite", page="explore"):
        dashboard = tabs(f"{serve(study)}/{page}")
        expect(dashboard.page.locator("main .panel > *").first).to_be_attached()
        return dashboard

    yield start
    tabs.close()  # Before the servers, whose absence the tabs would report.


@pytest.fixture
def explore(launch, tmp_path):
    def start(study):
        classifier.save(study, path := tmp_path / "study.toml")
        return launch(path)

    return start
