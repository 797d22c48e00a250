"""Builds and serves the dashboard. `python app.py` runs it on the satellite example."""

import ctypes
import gc
import logging
import platform
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

# Plotly's JSON encoder looks into pandas whenever it is in sys.modules, even half imported by another thread.
import pandas  # noqa: F401
from dash import Dash
from waitress.server import create_server

import classifier
from callbacks import data_routes, draft_routes, export_routes, pages, plan, security, survey_routes
from callbacks.workspace import Workspace
from classifier.support import limits
from classifier.workspace.database import data_folder
from classifier.workspace.drafts import Drafts
from classifier.workspace.table_store import TableStore
from layouts import shell

# A browser keeps its list of recent drafts by port, so the dashboard returns to the same one when it can.
USUAL_PORTS = range(8050, 8070)
_YOUNG_OBJECTS = 30_000  # More than an edit makes. Else they are kept as old, and bring on pauses of 200 ms.
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def create_app(launch: Path | str = "satellite", folder: Path | None = None) -> Dash:
    """The dashboard, opening on a study file or an example, with its drafts in a folder."""
    folder = folder or data_folder()
    workspace = Workspace(Drafts(folder), TableStore(folder), launch)
    workspace.tables.tidy()
    app = Dash(
        __name__,
        title="Tradespace",
        update_title="",
        assets_folder=str(Path(__file__).parent / "assets"),
        suppress_callback_exceptions=True,
        enable_mcp=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = shell.shell()
    app.server.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.server.json.sort_keys = False  # The order of a study's tables is part of the study.
    security.guard(app)
    pages.register(app, workspace)
    draft_routes.explain_errors(app.server)
    for routes in (draft_routes, data_routes, export_routes, plan, survey_routes):
        app.server.register_blueprint(routes.blueprint(workspace))
    return app


def listen(app: Dash, port: int | None) -> Any:
    """A waitress server on the loopback address."""
    for each in USUAL_PORTS if port is None else [port]:
        with suppress(OSError):
            return create_server(
                app.server,
                # Waitress would bind with SO_REUSEADDR, which on Windows takes a port that is in use.
                sockets=[socket.create_server(("127.0.0.1", each))],
                threads=16,
                asyncore_use_poll=True,
                ident="Tradespace",
                max_request_body_size=limits.TABLE_BYTES + 1,
            )
    raise classifier.StudyError(f"Port {each} is in use, or not allowed. Choose another with --port.")


def _warm_up() -> None:
    """Compile the kernels, or load them, while the browser starts."""
    study = classifier.example("vending")
    classifier.evaluate(study, "Mechanical")


def _share_one_heap() -> None:
    """By default, glibc keeps what each thread has freed for that thread alone, which here wastes about 200 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def serve(launch: Path | str = "satellite", port: int | None = None, browser: bool = True) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A page's first requests always queue.
    _share_one_heap()
    gc.set_threshold(_YOUNG_OBJECTS)
    threading.Thread(target=_warm_up, daemon=True).start()
    server = listen(create_app(launch), port)
    address = f"http://127.0.0.1:{server.effective_port}/"
    print(f"Tradespace is at {address}  (Ctrl+C stops it)", file=sys.stderr, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()


if __name__ == "__main__":
    serve()
