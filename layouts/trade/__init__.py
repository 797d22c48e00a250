"""The Trade page."""
