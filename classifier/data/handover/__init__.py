"""A design as one Python file, for a colleague to deploy."""
