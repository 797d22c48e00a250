"""Tradespace's engine. docs/python.md describes its names."""

import lazy_loader

# The names are in __init__.pyi. Each is imported when it is first used, since pandas and SciPy are slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
