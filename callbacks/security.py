"""Keeping the dashboard to this machine: no other site may use it, and it may use no other site."""

import mimetypes
import re

from dash import Dash
from flask import Flask, Response, abort, request

# Flask's TRUSTED_HOSTS cannot name an IPv6 address: Werkzeug cuts each entry at its first colon.
_THIS_MACHINE = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)

# Under `nosniff` a browser needs these exactly, and Python takes them from Windows' registry, which is often wrong.
_FILE_TYPES = {
    ".css": "text/css",
    ".ico": "image/x-icon",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".otf": "font/otf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def guard(app: Dash) -> None:
    server: Flask = app.server
    for suffix, file_type in _FILE_TYPES.items():
        mimetypes.add_type(file_type, suffix)

    def refuse_other_sites() -> None:
        own = f"http://{request.host}"
        embedded = (
            request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
            and request.headers.get("Sec-Fetch-Mode") != "navigate"
        )
        if embedded or not _THIS_MACHINE.fullmatch(request.host) or request.headers.get("Origin", own) != own:
            abort(403, "Tradespace answers only its own pages.")

    server.before_request_funcs.setdefault(None, []).insert(0, refuse_other_sites)

    @server.after_request
    def confine(response: Response) -> Response:
        if response.mimetype == "text/html":
            response.headers.setdefault(
                "Content-Security-Policy",
                f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; "
                "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
                "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
            )
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"  # The address holds the draft's id.
        return response
