"""Keeping the dashboard to this machine: no other site may use it, and it may use no other site."""

from dash import Dash
from flask import Flask, Response, abort, request


def guard(app: Dash) -> None:
    server: Flask = app.server
    server.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    def refuse_other_sites() -> None:
        own = f"http://{request.host}"  # Reading the host refuses one that is not trusted.
        embedded = (
            request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
            and request.headers.get("Sec-Fetch-Mode") != "navigate"
        )
        if embedded or request.headers.get("Origin", own) != own:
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
