"""A dashboard tab in the Firefox that users have, driven by Mozilla's Marionette. Playwright needs a patched build."""

from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from classifier.files import study_file

_RECORD_FAULTS = """
const faults = (window.faults = []);
console.error = (...parts) => faults.push(parts.join(" "));
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(`Refused by the policy: ${event.blockedURI}`));
"""
_PLACE_ON_SCREEN = """
const [area, x, y] = arguments, box = area.getBoundingClientRect();
const { xaxis, yaxis } = area.closest(".js-plotly-plot")._fullLayout;
const share = (value, [low, high]) => (value - low) / (high - low);
return [box.left + box.width * share(x, xaxis.range), box.bottom - box.height * share(y, yaxis.range)].map(Math.round);
"""
# A panel can be redrawn, or covered, between finding a control and using it.
_NOT_YET = (
    errors.ElementClickInterceptedException,
    errors.ElementNotInteractableException,
    errors.NoSuchElementException,
    errors.StaleElementException,
)


class Firefox:
    def __init__(self, program, folder):
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        preferences = {
            "network.dns.disabled": True,  # Firefox's background services then have nowhere to go.
            "browser.download.dir": str(self.downloads),
            "browser.download.folderList": 2,  # That is, use the folder above.
            "browser.download.alwaysOpenPanel": False,
            "pdfjs.disabled": True,
        }
        self.driver = Marionette(
            bin=program, app="fxdesktop", port=0, headless=True, prefs=preferences, gecko_log="-", workspace=str(folder)
        )
        self.driver.start_session()
        self.driver.set_window_rect(width=1440, height=1000)

    def close(self):
        self.driver.cleanup()

    def open(self, address):
        self.driver.navigate(address)
        self._run(_RECORD_FAULTS)

    def faults(self):
        """Every script error, and every request that the content policy refused, since the page loaded."""
        return self._run("return faults")

    def until(self, condition, message=""):
        wait = Wait(self.driver, timeout=120, ignored_exceptions=_NOT_YET)
        return wait.until(lambda _: condition(), message=message)

    def texts(self, selector):
        return self._run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def click(self, name):
        path = f"//*[self::button or self::a][not(@disabled)][@aria-label='{name}' or normalize-space()='{name}']"
        self._use(By.XPATH, path, lambda control: control.click())

    def enter(self, label, text):
        """Into a number's field, which selects its content when it takes the focus."""
        self._use(By.CSS_SELECTOR, f"input[aria-label='{label}']", lambda field: field.send_keys(text, Keys.ENTER))

    def undo(self):
        self.driver.actions.sequence("key", "keyboard").key_down(Keys.CONTROL).send_keys("z").perform()
        self.driver.actions.release()

    def drag(self, start, end):
        """Between two points of the histograms' plot, in its data coordinates."""
        area = self.until(lambda: self.driver.find_element(By.CSS_SELECTOR, "[data-paint] .nsewdrag"))
        self._run("arguments[0].scrollIntoView({ block: 'nearest' })", area)
        start, end = (self._run(_PLACE_ON_SCREEN, area, *point) for point in (start, end))
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*start).pointer_down().pointer_move(*end).pointer_up().perform()

    def download(self, name):
        earlier = set(self.downloads.iterdir())
        self.click(name)

        def arrived():
            # An empty file holds the name until a ".part" file, with the content, is renamed to it.
            new = set(self.downloads.iterdir()) - earlier
            return [path for path in new if path.suffix != ".part" and path.stat().st_size]

        [path] = self.until(arrived, f"{name} gave no file")
        return path.read_bytes()

    def saved(self):
        return study_file.loads(self.download("Save").decode())

    def _use(self, method, target, action):
        def attempt():
            for control in self.driver.find_elements(method, target):
                if control.is_displayed():
                    action(control)
                    return True
            return False

        self.until(attempt, f"Nothing usable matches {target}")

    def _run(self, script, *arguments):
        return self.driver.execute_script(script, arguments, sandbox=None)
