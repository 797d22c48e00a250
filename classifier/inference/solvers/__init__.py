"""The ways to find a problem's confusion matrix. They know nothing of studies."""
