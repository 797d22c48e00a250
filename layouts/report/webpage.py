"""One HTML file, with live plots, that needs no network."""

import base64
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from layouts import theme
from layouts.report.content import Report


def report_html(report: Report) -> bytes:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    fonts = {
        weight: base64.b64encode((theme.FONTS / face).read_bytes()).decode() for face, weight in theme.FACES.items()
    }
    plots = [figure.plot() | {"config": figure.config} for figure in report.plotted]
    return template.render(report=report, fonts=fonts, plots=plots, plotly=get_plotlyjs()).encode()
