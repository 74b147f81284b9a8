"""One HTML file that carries its own style, script and data."""

import html
import json
from importlib.resources import files
from typing import Any

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


class Page(str):
    """The HTML of a whole page. As the value of a Jupyter cell it shows as that page."""

    def _repr_html_(self) -> str:
        # A frame keeps each page's styles and script apart from the notebook and other pages.
        return (
            f'<iframe srcdoc="{html.escape(self)}" title="spacy-relval" '
            'style="width:100%;height:480px;border:0"></iframe>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Keeps a second copy of the page out of the saved notebook."""
        printer.text(f"<HTML page of {len(self):,} characters>")


def to_json(data: Any) -> str:
    """JSON that can stand inside a script element: without `<`, no text can end it."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def assemble(title: str, data: Any, *, styles: list[str], scripts: list[str]) -> Page:
    """Join this package's files of those names into a page whose script finds `data`."""

    def joined(*names: str) -> str:
        return "\n".join((files(__package__) / name).read_text("utf-8") for name in names)

    return Page(
        f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title.encode(errors="replace").decode())}</title>
<style>
{joined("common.css", *styles)}</style>
</head>
<body>
<noscript>This page is drawn by a script: allow JavaScript, or trust the notebook.</noscript>
<script type="application/json" id="data">{to_json(data)}</script>
<script>
"use strict";
{joined("common.js", *scripts)}</script>
</body>
</html>
"""
    )
