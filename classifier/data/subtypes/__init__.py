"""Subtypes fitted to rows, so that a study can say how its tests depend on each other."""
