"""From a design to its confusion matrix: the likelihoods, the rule, the problem and its result."""
