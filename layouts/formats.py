"""Numbers and names as they are shown."""

import html
import math
import textwrap

from classifier.inference.result import Result
from classifier.model.merits import telling
from classifier.model.sensors import AdditiveKind, Sensor
from classifier.model.study import Study, Test
from classifier.model.uses import Use
from classifier.support import typed, units

SPECIFICATIONS = "± is the most that a reading is off, σ its standard deviation, and ≈ the mean of an error matrix."


class Numeral(str):
    """A number as it is shown. It keeps its value, so that in a table's cell it reaches a spreadsheet as a number."""

    value: float


def numeral(value: float, text: str) -> Numeral:
    shown = Numeral(text.replace("-", "−"))
    shown.value = float(value)
    return shown


def general(value: float, figures: int = 6) -> str:
    """Without trailing zeros."""
    return numeral(value, f"{value:.{figures}g}")


def significant(value: float, figures: int = 3) -> str:
    if math.isnan(value):
        return numeral(value, "–")
    text = f"{value:#.{figures}g}".rstrip(".") if 1e-4 <= abs(value) < 10**figures else f"{value:.{figures - 1}e}"
    return numeral(value, "0" if value == 0 else text.replace("e-0", "e-"))


def probability(value: float) -> str:
    """Three decimals, without rounding a possible event to zero or an uncertain one to one."""
    if math.isnan(value):
        return numeral(value, "–")
    if 0 < abs(value) < 5e-4:
        return numeral(value, f"{value:.0e}".replace("e-0", "e-"))
    if 0.9995 <= value < 1 - 1e-12:
        return numeral(value, ">0.999")
    return numeral(value, "0" if value == 0 else f"{value:.3f}")


def change(value: float) -> str:
    """A signed difference of probabilities. Less than 1e-12 is rounding."""
    if abs(value) < 1e-12:
        return numeral(0, "0")
    return numeral(value, ("+" if value > 0 else "−") + probability(abs(value)))


def amount(value: float) -> str:
    """One that was typed keeps its figures. An expected cost, whose decimals never end, gets four."""
    short = round(value, 2), typed.rounded(value, 6)
    if math.isfinite(value) and not any(math.isclose(value, each, rel_tol=1e-13) for each in short):
        return numeral(value, f"{round(value) if abs(value) >= 1000 else typed.rounded(value, 4):,.10g}")
    return numeral(value, f"{value:,.10g}")


def cost(study: Study, value: float) -> str:
    return f"{amount(value)} {study.cost_unit}".rstrip()


def cost_label(study: Study, what: str = "Cost") -> str:
    return f"{what} ({study.cost_unit})" if study.cost_unit else what


def percent(value: float) -> str:
    if math.isnan(value):
        return numeral(value, "–")
    return numeral(value, f"{100 * value:.3g}%" if value < 0.9995 or value >= 1 - 1e-12 else ">99.9%")


def merit_value(value: float) -> str:
    return significant(value) if 0 < value < 0.1 else probability(value)


def merit(result: Result, name: str) -> str:
    """With its standard error, unless it is exact."""
    return merit_value(result.merit(name)) + merit_error(result, name)


def merit_error(result: Result, name: str) -> str:
    """None for a product of several zeros, whose error the delta method cannot give."""
    return "" if result.exact or not (error := result.merit_error(name)) else plus_minus(error)


def plus_minus(error: float) -> str:
    """A standard error, to three decimals unless it is too small for those."""
    return f" ±{error:.3f}" if error >= 0.0005 else f" ±{significant(error, 1)}"


def basis(result: Result) -> str:
    return f"the model’s prediction, {result.provenance}" if result.modelled else result.provenance


def predictions(worst_error: float) -> str:
    return "The model’s predictions, " + (
        f"with standard errors up to {significant(worst_error, 1)}." if worst_error else "exact."
    )


def telling_merit(study: Study, *results: Result) -> str:
    """The study's merit, unless it is too small to show."""
    name = study.requirements.merit
    return telling(name, [result.merit(name) for result in results], negligible=1e-4)


def error(test: Test, sensor: Sensor) -> str:
    unit = f" {test.unit}" if test.unit and isinstance(sensor.kind, AdditiveKind) else ""
    return sensor.kind.summary(sensor.error) + unit + ("" if test.continuous else " right")


def specification(study: Study, test: str, use: Use) -> str:
    measured = study.test(test)
    return " + ".join(error(measured, sensor) + f" ×{count}" * (count > 1) for sensor, count in study.looks(test, use))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the names within as they are."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capitalised(text) + "."


def with_unit(study: Study, test: Test) -> str:
    unit = study.unit(test)
    return f"{test.name} ({unit})" if unit and units.in_name(test.name)[1] != unit else test.name


def shortened(text: str, most: int) -> str:
    """For a text that stands alone. Names that stand together need `lettering.abbreviated`, to stay distinct."""
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def plain(text: str) -> str:
    """Text that Plotly shows as typed, never as markup, TeX or a template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def wrapped(text: str, width: int, lines: int | None = None) -> str:
    """Plain text for Plotly, broken into lines."""
    return "<br>".join(map(plain, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))
