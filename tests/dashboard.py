"""A dashboard tab, driven as a user drives it."""

from pathlib import Path

from playwright.sync_api import expect

from classifier.files import study_file
from layouts import formats


class Dashboard:
    def __init__(self, page):
        self.page = page
        self.lead = page.locator(".lead").first
        self.refusal = page.locator("#refusal")
        self.notice = page.locator("#notice")

    def field(self, label):
        return (
            self.page.get_by_label(label, exact=True)
            .filter(visible=True)
            .and_(self.page.locator("input, select, textarea"))
        )

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).click()

    def go(self, page):
        self.page.get_by_role("link", name=page, exact=True).click()
        expect(self.page.locator("[aria-current=page]")).to_have_text(page)

    def set_up(self, tab):
        self.go("Study")
        self.page.locator(".tabs").get_by_role("button", name=tab, exact=True).click()

    def enter(self, label, text):
        self.field(label).fill(str(text))
        self.field(label).press("Enter")

    def download(self, name):
        with self.page.expect_download(timeout=120_000) as arriving:
            self.click(name)
        return Path(arriving.value.path()).read_bytes()

    def export(self, title, format_name):
        self.click(f"Export {title}")
        return self.download(format_name)

    def upload(self, name, path):
        with self.page.expect_file_chooser() as choosing:
            self.click(name)
        choosing.value.set_files(path)

    def saved(self):
        return study_file.loads(self.download("Save").decode())

    def paste(self, label, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.field(label).press("Control+v")

    def expect_matrix(self, side, result):
        expect(self.page.locator(f"#matrix-{side} tbody td")).to_have_text(
            [formats.probability(value) for value in result.outcomes.ravel()]
        )

    def point(self, x, y, plot="[data-paint]"):
        """Where a plot's data coordinates are on the screen."""
        area = self.page.locator(f"{plot} .nsewdrag").first
        area.scroll_into_view_if_needed()
        box = area.bounding_box()
        (left, right), (bottom, top) = area.evaluate(
            "e => ['xaxis', 'yaxis'].map(a => e.closest('.js-plotly-plot')._fullLayout[a].range)"
        )
        return box["x"] + box["width"] * (x - left) / (right - left), box["y"] + box["height"] * (top - y) / (
            top - bottom
        )

    def click_point(self, x, y, plot, label):
        """Plotly clicks whatever it last showed a label for."""
        self.page.mouse.move(*(place := self.point(x, y, plot)), steps=3)
        expect(self.page.locator(f"{plot} .hovertext")).to_contain_text(label)
        self.page.mouse.click(*place)

    def sweep(self, *points):
        places = [self.point(*each) for each in points]
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*place)
        self.page.mouse.up()
