"""Figures, each defined once for the screen, for export and for the report."""
