"""How things show in a notebook."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def shown(*parts: str | pd.DataFrame) -> str:
    """Paragraphs and tables as HTML. The class tells MathJax that a name such as "$5 to $9" is no formula."""
    pieces = (
        f"<p>{escape(part)}</p>"
        if isinstance(part, str)
        else part.to_html(float_format="{:.4g}".format, max_rows=40, na_rep="")
        for part in parts
        if len(part)
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(pieces)}</div>'
