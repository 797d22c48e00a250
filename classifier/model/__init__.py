"""The study and its sections, its sensors, its designs and their merits."""
