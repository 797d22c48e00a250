"""Choosing how a design decides: its rule tuned to the demands, and what other rules would give."""
