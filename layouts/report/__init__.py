"""The report: one description of it, and its three formats."""
