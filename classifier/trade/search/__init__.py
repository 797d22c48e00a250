"""The search for the designs that are worth their cost."""
