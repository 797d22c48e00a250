"""What is shown: pages, figures and the report, as pure functions of a study and its results."""
