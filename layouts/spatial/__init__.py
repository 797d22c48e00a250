"""The Spatial page."""
