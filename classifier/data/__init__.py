"""From tables of real observations to studies, and back to honest scores."""
