"""The Spatial page, for a user's own points."""
