"""What the fits say together: hypotheses, warnings and comparisons."""
